"""Bringing the index in line with the kept conversations, which are the source of truth."""

import marshal
import os
import re
import shutil
from collections.abc import Callable, Iterable
from sqlite3 import Connection

from memhooks.core import state
from memhooks.core.errors import MemHooksError
from memhooks.core.files import make_folders
from memhooks.core.locks import Lock
from memhooks.core.quoting import inline
from memhooks.core.redact import printable
from memhooks.core.repo import Repo
from memhooks.core.words import unique
from memhooks.local import database
from memhooks.local.conversations import index, kept, marks, quotes, sequels
from memhooks.local.conversations.bans import bans_in
from memhooks.local.conversations.excerpts import Excerpt, excerpts_of
from memhooks.local.conversations.exchanges import terms_in
from memhooks.local.conversations.fixes import fixes_of
from memhooks.local.conversations.index import Place
from memhooks.local.conversations.summaries import indexer as summaries
from memhooks.local.conversations.summaries.kept import Part

Divided = tuple[kept.Conversation, list[Excerpt], list[Part]]
Divide = Callable[[list[str]], Iterable[Divided]]

_TABLES = {"texts": "excerpt", "excerpts": "id"} | dict.fromkeys(
    ("bonds", "lines", "failures", "rejections", "bans", "amendments", "notes", "sequels", "subjects"), "excerpt"
)
_PATHS_LISTED = 12
_FILES_SAMPLED, _LINES_SAMPLED = 6, 8
_LONG_CHARS = 3000
_UNSPACED = re.compile("[\u0e00-\u17ff\u3040-\ud7af]")
_LEAST_BOND = 0.25
_SUBJECT_CHARS = 600  # small models read only the start of a text


class TooManyChangesError(MemHooksError):
    """More was kept than the caller had time to read."""


def divided(path: str) -> Divided:
    """Most of the work, and none of it in the database."""
    try:
        conversation = kept.load(path)
    except (OSError, MemHooksError):  # it keeps its row, so that it is not read again until it changes
        conversation = kept.Conversation("", "")
    parts = summaries.parts_of(path, conversation)
    decisions = [one for part in parts for one in part.observations if one.type == "decision"]
    return conversation, [*excerpts_of(conversation, decisions)], parts


def update(repo: Repo, *, most_bytes: int | None = None, wait: float = 600, divide: Divide | None = None) -> int:
    """Read the new and changed conversations, and return how many there are. If one is gone, so is the whole index.

    `divide` gives what `divided` does for each file, as from other processes.
    """
    place = Place(repo)
    if not (place.stamps() or any(map(os.path.isdir, place.folders))):
        return 0
    with Lock(place.lock, wait):
        stamps, files = place.stamps(), kept.with_summaries(kept.stamps(repo))
        try:
            count = _store(place, files, most_bytes, divide)
        except database.Error as error:
            if not database.is_damage(error):
                raise
            wipe(place)
            count = _store(place, files, most_bytes, divide)
        if stamps:
            state.save(place.watch, (index.VERSION, stamps, count))
        return count


def purge(repo: Repo) -> None:
    """Leave no trace of text that is no longer kept: build the index anew."""
    place = Place(repo)
    with Lock(place.lock, 600):
        wipe(place)
    update(repo)


def wipe(place: Place) -> None:
    """Deleted rows would linger in free pages, in the write-ahead log and in the word index. Hold the lock."""
    for folder in place.folders:
        shutil.rmtree(folder, ignore_errors=True)


