"""Markdown records behind the Source Protocol."""

from __future__ import annotations

from memhooks.core import jobs, prompts, state, words
from memhooks.core.config import LOCAL
from memhooks.core.errors import MemHooksError
from memhooks.core.locks import Lock
from memhooks.core.questions import Candidate
from memhooks.core.quoting import token
from memhooks.local import database
from memhooks.local.matching import Names, WordIndex, best, discounted
from memhooks.local.records import index
from memhooks.local.records.index import Records, alias
from memhooks.local.source import HOOK_ROWS_PER_TERM, HOOK_WAIT_SECONDS
from memhooks_adapters.base import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from memhooks.core.repo import Repo
    from memhooks.local.matching import Query
    from memhooks.local.source import Progress, Sources
    from memhooks_adapters.base import Request

_CONSIDERED = 60
_HOOK_RECORDS_READ = 100
_PASSAGES_PER_RECORD = 8
# What a tie is worth before words and importance. Somebody wrote these down, so they outrank most commits.
_ABOUT_FILE, _ABOUT_FOLDER, _NAMES_FILE, _ABOUT_ANCHOR, _HAS_TAG, _HAS_WORDS = 0.85, 0.75, 0.7, 0.65, 0.45, 0.3
_NO_LONGER_CURRENT = 0.6


class RecordSource:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.owner = state.digest(sources.repo.root)
        self.delay, self.is_indexing = "", False
        self.records: Records | None = None
        self.words: WordIndex | None = None
        self._identities: dict[str, int] | None = None

    @property
    def is_stale(self) -> bool:
        return bool(self.records and self.records.is_stale)

    def refresh(self, progress: Progress | None, wait: float) -> str:
        from memhooks.local.records import indexer

        count = indexer.update(self.sources.repo, search_folders=True, wait=wait)
        return f"{count:,} Markdown record{'s' * (count != 1)}"

    def open(self) -> None:
        """Opened anew, it looks at every file first."""
        path, count = (
            index.index_path(self.sources.repo),
            None if self.records else index.current_count(self.sources.repo),
        )
        self.close()
        db = database.open_existing(path, index.VERSION) if count else None
        if count is None or (count and db is None):
            count = self._updated()
            db = database.open_existing(path, index.VERSION) if count else None
        if db:
            self.records = Records(db, count)
            most = HOOK_ROWS_PER_TERM if self.sources.unasked else -1
            self.words = WordIndex(db, count, self.records.newest_id, most=most)

    def offer(self, request: Request) -> Iterable[Candidate]:
        if request.kind == "page":
            return [
                *map(Candidate, filter(None, [self.get(request.query, 1.0) or _page(self.sources.repo, request.query)]))
            ]
        if request.kind == "recent":
            return self._recent(request)
        if not (self.records and self.words):
            return ()
        if request.kind == "standing":
            rules = map(self.records.memory, self.records.standing(_CONSIDERED))
            return [Candidate(memory, {"outdated": bool(memory.status)}) for memory in rules]
        return _matching(self.records, self.words, self.sources.query(prompts.subject_terms(request.query)), request)

    def get(self, id: str, score: float | None = None) -> Memory | None:
        """By its id, path or title."""
        record = self.records and self.records.named(id)
        return self.records.memory(record, score) if self.records and record else None

    def between(self, request: Request, *, oldest_first: bool = False) -> list[tuple[float, Memory]]:
        """A record counts as written at the end of its day."""
        if not (records := self.records):
            return []
        days, limit = (
            map(database.day_of, database.time_span(request)),
            database.ALL if request.paths else request.limit,
        )
        dated = map(records.memory, records.between(*days, limit=limit, oldest_first=oldest_first))
        kept = [memory for memory in dated if not request.paths or is_about(memory, request.paths)]
        return [(database.day_span(memory.date)[1], memory) for memory in kept[: request.limit]]

    def discard(self) -> None:
        with Lock(index.lock_path(self.sources.repo), HOOK_WAIT_SECONDS):
            database.discard(index.index_path(self.sources.repo))

    def close(self) -> None:
        if self.records:
            self.records.db.close()
        self.records = self.words = self._identities = None

    def version(self) -> str:
        return str(sorted(self.names(database.ALL)))

    def names(self, most: int) -> dict[str, int]:
        """A record's name changes whenever its file does."""
        if self._identities is None:
            self._identities = self.records.identities() if self.records else {}
        return dict([*self._identities.items()][:most])

    def rows_of(self, names: list[str]) -> dict[str, int]:
        known = self._identities or self.names(database.ALL)
        return {name: known[name] for name in names if name in known}

    def passages(self, row: int, length: int) -> list[str]:
        """Each bears the record's title."""
        from textwrap import wrap

        assert self.records
        record = self.records.memory(row)
        pieces = wrap(" ".join(record.text[: length * _PASSAGES_PER_RECORD].split()), length)
        first, *rest = pieces[:_PASSAGES_PER_RECORD] or [""]
        titled = first if record.title in first else f"{record.title}: {first}"
        return [titled or record.id, *(f"{record.title}: {piece}" for piece in rest)]

    def candidates_at(self, rows: Iterable[int], request: Request) -> dict[int, Candidate]:
        memories = {row: self.records.memory(row) for row in rows} if self.records else {}
        return {row: Candidate(memory) for row, memory in memories.items() if _is_in_filters(memory, request)}

    def _recent(self, request: Request) -> list[Candidate]:
        if not (records := self.records):
            return []
        newest = records.newest(database.day_of(request.since or 0), request.limit)
        return [Candidate(memory, {"outdated": bool(memory.status)}) for memory in map(records.memory, newest)]

    def _updated(self) -> int:
        from memhooks.local.records import indexer

        if not self.sources.unasked:
            return indexer.update(self.sources.repo)
        try:
            return indexer.update(self.sources.repo, most=_HOOK_RECORDS_READ, wait=HOOK_WAIT_SECONDS)
        except MemHooksError:
            self.delay, self.is_indexing = "Markdown records are still being indexed", True
            jobs.start(self.sources.repo, "index")
            return 0


