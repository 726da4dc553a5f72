"""The excerpts that bear on a request: by its words, by its files and by its lines."""

from __future__ import annotations

from memhooks.core import prompts, words
from memhooks.core.config import LOCAL
from memhooks.core.questions import Candidate
from memhooks.core.quoting import token
from memhooks.local import database
from memhooks.local.conversations import marks, validity
from memhooks.local.conversations.index import PASSAGES
from memhooks.local.conversations.shelf import is_news
from memhooks.local.matching import Query, best
from memhooks_adapters.base import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence

    from memhooks.local.conversations.shelf import Facts, Shelf
    from memhooks.local.matching import WordIndex
    from memhooks_adapters.base import Request

_CONSIDERED = 40
_OFFERED_TO_A_HOOK = 6
_FILES_READ = 4
_MOST_LINES = 400
_MOST_DEFINED, _LINES_OF_A_THEME = 20, 100
_FIRM, _DECIDES = 0.7, 0.5
_ALIKE, _AMENDS = 0.08, 0.18
_FEW_IN_A_FOLDER = 2
_SHORT_EXCERPT, _LONG_EXCERPT = 1200, 2000
# What a tie through a folder, a bare file name, a name that the file defines, or recent work keeps of its weight.
_FOLDER, _FILE_NAME, _DEFINED, _ANCHOR = 0.7, 0.9, 0.9, 0.8
_NOTED = 0.85  # a tie by a model's notes yields to the file that was at hand
_DEFINING = (
    *("def ", "async def ", "class ", "func ", "function ", "fn ", "pub ", "type ", "interface ", "struct ", "enum "),
    *("export ", "const ", "public ", "private ", "protected ", "static ", "module ", "fun "),
)
_OPENINGS = (*_DEFINING, *(f"    {word} " for word in ("def", "async def", "fn", "pub", "public", "private", "fun")))
# Conversations are full of these, whatever they are about.
_WORKFLOW = frozenset(
    """address com comment comments commit conflicts feedback github https look merged pr pull push rebase rebasing
    review thoughts wait working""".split()  # noqa: SIM905
)
_KEYWORDS = frozenset(
    " ".join(
        (*_DEFINING, "async default self void int string return import abstract final override partial readonly sealed")
    ).split()
)


