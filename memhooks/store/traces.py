"""Wiping the copies that our disposable state holds of a text that the user has had forgotten."""

import os
from collections.abc import Callable, Collection, Iterable
from contextlib import closing, suppress
from glob import escape, glob
from typing import Any

from memhooks.core import fastjson, state
from memhooks.core.config import LOCAL
from memhooks.core.files import remove, write_atomic
from memhooks.core.locks import Lock
from memhooks.core.repo import Repo
from memhooks.core.words import words
from memhooks.fold import archive
from memhooks.local import database
from memhooks.local.commits import last_task
from memhooks.local.embeddings import store as vectors
from memhooks.local.entities import index as graph
from memhooks.recall import mutes
from memhooks.store import catalog, usage

_WAIT_SECONDS = 30
_PHRASE_WORDS = 3


def purge(repo: Repo, texts: Iterable[str], ids: Collection[str] = ()) -> None:
    """Call it once the files that held the `texts` are gone. `ids` are those of the memories or conversations.

    What was injected is cut and quoted past recognising, so all of it goes. A kept prompt goes if it repeats a text.
    """
    repeats = _repeats_one_of(texts)
    usage.drop(repo, lambda id: mutes.is_part_of(id, ids))
    mutes.drop(repo, lambda mute: mute["backend"] == LOCAL and mutes.is_part_of(mute["id"], ids))
    for log in _files(repo.state(), "hooks.log*"):
        _blank_log(log)
    for ledger in _files(repo.state("ledgers"), "*"):
        _blank_ledger(repo, ledger, repeats)
    for memo in _files(os.path.join(state.user_dir("cache"), "carried"), "*"):
        if any(map(repeats, _strings_in(state.load(memo)))):
            remove(memo)
    _drop_outputs(ids, repeats)
    for worktree in _files(repo.state("worktrees"), "*"):
        remove(os.path.join(worktree, "cue-matches"))
        remove(os.path.join(worktree, last_task.FILE))
        # Deleting rows would leave their text in free pages, in the write-ahead log and among the search terms.
        with Lock(os.path.join(worktree, "records.lock"), _WAIT_SECONDS):
            database.discard(os.path.join(worktree, "records.db"))
            # A memory's file is named after its first words. No stamp is empty, so the next hook looks at every file.
            if watch := state.load(path := os.path.join(worktree, "records.watch")):
                state.save(path, {"count": 0, "tracked": watch["tracked"], "stamps": {worktree: ()}})
    _wipe_vectors(repo)
    catalog.reindex(repo)
    graph.wipe(repo)


def _files(folder: str, pattern: str) -> list[str]:
    return glob(os.path.join(escape(folder), pattern))


def _repeats_one_of(texts: Iterable[str]) -> Callable[[str], bool]:
    phrases: set[tuple[str, ...]] = set()
    for line in (line for text in texts for line in text.split("\n")):
        if said := words(line):
            phrases |= _phrases(said, min(len(said), _PHRASE_WORDS))
    lengths = set(map(len, phrases))
    return lambda text: any(phrases & _phrases(words(text), length) for length in lengths)


def _phrases(said: list[str], length: int) -> set[tuple[str, ...]]:
    return {tuple(said[at : at + length]) for at in range(len(said) - length + 1)}


def _strings_in(value: Any) -> list[str]:
    if isinstance(value, dict | list | tuple):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in _strings_in(item)]
    return [value] if isinstance(value, str) else []


def _blank_log(path: str) -> None:
    """Times, counts and errors stay, for `doctor`."""
    lines = []
    with open(path, encoding="ascii", errors="replace") as log:
        for line in log:
            try:
                lines.append(fastjson.dumps(fastjson.loads(line) | {"text": "", "prompt": ""}) + "\n")
            except (ValueError, TypeError):
                continue
    write_atomic(path, "".join(lines).encode(), durable=False, mode=0o600)


def _blank_ledger(repo: Repo, path: str, repeats: Callable[[str], bool]) -> None:
    """Its keys stay, so that a running conversation is not given everything again."""
    with Lock(repo.state("locks", f"ledger-{os.path.basename(path)[:2]}"), _WAIT_SECONDS):
        if ledger := state.load(path):
            ledger["prompts"] = [prompt for prompt in ledger["prompts"] if not repeats(prompt)]
            ledger["deliveries"] = [("[MemHooks", *rest) for _, *rest in ledger["deliveries"]]
            ledger["waiting"] = []
        if not (ledger and state.save(path, ledger)):
            remove(path)


def _drop_outputs(conversations: Collection[str], repeats: Callable[[str], bool]) -> None:
    own = {path for id in filter(None, conversations) for path in archive.files(conversation=id)}
    for path in archive.files():
        with suppress(FileNotFoundError):  # it has just expired
            if path in own or repeats(archive.text_of(path)):
                remove(path)


def _wipe_vectors(repo: Repo) -> None:
    """Those of commits stay, since they take long to make."""
    path = vectors.store_path(repo)
    try:
        if db := database.open_existing(path, vectors.VERSION):
            with closing(db):
                db.executescript(
                    "DELETE FROM questions; DELETE FROM turns;"
                    f"DELETE FROM passages WHERE owner != '{vectors.COMMITS}';"
                    f"DELETE FROM finished WHERE owner != '{vectors.COMMITS}'; VACUUM;"
                )
                if not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    return
    except database.Error:  # busy or damaged
        pass
    database.discard(path)