def _matching(records: Records, words: WordIndex, query: Query, request: Request) -> Iterator[Candidate]:
    masses, in_title = query.masses(words), query.masses(words, in_title=True)
    tagged = records.bound("tag", map(alias, request.tags), _CONSIDERED)
    named = Names(request.entities, words).by_row
    ties = _ties(records, request, tagged, named) if request.kind == "task" else {}
    identifiers = prompts.identifiers(request.query)
    scores = {}
    by_words = best(masses, database.ALL if request.kind == "search" or request.exclude else _CONSIDERED)
    weights = records.weights([*by_words, *ties])
    for record, (importance, length) in weights.items():
        mass = masses[record] = discounted(masses.get(record, 0), length)
        worth = ties[record][0] if record in ties else _HAS_WORDS
        share = query.coverage(mass, 0.3) * 0.85 + query.coverage(in_title.get(record, 0), 0) * 0.15
        hint = 0.04 * (record in tagged or record in named)
        scores[record] = min(worth + (1 - worth) * 0.85 * share + 0.2 * (importance - 0.5) + hint, 1)
    for record in best(scores, database.ALL):
        memory = records.memory(record, None, ties[record][1] if record in ties else "")
        memory.why = memory.why or ("words of the prompt" if request.kind == "task" else "")
        memory.score = round(scores[record] * (_NO_LONGER_CURRENT if memory.status else 1), 3)
        if _is_in_filters(memory, request):
            mass, titled = masses[record], in_title.get(record, 0)
            is_named = record in tagged or record in named or not identifiers.isdisjoint(query.terms_in(words, record))
            evidence = {
                "placed": record in ties,
                "critical": weights[record][0] == 1,
                "backed": is_named or titled >= mass / 2,
                "outdated": bool(memory.status),
            }
            yield Candidate(memory, query.evidence(words, record, mass, titled) | evidence)


def _page(repo: Repo, name: str) -> Memory | None:
    """A `knowledge_pages` entry that is no indexed record: the repository's Markdown file at that path."""
    path = repo.relative(repo.absolute(name.lstrip("/")))
    if not path or not path.lower().endswith((".md", ".markdown")):
        return None
    from memhooks.core import git
    from memhooks.local.records.reader import read_record

    try:
        # An ignored file is the user's own, and a cloned hook file has no say over it.
        if repo.git_dir and git.run(repo, "check-ignore", "--", f"./{path}", ok=(0, 1)):
            return None
        page = read_record(repo.absolute(path))
    except (OSError, MemHooksError):
        return None
    fields = {name: getattr(page, name) for name in ("date", "title", "tags", "paths", "status")}
    return Memory(path, page.text, backend=LOCAL, source=path, score=1.0, type=page.type or "page", **fields)


def _is_in_filters(memory: Memory, request: Request) -> bool:
    """Only a search is limited to its paths and dates."""
    if request.kind != "search":
        return True
    first, last = map(database.day_of, database.time_span(request))
    is_in_time = not (request.since or request.until) or first <= (memory.date or first) <= last
    return is_in_time and (not request.paths or is_about(memory, request.paths))


def is_about(memory: Memory, paths: Iterable[str]) -> bool:
    """Whether a record's paths or text name one of these, or something inside or around it."""
    return any(
        words.has_phrase(words.words(memory.text), words.words(path) if "/" in path else [])
        or any(path in _with_folders(own) or own in _with_folders(path) for own in memory.paths)
        for path in paths
    )


def _ties(
    records: Records, request: Request, tagged: dict[int, str], named: dict[int, str]
) -> dict[int, tuple[float, str]]:
    """The records that belong to the task whatever their words, weakest tie first so that the strongest stays."""
    ties: dict[int, tuple[float, str]] = {}
    if not request.unasked:
        ties.update((record, (_HAS_WORDS, f"entity {token(named[record])}")) for record in sorted(named)[-_CONSIDERED:])
    if request.paths or not request.unasked:
        ties.update((record, (_HAS_TAG, f"tag {token(tag)}")) for record, tag in tagged.items())
    folders = [folder for path in request.paths for folder in _with_folders(path)[:-1]]
    for bond, names, worth in (
        ("path", () if request.query else request.anchors, _ABOUT_ANCHOR),
        ("mention", request.paths, _NAMES_FILE),
        ("path", folders, _ABOUT_FOLDER),
        ("path", request.paths, _ABOUT_FILE),
    ):
        found = records.bound(bond, names, _CONSIDERED)
        ties.update((record, (worth, f"about {token(name)}")) for record, name in found.items())
    return ties


def _with_folders(path: str) -> list[str]:
    """`a/b/c` as `a`, `a/b` and `a/b/c`."""
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in range(1, len(parts) + 1)]