class Search:
    def __init__(
        self,
        shelf: Shelf,
        index: WordIndex,
        others: Sequence[WordIndex],
        request: Request,
        earlier_paths: Mapping[str, Sequence[str]],
    ) -> None:
        """`others` help to tell how rare a word is. What was said of a file before it was renamed still holds."""
        self._shelf, self._index, self._request, self._earlier_paths = shelf, index, request, earlier_paths
        terms = prompts.subject_terms(request.query)
        terms = [term for term in terms if term not in _WORKFLOW] if request.kind == "task" else terms
        self._query = Query(terms, [index, *others])
        self._by_passage = self._query.masses(index)
        self._masses = _by_excerpt(self._by_passage)
        self._in_title = _by_excerpt(self._query.masses(index, in_title=True))
        self._corrected: dict[int, tuple[float, int]] = {}  # how firm its correction of a target is, and of how many
        self._governing: set[int] = set()  # those whose tie rests on a model's notes
        self._ties: dict[int, tuple[float, str]] = {}  # how surely each is about a target, and which
        self._rivals: dict[str, int] = {}
        self._wrote: dict[int, tuple[float, int, str]] = {}  # its share of the target lines, their count, and where
        self._likeness: dict[int, dict[str, float]] = {}  # the evidence of its theme
        self._leads: dict[int, float] = {}  # how much closer in meaning it is to a target than to other files
        self._beside: dict[int, str] = {}  # the folder, of a target, in which it is one of few that decide
        if request.kind == "task":
            self._follow_targets()
        elif request.kind == "cue":
            self._follow_names()
        self._closest = max(self._leads, key=self._closeness, default=None)

    def _best(self, considered: int) -> dict[int, Facts]:
        request, shelf = self._request, self._shelf
        rows = {*best(self._masses, database.ALL if request.kind == "search" else considered)}
        tied = {row: tie + self._masses.get(row, 0) for row, (tie, _) in self._ties.items()}
        rows |= {*best(tied, considered), *self._corrected, *self._wrote, *self._beside}
        rows.update(best({row: one["likeness"] for row, one in self._likeness.items()}, _OFFERED_TO_A_HOOK))
        rows.update(best(self._leads, _OFFERED_TO_A_HOOK))
        if request.kind == "search" and request.paths:
            rows &= shelf.within(request.paths)
        if request.kind == "task" and request.forgotten:
            rows.update(shelf.of_conversation(request.conversation))
        return shelf.facts(rows)

    def _best_unmuted(self, is_muted: Callable[[Memory], bool]) -> dict[int, Facts]:
        """For a hook, which looks at few: one more is considered for each that is muted."""
        extra = 0
        while True:
            found = self._best(2 * _OFFERED_TO_A_HOOK + extra)
            left = {row: one for row, one in found.items() if not is_muted(Memory(one.id, "", backend=LOCAL))}
            if len(found) - len(left) <= extra:
                return left
            extra = len(found) - len(left)

    def candidates(self, is_excluded: Callable[[Memory], bool]) -> Iterator[Candidate]:
        request, shelf = self._request, self._shelf
        found = self._best_unmuted(is_excluded) if request.unasked and not request.exclude else self._best(_CONSIDERED)
        since, until = database.time_span(request)
        facts = {row: one for row, one in found.items() if since <= one.time <= until and is_news(one, request)}
        evidence = {row: self._evidence(row, one) for row, one in facts.items()}
        scores = {row: _score(evidence[row], request) for row in facts}
        ranked = sorted(facts, key=lambda row: (-scores[row], -facts[row].time))
        pair = self._with_amendment(ranked[0], facts[ranked[0]]) if ranked else []
        newer = {pair[0]: pair[1]} if pair else {}
        for row in ranked[:_OFFERED_TO_A_HOOK] if request.unasked and not request.exclude else ranked:
            memory = shelf.memory(row, scores[row], self._why(row, evidence[row]), request.paths, newer.get(row, 0))
            partners = [other for other in pair if other != row and row in pair]
            kin = shelf.facts([*partners, *shelf.kin(row)] if request.kind != "search" else ())
            later = [other for other, one in kin.items() if one.time >= facts[row].time]
            kin |= shelf.facts(map(shelf.last_word, later))
            sequels = [
                shelf.memory(
                    other,
                    why=f"{'newer' if one.time >= facts[row].time else 'older'} than {token(memory.id)}, "
                    "on its subject",
                    newer=newer.get(other, 0),
                )
                for other, one in kin.items()
                if is_news(one, request) and (one.time >= facts[row].time or self._may_bear(other, row))
            ]
            yield Candidate(memory, evidence[row], sequels)

    def _may_bear(self, older: int, row: int) -> bool:
        """A later word on a subject always matters. An earlier one must have something of the task too."""
        if not self._likeness or older in self._ties:
            return True
        return self._likeness.get(older, {}).get("likeness", 0) >= (_ALIKE if row in self._ties else _ALIKE / 4)

    def _with_amendment(self, row: int, own: Facts) -> list[int]:
        """It and one that is like both it and the task, the older first. Neither likeness would be enough by itself."""
        if not self._likeness or own.length > _LONG_EXCERPT:
            return []
        from memhooks.local.conversations import themes

        alike = themes.most_alike(self._shelf.db, self._shelf.theme(row), self._likeness)
        sums = {other: found.cosine + self._likeness[other]["likeness"] for other, found in alike.items()}
        facts = self._shelf.facts(other for other in sums if sums[other] >= _AMENDS)
        for other in sorted(facts, key=lambda other: -sums[other]):
            one = facts[other]
            if one.conversation != own.conversation and one.decides >= _DECIDES and one.length <= _LONG_EXCERPT:
                return [row, other] if own.time <= one.time else [other, row]
        return []

    def _evidence(self, row: int, facts: Facts) -> dict[str, float]:
        held = self._terms_in(row)
        # In a long excerpt, words that are spread over its passages are there by chance.
        mass = self._masses.get(row, 0)
        mass += (sum(map(self._query.weights.__getitem__, held)) - mass) * min(
            _SHORT_EXCERPT / max(facts.length, 1), 1
        ) ** 2
        correction, corrections = self._corrected.get(row, (0, 0))
        tie, target = self._ties.get(row, (0, ""))
        share, lines, _ = self._wrote.get(row, (0, 0, ""))
        return self._query.evidence(self._index, row * PASSAGES, mass, self._in_title.get(row, 0)) | {
            "conversation": 1,
            "words matched": len(held),
            "decides": facts.decides,
            "long": facts.length > _LONG_EXCERPT,
            "correction": correction,
            "corrections": corrections,
            "in play": tie,
            "rivals": self._rivals.get(target, max(self._rivals.values(), default=0)),
            "wrote": share,
            "lines written": lines,
            **self._likeness.get(row, {"likeness": 0}),
            "beside": row in self._beside,
            "closeness": self._closeness(row),
            "closest": row == self._closest,
            "forgotten": facts.conversation == self._request.conversation,
        }

    def _closeness(self, row: int) -> float:
        """In meaning and in theme together, for one that is placed on a target."""
        return self._leads[row] + self._likeness.get(row, {}).get("likeness", 0) if row in self._leads else 0

    def _terms_in(self, row: int) -> list[str]:
        passages = self._by_passage.keys() & range(row * PASSAGES, (row + 1) * PASSAGES)
        return words.unique(term for passage in passages for term in self._query.terms_in(self._index, passage))

    def _why(self, row: int, evidence: dict[str, float]) -> str:
        if row in self._wrote:
            return f"wrote {token(self._wrote[row][2])}"
        if evidence["forgotten"]:
            return "said earlier in this conversation"
        if self._request.kind != "task":
            return ""
        if row in self._governing:
            return f"about {token(self._ties[row][1])}, by a model's notes"
        if row in self._ties:
            return f"{'a correction' if evidence['correction'] else 'said'} about {token(self._ties[row][1])}"
        if row in self._beside and evidence["likeness"]:
            return f"said about {token(self._beside[row])}/"
        if evidence["closeness"] > evidence["likeness"]:
            return "meaning of the code"
        return "words of the task and the code" if evidence["likeness"] else "words of the prompt"

    def _follow_targets(self) -> None:
        request, files = self._request, []
        for path in () if request.query else request.anchors:
            self._tie("path", {path: _ANCHOR}, path)
        for count, (path, spans) in enumerate(request.paths.items()):
            self._tie("path", dict.fromkeys(self._paths_of(path), 1), path)
            self._find_corrections(path)
            parts = path.split("/")
            names = {
                "/".join(parts[at:]): 1 if at < len(parts) - 1 or not at else _FILE_NAME for at in range(len(parts))
            }
            names["/".join(parts[:-1])] = _FOLDER
            if count < _FILES_READ:
                lines = validity.text_of(self._shelf.repo, path).split("\n")
                chosen = [line for start, end in spans for line in lines[start - 1 : end]][:_MOST_LINES]
                defined = _defined(chosen) or _defined(lines)
                own = (*defined, parts[-1].partition(".")[0])
                names = {name.replace("_", "").casefold(): _DEFINED for name in own} | names
                files.append((path, defined[:_MOST_DEFINED], chosen or lines))
                if chosen:
                    self._find_writers(path, spans, chosen)
            self._tie("name", names, path)
        for tie, target in self._ties.values():
            self._rivals[target] = self._rivals.get(target, 0) + (tie >= _FIRM)
        for path in request.paths:  # these are no rivals, or an eager model would silence a file
            self._find_governing(path)
        for path, defined, lines in files:
            if self._rivals.get(path, 0) <= _OFFERED_TO_A_HOOK:  # of a much-discussed file enough is known without
                self._find_alike(path, defined, lines)
                for row, lead in self._shelf.placed_on(path).items():
                    self._leads[row] = max(lead, self._leads.get(row, lead))
            if not self._rivals.get(path) and (folder := path.rpartition("/")[0]):
                self._beside |= dict.fromkeys(self._shelf.in_folder(folder, _FEW_IN_A_FOLDER), folder)

    def _find_alike(self, path: str, defined: list[str], lines: list[str]) -> None:
        from memhooks.local.conversations import themes

        task = themes.of_task(self._request.query, path, defined, "\n".join(lines[:_LINES_OF_A_THEME]))
        for row, found in themes.most_alike(self._shelf.db, task).items():
            own = {"likeness": found.cosine, "stems shared": found.shared, "stands out": found.stands_out}
            self._likeness[row] = max(own, self._likeness.get(row, own), key=lambda one: one["likeness"])

    def _follow_names(self) -> None:
        """A cue that names a file asks for the corrections in it."""
        named = {word.strip("`'\"(),.?:") for word in self._request.query.split() if "." in word[:-1]}
        for path in self._shelf.corrections() if named else ():
            is_near = (
                any(f"{path}/".startswith(f"{place}/") for place in self._request.paths) or not self._request.paths
            )
            if path in named or (is_near and path.rpartition("/")[2] in named):
                self._find_corrections(path)

    def _find_corrections(self, path: str) -> None:
        corrections = self._shelf.bound("correction", self._paths_of(path))
        for row, _, firmness in corrections:
            self._corrected[row] = (firmness, len(corrections))
            self._ties[row] = (1, path)

    def _find_governing(self, path: str) -> None:
        for row, _, _ in self._shelf.bound("governs", self._paths_of(path)):
            if self._ties.get(row, (0, ""))[0] < _NOTED:
                self._ties[row] = (_NOTED, path)
                self._governing.add(row)

    def _paths_of(self, path: str) -> list[str]:
        return [path, *self._earlier_paths.get(path, ())]

    def _tie(self, kind: str, names: dict[str, float], target: str) -> None:
        for row, name, weight in self._shelf.bound(kind, names):
            self._ties[row] = max(self._ties.get(row, (0.0, "")), (weight * names[name], target))

    def _find_writers(self, path: str, spans: Sequence[tuple[int, int]], lines: list[str]) -> None:
        """Those that wrote the lines in this file; or else nearly all of them in another, since code is moved."""
        wanted = marks.of_code(lines)
        query = f"""SELECT mark, excerpt, path = ? FROM lines JOIN excerpts ON id = excerpt
            WHERE mark IN {database.id_list(wanted)}"""
        here: dict[int, set[int]] = {}
        anywhere: dict[int, set[int]] = {}
        for mark, row, is_here in self._shelf.db.execute(query, (path.encode("utf-8", "replace").decode(),)):
            (here if is_here else anywhere).setdefault(row, set()).add(mark)
        found = {row: own for row, own in here.items() if len(own) >= max(min(2, len(wanted)), min(len(wanted) / 3, 4))}
        found = found or {row: own for row, own in anywhere.items() if len(own) >= max(4, 0.8 * len(wanted))}
        if len(found) > 1 and not self._request.unasked:  # one that came after the commit only copied them
            committed = validity.last_committed(self._shelf.repo, path, spans)
            found = {row: found[row] for row, one in self._shelf.facts(found).items() if one.time <= committed} or found
        place = f"{token(path)}:{spans[0][0]}-{spans[-1][1]}"
        for row, own in found.items():
            self._wrote[row] = max(self._wrote.get(row, (0.0, 0, "")), (len(own) / len(wanted), len(own), place))


