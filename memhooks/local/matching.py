"""Which memories hold a query's words, and how much of the query those words are."""

from __future__ import annotations

import marshal
from math import inf, log

from memhooks.core import words
from memhooks.local import database
from memhooks.local.stems import stems_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from sqlite3 import Connection

_MAX_TERMS = 24
# Rarity is judged as if there were this many more memories, or in a young project every word would look common.
_PRIOR_MEMORIES = 50
_ORDINARY_LENGTH = 1500
_SHORTEST_STEM = 4  # too many words start with a shorter one


class Posting:
    """The rows that hold one term. `count` is estimated where only the newest were fetched."""

    __slots__ = ("anywhere", "count", "in_title")

    def __init__(self, anywhere: Iterable[int], count: float) -> None:
        self.anywhere = set(anywhere)
        self.in_title: set[int] | None = None  # fetched when somebody asks
        self.count = count


class WordIndex:
    """One FTS5 table. With `most`, a term's rows are cut to the newest so many after row `oldest`."""

    def __init__(
        self, db: Connection, size: int, newest: int, *, oldest: int = 0, most: int = -1, table: str = "words"
    ) -> None:
        self.size = size
        self._db = db
        self._table = table
        self._newest = newest
        self._oldest = oldest
        self._most = most
        self._postings: dict[str, Posting] = {}

    def posting(self, term: str) -> Posting:
        """`term` is a word, or what `_any_form` gives."""
        if term not in self._postings:
            rows = self._rows(_expression(term), self._oldest)
            count: float = len(rows)
            if count == self._most:
                count *= (self._newest - self._oldest) / (self._newest - rows[-1] + 1)
            self._postings[term] = Posting(rows, count)
        return self._postings[term]

    def in_title(self, term: str) -> set[int]:
        posting = self.posting(term)
        if posting.in_title is None:
            rows = self._rows(f"title:{_expression(term)}", min(posting.anywhere)) if posting.anywhere else ()
            posting.in_title = set(rows)
        return posting.in_title

    def fetched(self) -> bytes:
        """All that has been looked up, for `restore`."""
        postings = {
            term: ([*one.anywhere], one.count, None if one.in_title is None else [*one.in_title])
            for term, one in self._postings.items()
        }
        return marshal.dumps(postings, 2)  # later versions look for repeats, which takes long over so many numbers

    def restore(self, fetched: bytes) -> None:
        for term, (anywhere, count, in_title) in marshal.loads(fetched).items():
            posting = self._postings[term] = Posting(anywhere, count)
            posting.in_title = None if in_title is None else set(in_title)

    def _rows(self, expression: str, oldest: int) -> list[int]:
        """Terms hold only letters and digits, so quoting keeps them from being FTS syntax."""
        inner = f"SELECT rowid FROM {self._table}(?) WHERE rowid BETWEEN ? AND ? ORDER BY rowid DESC LIMIT ?"
        try:
            query = self._db.execute(
                f"SELECT group_concat(rowid) FROM ({inner})", (expression, oldest, self._newest, self._most)
            )
        except database.Error as error:
            if "phrase" in str(error):  # a letter newer than SQLite's Unicode tables split the term
                return []
            raise
        listed = query.fetchone()[0]
        return [*map(int, listed.split(","))] if listed else []


class Query:
    """Terms weighed by rarity across all the indexes: 1 for a word in one memory, near 0 for one in most."""

    def __init__(self, terms: Iterable[str], indexes: Iterable[WordIndex]) -> None:
        chosen = words.unique(terms)
        stems = stems_of(chosen)
        if len(chosen) > _MAX_TERMS:  # long words are the likelier to be rare
            chosen = sorted(chosen, key=len, reverse=True)[:_MAX_TERMS]
        self._forms = {term: _any_form(term, stems.get(term, "")) for term in chosen}
        size, counts = _PRIOR_MEMORIES, dict.fromkeys(chosen, 0.0)
        for index in indexes:
            size += index.size
            counts = {term: count + index.posting(self._forms[term]).count for term, count in counts.items()}
        # In a long history a word that nobody ever wrote marks another subject; in a short one it means little.
        self._unknown_in_prompt = min(max(log(size / 20) / log(250), 0.25), 1)
        self.weights = {
            term: max(log(size / (count + 0.5)) / log(size / 1.5), 0.01) for term, count in counts.items() if count
        }
        self.unknown = [term for term, count in counts.items() if not count]
        self.mass = sum(self.weights.values())

    def masses(self, index: WordIndex, *, in_title: bool = False) -> dict[int, float]:
        """For each row that holds any term, the weight of those that it holds."""
        totals: dict[int, float] = {}
        for term, weight in self.weights.items():
            rows = index.in_title(self._forms[term]) if in_title else index.posting(self._forms[term]).anywhere
            again = {row: totals[row] + weight for row in totals.keys() & rows}
            totals.update(dict.fromkeys(rows, weight))
            totals.update(again)
        return totals

    def terms_in(self, index: WordIndex, row: int, *, in_title: bool = False) -> list[str]:
        if in_title:
            return [term for term in self.weights if row in index.in_title(self._forms[term])]
        return [term for term in self.weights if row in index.posting(self._forms[term]).anywhere]

    def evidence(self, index: WordIndex, row: int, mass: float, in_title: float = 0) -> dict[str, float]:
        """What the gate needs to know of one row's words."""
        return {
            "words": mass,
            "words in title": in_title,
            "words matched": len(self.terms_in(index, row)) if mass else 0,
            "share of question": self.coverage(mass, 0.6),
            "share of prompt": self.coverage(mass, self._unknown_in_prompt),
        }

    def coverage(self, mass: float, unknown_weight: float) -> float:
        """The share of the query that a mass is, where a word that no memory holds counts `unknown_weight`."""
        return min(mass / (self.mass + unknown_weight * len(self.unknown)), 1.0) if mass else 0.0


class Names:
    """Entities or tags. A row names one if it holds all of its terms."""

    def __init__(self, names: Sequence[str], index: WordIndex) -> None:
        self.by_row: dict[int, str] = {}
        for name in names[-_MAX_TERMS:]:
            if terms := words.terms(name):
                # An identifier's last term is all its parts joined, which text that spells them apart lacks.
                parts = terms[:-1] if terms[-1] == "".join(terms[:-1]) else terms
                rows = set.intersection(*(index.posting(term).anywhere for term in parts))
                self.by_row.update(dict.fromkeys(rows | index.posting("".join(parts)).anywhere, name))


def _any_form(term: str, stem: str) -> str:
    """The index keeps words whole, since a short message does not show its language. So a stem is a prefix."""
    if not (stem and term.isalpha()):
        return term
    start = stem if stem in term else term[: len(stem)]  # a stemmer also drops accents
    return f'("{term}" OR "{start}"{"*" * (len(start) >= _SHORTEST_STEM)})'


def _expression(term: str) -> str:
    return term if term.startswith("(") else f'"{term}"'


def discounted(mass: float, length: int) -> float:
    """A long text holds many words by chance."""
    return mass / (1 + max(length - _ORDINARY_LENGTH, 0) / (10 * _ORDINARY_LENGTH))


def best(scores: dict[int, float], count: int) -> list[int]:
    """The rows with the highest scores; among equals, the newest."""
    least = sorted(scores.values())[-count] if len(scores) > count else -inf
    rows = sorted([row for row, score in scores.items() if score >= least], reverse=True)
    return sorted(rows, key=scores.__getitem__, reverse=True)[:count]
