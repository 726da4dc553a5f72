"""Placing decisions on the files that they are closest to in meaning, ahead of time, so that no hook loads a model.

The vectors lie in the conversations' own index, which is private and which `forget` wipes.
"""

import marshal
import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from sqlite3 import Connection
from typing import Any

from memhooks.core import git, state, words
from memhooks.core.repo import Repo
from memhooks.local import database
from memhooks.local.conversations import index, indexer, validity

Embed = Callable[[Sequence[str]], list[bytes]]
Progress = Callable[[int, int], None]

_MOST_FILES = 10_000
_CODE_CHARS, _CODE_WORDS, _PATH_WORDS = 20_000, 60, 4
_BATCH = 32
_BUSY_MILLISECONDS = 10_000
# A decision is placed on its closest files. A file's lead is how much closer it is than the runners-up are.
_PLACES, _RUNNERS_UP = 6, slice(1, 4)
_UNRELATED = 0.2  # the similarity that stands in for runners-up where a project has too few files


def is_due(repo: Repo) -> bool:
    if not (db := _open(repo)):
        return False
    with closing(db):
        return index.has_unplaced(db, repo)


def place(repo: Repo, embed: Embed, model: str, baseline: float, progress: Progress | None = None) -> int:
    """Returns how many decisions there are.

    `model` tells the vectors that `embed` makes from any other's, and `baseline` is its cosine for unrelated texts.
    """
    has_healed = False
    while True:
        try:
            count = _place_once(repo, embed, model, baseline, progress)
            if not is_due(repo):  # a conversation may have been captured or forgotten meanwhile
                return count
        except database.Error as error:
            if has_healed or not database.is_damage(error):
                raise
            indexer.purge(repo)
            has_healed = True


def _place_once(repo: Repo, embed: Embed, model: str, baseline: float, progress: Progress | None) -> int:
    if not (db := _open(repo)):
        return 0
    with closing(db):
        db.execute(f"PRAGMA busy_timeout = {_BUSY_MILLISECONDS}")
        subjects = {mark: marshal.loads(texts) for mark, texts in db.execute("SELECT mark, passages FROM subjects")}
        sketches = _sketches(repo) if subjects else {}
        texts = [*sketches.values(), *(text for passages in subjects.values() for text in passages)]
        vectors = _vectors(db, texts, embed, model, progress)
        rows = _placings(
            {mark: [vectors[text] for text in passages] for mark, passages in subjects.items()},
            {path: vectors[sketch] for path, sketch in sketches.items()},
            baseline,
        )
        _save(db, os.fsencode(repo.root), [*rows, *(("", mark, 0) for mark in subjects)])
        return len(subjects)


def _save(db: Connection, own: bytes, rows: list[tuple[str, str, float]]) -> None:
    trees = [tree for (tree,) in db.execute("SELECT DISTINCT tree FROM placings")]
    with db:
        outdated = ((tree,) for tree in trees if tree == own or not os.path.isdir(tree))
        db.executemany("DELETE FROM placings WHERE tree = ?", outdated)
        db.executemany("INSERT INTO placings VALUES (?, ?, ?, ?)", ((own, *row) for row in rows))


def _open(repo: Repo) -> Connection | None:
    return database.open_existing(index.Place(repo).database, index.VERSION) if repo.git_dir else None


def _sketches(repo: Repo) -> dict[str, str]:
    """Of the code that was changed last. Tests and documents would only take the place of the code that they follow."""
    changed = {}
    for path in git.files(repo):
        if path.isprintable() and words.is_code(path):
            with suppress(OSError):
                changed[path] = os.stat(repo.absolute(path)).st_mtime
    sketches = {}
    for path in sorted(changed, key=lambda path: -changed[path])[:_MOST_FILES]:
        if (code := validity.text_of(repo, path)[:_CODE_CHARS]) and "\0" not in code:
            common = (word for word, _ in Counter(_words_in(code)).most_common(_CODE_WORDS))
            sketches[path] = f"{' '.join(_words_in(os.path.splitext(path)[0])[-_PATH_WORDS:])}: {' '.join(common)}"
    return sketches


def _words_in(code: str) -> list[str]:
    parts = (part for name in words.names(code) for part in words.identifier_parts(name))
    return [part for part in parts if len(part) > 1 and part.isalpha() and part not in words.STOP_WORDS]


def _vectors(db: Connection, texts: list[str], embed: Embed, model: str, progress: Progress | None) -> dict[str, bytes]:
    """Each batch is saved as it is made, so that a stopped run loses little."""
    names = {text: state.digest(f"{model} {text}") for text in texts}
    known: dict[str, bytes] = dict(db.execute("SELECT name, vector FROM vectors"))
    if len(unused := known.keys() - names.values()) > len(names):  # until then, another work tree may need them
        with db:
            db.executemany("DELETE FROM vectors WHERE name = ?", ((name,) for name in unused))
    missing = [text for text, name in names.items() if name not in known]
    for start in range(0, len(missing), _BATCH):
        batch = missing[start : start + _BATCH]
        made = dict(zip(map(names.__getitem__, batch), embed(batch), strict=True))
        with db:
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", made.items())
        known |= made
        if progress:
            progress(start + len(batch), len(missing))
    return {text: known[name] for text, name in names.items()}


def _placings(
    subjects: dict[str, list[bytes]], files: dict[str, bytes], baseline: float
) -> list[tuple[str, str, float]]:
    if not files:
        return []
    paths, matrix, rows = [*files], _unit_rows(files.values()), []
    for mark, passages in subjects.items():
        subject = _unit_rows(passages).sum(axis=0)
        cosines = (matrix @ subject / (subject @ subject) ** 0.5 - baseline) / (1 - baseline)
        closest = {paths[at]: float(cosines[at]) for at in (-cosines).argsort(kind="stable")[:_PLACES]}
        others = [*closest.values(), *[_UNRELATED] * _PLACES][_RUNNERS_UP]
        rows += [(path, mark, cosine - sum(others) / len(others)) for path, cosine in closest.items()]
    return rows


def _unit_rows(vectors: Iterable[bytes]) -> Any:
    import numpy  # it comes with the models that run in our own process

    matrix = numpy.array([numpy.frombuffer(vector, numpy.int8) for vector in vectors], numpy.float32)
    return matrix / numpy.linalg.norm(matrix, axis=1, keepdims=True)