def _by_excerpt(masses: dict[int, float]) -> dict[int, float]:
    """Of each excerpt, its best passage's."""
    return {passage // PASSAGES: masses[passage] for passage in sorted(masses, key=masses.__getitem__)}


def _defined(lines: list[str]) -> list[str]:
    """The names that these lines of code seem to define, in most languages."""
    found = []
    for line in [line for line in lines if line.startswith(_OPENINGS) or (line[:1].isupper() and "=" in line)]:
        head = line.partition(")")[2] if line.startswith("func (") else line
        names = words.names(head[:200].partition("(")[0].partition("=")[0])
        found += [name for name in names if name not in _KEYWORDS][:1]
    return [name for name in found if len(name) > 3]


def _score(evidence: dict[str, float], request: Request) -> float:
    """What a person decided outranks what an agent could find by itself."""
    in_words = evidence["share of question"] / 2 + min(evidence["words"] + evidence["words in title"], 6) / 12
    if request.kind != "task":
        return round(0.3 + 0.55 * max(in_words, evidence["correction"]) + 0.15 * evidence["decides"], 3)
    if evidence["wrote"] and not request.unasked:
        return round(0.95 + 0.05 * evidence["wrote"], 3)
    tie = max(evidence["in play"], evidence["wrote"], evidence["forgotten"])
    worth = tie * (evidence["decides"] + evidence["correction"] * 0.7 + evidence["wrote"] / 2)
    # A few words of a prompt are often there by chance, which its theme's likeness allows for.
    worth += (2 if evidence["words"] >= 2 else 0.7) * in_words * evidence["decides"]
    worth += min(4 * max(evidence["likeness"], evidence["closeness"]), 0.8) + 0.3 * evidence["beside"]
    return round(0.8 + 0.15 * worth / (1 + worth), 4)
