"""The excerpts that bear on a request: by its words, by its files and by its lines."""

from __future__ import annotations

from memhooks.core import prompts, words
from memhooks.core.questions import Candidate
from memhooks.core.quoting import token
from memhooks.local import database
from memhooks.local.conversations import marks, validity
from memhooks.local.conversations.shelf import is_news
from memhooks.local.matching import Query, best, discounted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from memhooks.local.conversations.shelf import Facts, Shelf
    from memhooks.local.matching import WordIndex
    from memhooks_adapters.base import Request

_CONSIDERED = 20
_OFFERED_TO_A_HOOK = 6
_FILES_READ = 4
_MOST_LINES = 400
_MOST_FILE_TERMS = 12
_FIRM = 0.7
# What a tie through a folder, a bare file name, a name that the file defines, or recent work keeps of its weight.
_FOLDER, _FILE_NAME, _DEFINED, _ANCHOR = 0.7, 0.9, 0.9, 0.8
_DEFINING = (
    *("def ", "async def ", "class ", "func ", "function ", "fn ", "pub ", "type ", "interface ", "struct ", "enum "),
    *("export ", "const ", "public ", "private ", "protected ", "static ", "module ", "fun "),
)
_KEYWORDS = frozenset(" ".join((*_DEFINING, "async default self void int string return import")).split())