def _store(
    place: Place, files: dict[str, tuple[int, ...] | None], most_bytes: int | None, divide: Divide | None
) -> int:
    known = {}
    if db := database.open_existing(place.database, index.VERSION):
        rows = db.execute("SELECT file, id, stamp FROM conversations").fetchall()
        known = {os.fsdecode(file): (row, marshal.loads(stamp)) for file, row, stamp in rows}
        db.close()
    if not known or known.keys() - files.keys():
        wipe(place)
        known = {}
    fresh = {path: stamp for path, stamp in files.items() if stamp and stamp != known.get(path, (0, None))[1]}
    if most_bytes is not None and sum(stamp[1] for stamp in fresh.values()) > most_bytes:
        raise TooManyChangesError(f"{len(fresh)} conversations are waiting to be indexed")
    if not files:
        return 0
    make_folders(place.folders[0], private=True)
    db = database.open_or_create(place.database, index.VERSION, index.SCHEMA)
    try:
        with db:
            _remove(db, [known[path][0] for path in fresh if path in known])
            newest = db.execute("SELECT coalesce(max(id), 0) FROM excerpts").fetchone()[0]
            for path, content in zip(fresh, divide([*fresh]) if divide else map(divided, fresh), strict=True):
                _add(db, path, marshal.dumps(fresh[path]), *content)
            if fresh:
                sequels.link(db, newest)
        return int(db.execute("SELECT count(*) FROM conversations WHERE name != '' AND parent = ''").fetchone()[0])
    finally:
        db.close()


def _remove(db: Connection, conversations: list[int]) -> None:
    if not conversations:
        return
    listed = database.id_list(conversations)
    rows = [row for (row,) in db.execute(f"SELECT id FROM excerpts WHERE conversation IN {listed}")]
    for table, column in (*_TABLES.items(), ("sequels", "later")):
        db.execute(f"DELETE FROM {table} WHERE {column} IN {database.id_list(rows)}")
    spans = [(row * index.PASSAGES, (row + 1) * index.PASSAGES - 1) for row in rows]
    for table in ("words", "talk"):
        db.executemany(f"DELETE FROM {table} WHERE rowid BETWEEN ? AND ?", spans)
    db.execute(f"DELETE FROM observed WHERE rowid IN (SELECT id FROM summaries WHERE conversation IN {listed})")
    db.execute(f"DELETE FROM summaries WHERE conversation IN {listed}")
    db.execute(f"DELETE FROM conversations WHERE id IN {listed}")


def _add(
    db: Connection, path: str, stamp: bytes, conversation: kept.Conversation, excerpts: list[Excerpt], parts: list[Part]
) -> None:
    facts = (conversation.id, conversation.alias, conversation.parent, conversation.runtime)
    ending = (max((turn.time for turn in conversation.turns), default=0), quotes.recap(conversation))
    query = "INSERT INTO conversations VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
    owner = db.execute(query, (os.fsencode(path), stamp, *facts, *ending)).lastrowid or 0
    standing = _standing_lines(conversation)
    for excerpt in excerpts:
        _add_talk(db, _add_excerpt(db, owner, str(excerpt.number), excerpt, standing), excerpt)
    for excerpt, run, passed in fixes_of(conversation):
        row = _add_excerpt(db, owner, f"{excerpt.number}f", excerpt, standing)
        lines = marks.of_output(run.failure)
        shares = [(mark, row, length / sum(lines.values()), passed) for mark, length in lines.items()]
        db.executemany("INSERT INTO failures VALUES (?, ?, ?, ?)", shares)
        _add_words(db, "talk", row, [("", run.failure)])
    summaries.add(db, owner, conversation, parts)


def _add_excerpt(db: Connection, owner: int, number: str, excerpt: Excerpt, standing: set[tuple[str, str]]) -> int:
    text = printable(excerpt.text)
    facts = (owner, number, excerpt.time, excerpt.decides, len(excerpt.passages) or 1, excerpt.revises, len(text))
    row = db.execute("INSERT INTO excerpts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", facts).lastrowid or 0
    closest = sorted(excerpt.paths, key=lambda path: (-excerpt.paths[path], path))
    paths = [path for path in closest[:_PATHS_LISTED] if excerpt.paths[path] >= 0.7 * excerpt.paths[closest[0]]]
    paths = unique([*paths, *(path for one in excerpt.noted for path in one.files)])
    written: dict[str, list[str]] = {}
    for edit in (edit for exchange in excerpt.exchanges for edit in exchange.edits):
        written.setdefault(edit.path, []).extend(line for line in edit.added if (edit.path, line) in standing)
    samples = {
        path: _sample(written[path]) for path in [path for path in closest if written.get(path)][:_FILES_SAMPLED]
    }
    texts = (
        inline(excerpt.gist, 300),
        "\n".join(paths),
        marshal.dumps(samples),
        sequels.terms_of(excerpt),
        marshal.dumps(excerpt.theme),
        text,
    )
    db.execute("INSERT INTO texts VALUES (?, ?, ?, ?, ?, ?, ?)", (row, *texts))
    return row


