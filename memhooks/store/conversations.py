"""Forgetting a kept conversation: its file, its subagents', its notes and summary, and the index. Checksums stay."""

import os
from contextlib import suppress
from glob import escape, glob

from memhooks.core.errors import MemHooksError
from memhooks.core.files import remove, remove_drafts, write_atomic
from memhooks.core.repo import Repo
from memhooks.local.conversations import indexer, journals, kept
from memhooks.local.conversations.kept import Conversation
from memhooks.local.records.folders import journal_folders
from memhooks.store import journal, traces


def named(repo: Repo, name: str) -> Conversation | None:
    """The conversation with exactly this id, or in this file, or from which this excerpt is."""
    whole = name.partition("#")[0].lower()
    for path, head in _heads(repo).items():
        is_file = os.path.abspath(name) == path or name == f"personal/{os.path.basename(path)}"
        if is_file or (whole and whole in (head.id.lower(), head.alias)):
            return head
    return None


def path_for(repo: Repo, name: str) -> str:
    """The file of the conversation with this id, or with this start of one."""
    whole, heads = name.strip().partition("#")[0].lower(), _heads(repo)
    own = {path: heads[path] for path in kept.stamps(repo) if path in heads}
    found = [path for path, head in own.items() if whole in (head.id.lower(), head.alias)]
    found = found or [path for path, head in own.items() if not head.parent and head.id.lower().startswith(whole)]
    if len(found) != 1 or not whole:
        fault = "several conversations have ids that start with" if found else "no conversation has the id"
        raise MemHooksError(f"{fault} {name}; `memhooks search --type conversation` lists ids")
    return found[0]


def names_a_summary(name: str) -> bool:
    """Whether an id is that of a summary or an observation, and not of anything that was said."""
    return name.partition("#")[2].lower().startswith(("s", "o"))


def forget_summary(repo: Repo, conversation: Conversation) -> None:
    """With its observations. The conversation stays."""
    with kept.lock(repo):
        if not os.path.exists(path := path_for(repo, conversation.id) + kept.SUMMARY):
            raise MemHooksError(f"the conversation {conversation.id} has no summary")
        remove(path)
    indexer.purge(repo)
    traces.purge(repo, [])


def forget(repo: Repo, conversation: Conversation) -> None:
    with kept.lock(repo):
        heads = _heads(repo)
        family = {path: head for path, head in heads.items() if _is_same(head, conversation)}
        ids: set[str] = set()
        while newest := {_own_id(head) for head in family.values()} - ids:
            ids |= newest
            family |= {path: head for path, head in heads.items() if head.parent in newest}
        deleted, marks = [], os.path.join(kept.folders(repo)[0], kept.FORGOTTEN)
        for path, head in family.items():
            mark = head.id if head.runtime == journals.RUNTIME else kept.digest_of(head.runtime, _own_id(head))
            write_atomic(os.path.join(marks, os.path.basename(mark)), b"", mode=0o600)
            with suppress(MemHooksError):
                deleted.append(kept.load(path))
                if turns := [*map(kept.fingerprint, deleted[-1].turns)]:  # for a fork, which opens with copies
                    write_atomic(os.path.join(marks, turns[0]), " ".join(turns).encode(), mode=0o600)
            os.unlink(path)
        for folder in (*kept.folders(repo), *journal_folders(repo)):
            # Also that of a journal whose place this conversation took.
            for path in glob(os.path.join(escape(folder), f"*{kept.SUMMARY}")):
                if not os.path.exists(path.removesuffix(kept.SUMMARY)):
                    remove(path)
            for place in filter(os.path.isdir, (folder, os.path.join(folder, kept.NOTED))):
                remove_drafts(place)
    indexer.purge(repo)
    said = (turn.text for one in deleted for turn in one.turns if turn.speaker != kept.AGENT)
    traces.purge(repo, said, [head.id for head in family.values()])


def _heads(repo: Repo) -> dict[str, Conversation]:
    """Every file, also one that a file of the same name in another of the project's folders hides."""
    heads = {}
    for path in (*kept.files_in([*kept.folders(repo), *journal_folders(repo)]), *journal.noted(repo)):
        with suppress(OSError, MemHooksError):
            heads[path] = kept.load(path, with_turns=False)
    return heads


def _is_same(one: Conversation, other: Conversation) -> bool:
    return one.id == other.id or one.id == other.alias or one.alias == other.id


def _own_id(conversation: Conversation) -> str:
    return conversation.id.removeprefix(f"{conversation.parent}.")