class Search:
    def __init__(self, shelf: Shelf, index: WordIndex, others: Sequence[WordIndex], request: Request) -> None:
        """`others` help to tell how rare a word is."""
        self._shelf, self._index, self._request = shelf, index, request
        self._query = Query(prompts.subject_terms(request.query), [index, *others])
        self._masses = self._query.masses(index)
        self._in_title = self._query.masses(index, in_title=True)
        self._ties: dict[int, tuple[float, str]] = {}  # how surely each is about a target, and which
        self._rivals: dict[str, int] = {}
        self._wrote: dict[int, tuple[float, int, str]] = {}  # its share of the target lines, their count, and where
        self._code_terms: list[str] = []
        self._by_code: dict[int, float] = {}
        if request.kind == "task":
            self._follow_targets()

    def candidates(self) -> Iterator[Candidate]:
        request, shelf = self._request, self._shelf
        rows = {*best(self._masses, database.ALL if request.kind == "search" else _CONSIDERED)}
        rows |= {*self._ties, *self._wrote, *best(self._by_code, _CONSIDERED // 4)}
        if request.kind == "search" and request.paths:
            rows &= shelf.within(request.paths)
        if request.kind == "task" and request.forgotten:
            rows.update(shelf.of_conversation(request.conversation))
        since, until = database.time_span(request)
        facts = {
            row: one for row, one in shelf.facts(rows).items() if since <= one.time <= until and is_news(one, request)
        }
        evidence = {row: self._evidence(row, one) for row, one in facts.items()}
        scores = {row: _score(evidence[row], request) for row in facts}
        ranked = sorted(facts, key=lambda row: (-scores[row], -facts[row].time))
        for row in ranked[:_OFFERED_TO_A_HOOK] if request.unasked and not request.exclude else ranked:
            memory = shelf.memory(row, scores[row], self._why(row, evidence[row]), request.paths)
            kin = shelf.facts(shelf.kin(row) if request.kind != "search" else ())
            sequels = [
                shelf.memory(
                    other,
                    why=f"{'newer' if one.time >= facts[row].time else 'older'} than {token(memory.id)}, "
                    "on its subject",
                )
                for other, one in kin.items()
                if is_news(one, request)
            ]
            yield Candidate(memory, evidence[row], sequels)

    def _evidence(self, row: int, facts: Facts) -> dict[str, float]:
        mass = discounted(self._masses.get(row, 0), facts.length)
        tie, target = self._ties.get(row, (0, ""))
        share, lines, _ = self._wrote.get(row, (0, 0, ""))
        return self._query.evidence(self._index, row, mass, self._in_title.get(row, 0)) | {
            "conversation": 1,
            "decides": facts.decides,
            "correction": facts.corrects,
            "in play": tie,
            "rivals": self._rivals.get(target, 0),
            "wrote": share,
            "lines written": lines,
            "words of the code": self._by_code.get(row, 0),
            "forgotten": facts.conversation == self._request.conversation,
        }

    def _why(self, row: int, evidence: dict[str, float]) -> str:
        if row in self._wrote:
            return f"wrote {token(self._wrote[row][2])}"
        if evidence["forgotten"]:
            return "said earlier in this conversation"
        if row in self._ties:
            return f"{'a correction' if evidence['correction'] else 'said'} about {token(self._ties[row][1])}"
        if self._request.kind != "task":
            return ""
        return "words of the prompt" if evidence["words"] else "words of the code"

    def _follow_targets(self) -> None:
        request = self._request
        for path in () if request.query else request.anchors:
            self._tie("path", {path: _ANCHOR}, path)
        for count, (path, spans) in enumerate(request.paths.items()):
            self._tie("path", {path: 1}, path)
            parts = path.split("/")
            names = {
                "/".join(parts[at:]): 1 if at < len(parts) - 1 or not at else _FILE_NAME for at in range(len(parts))
            }
            names["/".join(parts[:-1])] = _FOLDER
            if count < _FILES_READ:
                lines = validity.text_of(self._shelf.repo, path).split("\n")
                chosen = [line for start, end in spans for line in lines[start - 1 : end]][:_MOST_LINES]
                defined = _defined(chosen) or _defined(lines)
                names |= {name.replace("_", "").casefold(): _DEFINED for name in defined}
                self._code_terms += words.terms(" ".join([parts[-1].partition(".")[0], *defined[:_MOST_FILE_TERMS]]))
                if chosen:
                    self._find_writers(path, chosen, f"{token(path)}:{spans[0][0]}-{spans[-1][1]}")
            self._tie("name", names, path)
        if terms := words.unique(self._code_terms)[:_MOST_FILE_TERMS]:
            self._by_code = Query(terms, [self._index]).masses(self._index)
        for tie, target in self._ties.values():
            self._rivals[target] = self._rivals.get(target, 0) + (tie >= _FIRM)

    def _tie(self, kind: str, names: dict[str, float], target: str) -> None:
        for row, name, weight in self._shelf.bound(kind, names):
            self._ties[row] = max(self._ties.get(row, (0.0, "")), (weight * names[name], target))

    def _find_writers(self, path: str, lines: list[str], place: str) -> None:
        """Those that wrote the lines in this file; or else nearly all of them in another, since code is moved."""
        wanted = marks.of_code(lines)
        query = f"""SELECT mark, excerpt, path = ? FROM lines JOIN excerpts ON id = excerpt
            WHERE mark IN {database.id_list(wanted)}"""
        here: dict[int, set[int]] = {}
        anywhere: dict[int, set[int]] = {}
        for mark, row, is_here in self._shelf.db.execute(query, (path.encode("utf-8", "replace").decode(),)):
            (here if is_here else anywhere).setdefault(row, set()).add(mark)
        found = {row: own for row, own in here.items() if len(own) >= min(2, len(wanted))}
        found = found or {row: own for row, own in anywhere.items() if len(own) >= max(4, 0.8 * len(wanted))}
        for row, own in found.items():
            self._wrote[row] = max(self._wrote.get(row, (0.0, 0, "")), (len(own) / len(wanted), len(own), place))


def _defined(lines: list[str]) -> list[str]:
    """The names that these lines of code seem to define, in most languages."""
    found = []
    for line in lines:
        if line.lstrip().startswith(_DEFINING) or (line[:2].isupper() and "=" in line):
            head = line.partition(")")[2] if line.startswith("func (") else line
            names = words.names(head[:200].partition("(")[0].partition("=")[0])
            found += [name for name in names if name not in _KEYWORDS][:1]
    return [name for name in found if len(name) > 3]


def _score(evidence: dict[str, float], request: Request) -> float:
    """What a person decided outranks what an agent could find by itself."""
    in_words = evidence["share of question"] / 2 + min(evidence["words"] + evidence["words in title"], 6) / 12
    if request.kind != "task":
        return round(0.3 + 0.55 * in_words + 0.15 * evidence["decides"], 3)
    if evidence["wrote"] and not request.unasked:
        return round(0.95 + 0.05 * evidence["wrote"], 3)
    tie = max(evidence["in play"], evidence["wrote"], evidence["forgotten"])
    worth = tie * (evidence["decides"] + evidence["correction"] / 2 + evidence["wrote"] / 2)
    worth += 2 * in_words * evidence["decides"] + min(evidence["words of the code"], 3) / 10
    return round(0.8 + 0.15 * worth / (1 + worth), 4)
