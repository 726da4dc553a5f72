"""Which later excerpts return to the subject of an earlier one, and so may amend it."""

import marshal
from collections import Counter, defaultdict
from itertools import combinations
from math import log, sqrt
from sqlite3 import Connection

from memhooks.core import prompts
from memhooks.core.words import unique
from memhooks.local.conversations import themes
from memhooks.local.conversations.excerpts import Excerpt
from memhooks.local.conversations.summaries.kept import Observation

_STEM = 5
_REPLY_CHARS = 200
_PASSAGES = 4
_MOST_TERMS = 60
# Rarity is judged as if there were this many more excerpts, or among a few every shared word would look common.
_PRIOR = 30
_LEAST_SHARED = 2
_ALIKE = 0.33
# By how much less alike two may be where they are about one file, and where the later speaks of a change.
_SAME_FILE, _REVISES = 0.25, 0.45
_BY_CHANCE = 0.005  # for each term of the shorter: long texts about one project are all somewhat alike
_SHORT, _REPEATED = 25, 0.25
_FIRM = 0.7
_FEW = 4
_AMENDS, _AMENDS_CLEARLY = 0.08, 2.0
_NOTE_STEMS = frozenset(("decid", "decis", "settl", "rul"))
_BY_NOTES = 0.5  # a link by words has a likeness of 1 or more, and so comes first


def terms_of(excerpt: Excerpt) -> str:
    subject = "\n".join(f"{said}\n{reply[:_REPLY_CHARS]}" for said, reply in excerpt.passages[:_PASSAGES] if said)
    counts = Counter(prompts.subject_terms(subject))
    telling = (
        _stem(term)
        for term, _ in counts.most_common(_MOST_TERMS)
        if not prompts.is_small_talk(term) and term != "noted"
    )
    return " ".join(unique(telling))


def stems_of_note(decision: Observation) -> str:
    """Less those that any note may have."""
    stems = themes.of_texts((1, text) for text in (decision.title, *(fact.text for fact in decision.facts)))
    return " ".join(stems.keys() - _NOTE_STEMS)


def _stem(term: str) -> str:
    return term.removesuffix("ing").removesuffix("ed").removesuffix("s")[:_STEM] or term


def link(db: Connection, newest: int) -> None:
    """Pair each excerpt after the row `newest` with those of other conversations that are like it."""
    _link_amendments(db, newest)
    _link_by_words(db, newest)
    _link_by_notes(db)


def _link_by_words(db: Connection, newest: int) -> None:
    query = """SELECT id, conversation, time, revises, terms FROM excerpts JOIN texts ON excerpt = id
        WHERE terms != '' AND decides >= 0.5"""
    facts = {row: rest for row, *rest in db.execute(query)}
    holders = defaultdict(list)
    for row, (*_, terms) in facts.items():
        for term in terms.split():
            holders[term].append(row)
    weights = {term: log((len(facts) + _PRIOR) / len(rows)) ** 2 for term, rows in holders.items()}
    lengths = {row: sqrt(sum(map(weights.__getitem__, terms.split()))) for row, (*_, terms) in facts.items()}
    places = _places(db)
    for row in (row for row in facts if row > newest):
        shared = defaultdict(list)
        for term in facts[row][3].split():
            for other in holders[term]:
                shared[other].append(weights[term])
        for other, common in shared.items():
            if len(common) < _LEAST_SHARED or facts[other][0] == facts[row][0]:
                continue
            if len(common) == _LEAST_SHARED and not places[row] & places[other]:
                continue
            earlier, later = sorted((row, other), key=lambda one: (facts[one][1], one))
            needed = _ALIKE * (_SAME_FILE if places[row] & places[other] else 1) * (_REVISES if facts[later][2] else 1)
            needed = max(needed, _BY_CHANCE * min(facts[row][3].count(" "), facts[other][3].count(" ")))
            likeness = sum(common) / lengths[row] / lengths[other] / needed
            # An amendment is often short, and repeats only the point that it changes.
            if len(common) > _LEAST_SHARED and facts[later][3].count(" ") < _SHORT:
                likeness = max(likeness, sum(common) / lengths[later] ** 2 / _REPEATED)
            if likeness >= 1:
                db.execute("INSERT OR REPLACE INTO sequels VALUES (?, ?, ?)", (earlier, later, likeness))


def _link_amendments(db: Connection, newest: int) -> None:
    """A remark in passing is too small a part of its excerpt to make two alike, so it is looked up by itself."""
    firm = db.execute("SELECT id, conversation, time FROM excerpts WHERE decides >= 0.5").fetchall()
    query = """SELECT id, conversation, time, stems FROM amendments JOIN excerpts ON id = excerpt
        WHERE time >= (SELECT min(time) FROM excerpts WHERE id > ?)"""
    for later, conversation, time, stems in db.execute(query, (newest,)).fetchall():
        before = {row for row, other, then in firm if other != conversation and then < time}
        for earlier, found in themes.most_alike(db, marshal.loads(stems), before).items():
            if found.cosine >= _AMENDS and found.stands_out >= _AMENDS_CLEARLY:
                db.execute("INSERT OR IGNORE INTO sequels VALUES (?, ?, ?)", (earlier, later, found.cosine / _AMENDS))


def _link_by_notes(db: Connection) -> None:
    """A model's notes name a subject where the user did not. Only the few decisions about one file are compared."""
    query = "SELECT path, id, conversation, stems FROM notes JOIN excerpts ON id = excerpt ORDER BY time, id"
    by_file = defaultdict(list)
    for path, row, conversation, stems in db.execute(query).fetchall():
        by_file[path].append((row, conversation, {*stems.split()}))
    db.execute("DELETE FROM sequels WHERE likeness = ?", (_BY_NOTES,))
    for path, notes in by_file.items():
        for (earlier, own, stems), (later, other, others) in combinations(notes if len(notes) <= _FEW else (), 2):
            shared = stems & others
            if own != other and len(shared) >= _LEAST_SHARED and shared - themes.of_texts([(1, path)]).keys():
                db.execute("INSERT OR IGNORE INTO sequels VALUES (?, ?, ?)", (earlier, later, _BY_NOTES))


def _places(db: Connection) -> dict[int, set[str]]:
    """The files and names that each is firmly about. One that many are about links none of them."""
    about = defaultdict(set)
    for name, row in db.execute(
        "SELECT name, excerpt FROM bonds WHERE kind IN ('path', 'name') AND weight >= ?", (_FIRM,)
    ):
        about[name.rpartition("/")[2]].add(row)
    places = defaultdict(set)
    for name, rows in about.items():
        for row in rows if len(rows) <= _FEW else ():
            places[row].add(name)
    return places