def _add_words(db: Connection, table: str, row: int, passages: list[tuple[str, str]]) -> None:
    rows = range(row * index.PASSAGES, (row + 1) * index.PASSAGES)
    searchable = ((at, *map(_searchable, passage)) for at, passage in zip(rows, passages, strict=False))
    db.executemany(f"INSERT INTO {table}(rowid, title, body) VALUES (?, ?, ?)", searchable)


def _add_talk(db: Connection, row: int, excerpt: Excerpt) -> None:
    said = "\n".join(exchange.said for exchange in excerpt.exchanges)
    replies = "\n".join(text for exchange in excerpt.exchanges for text in exchange.spoken.values())
    _add_words(db, "talk", row, [(said, replies)])
    _add_words(db, "words", row, excerpt.passages)
    if passages := [printable(" ".join(passage)[:_SUBJECT_CHARS]) for passage in excerpt.passages]:
        db.execute("INSERT INTO subjects VALUES (?, ?, ?)", (row, state.digest(str(passages)), marshal.dumps(passages)))
    ties = {
        "path" if excerpt.passages else "edit": excerpt.paths,
        "name": excerpt.names,
        "correction": excerpt.corrected,
        "governs": {path: 1.0 for one in excerpt.noted for path in one.files},
    }
    bonds = [(kind, name, row, weight) for kind, named in ties.items() for name, weight in named.items()]
    db.executemany(
        "INSERT INTO bonds VALUES (?, ?, ?, ?)", (bond for bond in bonds if bond[3] >= _LEAST_BOND or bond[0] == "edit")
    )
    db.executemany("INSERT INTO bonds VALUES ('theme', ?, ?, ?)", ((k, row, v) for k, v in excerpt.theme.items()))
    db.executemany("INSERT INTO amendments VALUES (?, ?)", ((row, marshal.dumps(one)) for one in excerpt.amendments))
    notes = ((row, one.files[0], sequels.stems_of_note(one)) for one in excerpt.noted if one.files)
    db.executemany("INSERT INTO notes VALUES (?, ?, ?)", notes)
    for edit in (edit for exchange in excerpt.exchanges for edit in exchange.edits if edit.fate == kept.APPLIED):
        new = marks.of_code(edit.added).keys() - marks.of_code(edit.removed).keys()
        db.executemany("INSERT OR IGNORE INTO lines VALUES (?, ?, ?)", ((mark, row, edit.path) for mark in new))
    rejections = [(edit.path, row, "\n".join(edit.added), words) for edit, words in excerpt.rejected]
    db.executemany("INSERT INTO rejections VALUES (?, ?, ?, ?)", rejections)
    db.executemany("INSERT INTO bans VALUES (?, ?, ?)", ((name, row, said) for name, said in bans_in(excerpt).items()))


def _standing_lines(conversation: kept.Conversation) -> set[tuple[str, str]]:
    """The paths and lines that it wrote and had not taken out again by its end."""
    standing: set[tuple[str, str]] = set()
    for edit in (edit for turn in conversation.turns for edit in turn.edits if edit.fate == kept.APPLIED):
        standing.difference_update((edit.path, line) for line in edit.removed)
        standing.update((edit.path, line) for line in edit.added)
    return standing


def _sample(lines: list[str]) -> list[str]:
    """The longest, which are the least likely to be anywhere else."""
    return sorted(marks.of_code(lines).values(), key=len, reverse=True)[:_LINES_SAMPLED]


def _searchable(text: str) -> str:
    """SQLite splits long texts well enough by itself, unless their script has no spaces."""
    return text if len(text) > _LONG_CHARS and not _UNSPACED.search(text) else " ".join(terms_in(text))
