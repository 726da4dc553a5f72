"""The `capture` job: bring the conversations that hooks have noted up to their transcripts, and index them."""

import os
import time
from contextlib import suppress

from memhooks.core import jobs, state
from memhooks.core.config import load_settings
from memhooks.core.errors import MemHooksError
from memhooks.core.files import remove
from memhooks.core.locks import Lock
from memhooks.core.repo import Repo
from memhooks.core.scanner import scrub_for_storage
from memhooks.local.conversations import indexer, kept
from memhooks.store import journal
from memhooks.store.importer import Importer
from memhooks.transcripts.reader import READERS
from memhooks.transcripts.turns import storable

# Agents call the hook that ends a turn before they have written that turn's last rows.
_FLUSH_SECONDS = 1
_CLOCK_MARGIN_SECONDS = 60


def capture_job(repo: Repo) -> None:
    with Lock(jobs.lock_path(repo, "capture"), wait=120):
        stamps = {path: state.stamp(path) for path in journal.noted(repo)}
        heads = {}
        for path in stamps:
            try:
                heads[path] = kept.load(path, with_turns=False)
            except (OSError, kept.DamagedError):
                remove(path)
        if not heads:
            return
        read = _read_transcripts(repo, [*heads.values()])
        for path, head in heads.items():
            if head.id not in read:
                _keep_notes(repo, path, head)
            with kept.lock(repo):
                if state.stamp(path) == stamps[path] or not _has_turns(path):
                    remove(path)
        indexer.update(repo)
    time.sleep(_FLUSH_SECONDS)
    if _read_transcripts(repo, [*heads.values()]):
        indexer.update(repo)
    settings = load_settings(repo)
    if settings.values.get("embeddings"):
        from memhooks.local.embeddings.building import place_new_decisions

        place_new_decisions(repo, settings)
    if settings.values.get("summarise"):
        jobs.start(repo, "summarise")


def _read_transcripts(repo: Repo, heads: list[kept.Conversation]) -> set[str]:
    """Only those of these conversations and their subagents: to turn capture on is not to import the past."""
    importer, ids = Importer(repo), {head.id for head in heads}
    since = min(head.started for head in heads) - _CLOCK_MARGIN_SECONDS
    found = importer.find({head.runtime for head in heads}.intersection(READERS), since)
    return importer.keep([(runtime, one) for runtime, one in found if one.id in ids or one.parent in ids])


def _keep_notes(repo: Repo, path: str, head: kept.Conversation) -> None:
    """The hook had no time for the secret scanner. Nor may it be kept waiting while that loads, hence two rounds."""
    target = kept.path_of(repo, head.runtime, head.id)
    with kept.lock(repo):
        journal.move_notes(repo, path, after_transcript=True)
    with suppress(OSError, MemHooksError):
        texts = {turn.text for turn in kept.load(target).turns}
        if changed := {text: clean for text in texts if (clean := storable(text, scrub_for_storage)) != text}:
            with kept.lock(repo):
                conversation = kept.load(target)
                for turn in conversation.turns:
                    turn.text = changed.get(turn.text, turn.text)
                kept.save(repo, conversation)


def _has_turns(path: str) -> bool:
    return os.path.exists(path) and bool(kept.load(path).turns)
