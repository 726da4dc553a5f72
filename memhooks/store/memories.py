"""Stored memories, one Markdown file each: adding one and deleting one."""

import os
import re
import secrets
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from memhooks.core.config import load_settings
from memhooks.core.errors import MemHooksError, UsageError
from memhooks.core.files import write_atomic
from memhooks.core.questions import CONVERSATION, SUMMARY_TYPES
from memhooks.core.redact import printable, strip_private
from memhooks.core.repo import Repo
from memhooks.core.scanner import holds_credential, scrub_for_storage
from memhooks.core.words import unique, words
from memhooks.fold import archive
from memhooks.local.backend import LocalBackend
from memhooks.local.conversations.source import LIST_ID
from memhooks.local.records.folders import source_of
from memhooks.store import catalog, conversations, traces, undo
from memhooks.store.document import render
from memhooks_adapters.base import Memory, Request

MAX_CHARACTERS = 32_000
MAX_LABELS = 50
_LONGEST_LABEL = 300
_SLUG_BYTES = 40
# No look-alikes, and no vowels to spell words with. The first letter is no hex digit, so an id never reads as a commit.
_FIRST_LETTERS = "ghkmnpqrstvwxz"
_LETTERS = "23456789bcdfghjkmnpqrstvwxyz"
_ID_LENGTH = 8
_LINES = re.compile(r":\d+(-\d+)?$")


@dataclass(frozen=True)
class Remembered:
    id: str
    path: str  # on disk
    source: str  # as packs cite it
    notes: list[str]  # what the author should know, such as that something was left out


def remember(
    repo: Repo,
    text: str,
    *,
    type: str = "context",
    importance: str = "medium",
    paths: Sequence[str] = (),
    tags: Sequence[str] = (),
    supersedes: Sequence[str] = (),
    personal: bool = False,
) -> Remembered:
    """`paths` are root-relative. A personal file keeps the text as typed; a shared one gets what may be committed."""
    typed = printable(text.replace("\r\n", "\n").replace("\r", "\n")).strip()
    if len(typed) > MAX_CHARACTERS:
        raise UsageError(f"a memory holds at most {MAX_CHARACTERS:,} characters; split it, or write a document")
    if not (public := scrub_for_storage(typed).strip()):
        raise UsageError("nothing to remember: " + ("all of the text is <private>" if typed else "the text is empty"))
    name, date = _new_id(), time.strftime("%Y-%m-%d", time.gmtime())
    fields: dict[str, str | list[str]] = {"id": name, "type": type, "importance": importance, "date": date}
    fields["paths"] = kept_paths = _labels("path", paths)
    fields["tags"] = _labels("tag", [tag for listed in tags for tag in listed.split(",")])
    fields["supersedes"] = unique(_supersedable(repo, earlier) for earlier in supersedes)
    file_name = "-".join(filter(None, [date, _slug(public), name])) + ".md"
    path = os.path.join(catalog.folder_for(repo, personal=personal), file_name)
    write_atomic(path, render(fields, typed if personal else public).encode(), mode=0o600 if personal else 0o666)
    catalog.reindex(repo)
    missing = [one for one in kept_paths if "*" not in one and not os.path.lexists(repo.absolute(one))]
    notes = _held_back(typed, personal=personal) + [f"{one} does not exist yet" for one in missing]
    return Remembered(name, path, source_of(repo, path), notes)


def forget(repo: Repo, name: str) -> list[str]:
    """Delete the memory with this id or in this file, and say what came of it."""
    if name and (paths := archive.files(name.partition(":")[0] or name)):
        os.unlink(paths[0])
        return [f"Deleted {name.partition(':')[0]} from the archive of folded output."]
    if not (memory := catalog.named(repo, name)):
        if conversation := conversations.named(repo, name):
            if conversations.names_a_summary(name):
                conversations.forget_summary(repo, conversation)
                return [f"Deleted the summary and observations of the conversation {conversation.id}, which stays."]
            conversations.forget(repo, conversation)
            return [f"Forgot the conversation {conversation.id}, for good. Your agent's own transcript is untouched."]
        raise MemHooksError(_why_not(repo, name))
    undo.drop(repo, memory.path)
    os.unlink(memory.path)
    traces.purge(repo, [memory.record.text], [memory.id])
    lines = [f"Forgot {memory.id}: deleted {memory.source}."]
    if repo.git_dir and not memory.is_personal:
        lines.append("If it was committed, commit the deletion too. Git's history keeps its text.")
    if earlier := memory.record.supersedes:
        lines.append(f"It no longer supersedes {', '.join(earlier)}.")
    return lines


def paths_within(repo: Repo, paths: Sequence[str], cwd: str) -> list[str]:
    """Line numbers are dropped, since lines move. So is the root, which would tie a memory to every file."""
    names = []
    for path in paths:
        if (name := repo.relative(os.path.join(cwd, _LINES.sub("", path)))) is None:
            raise UsageError(f"{path} is not in the work tree at {repo.root}")
        names.append(name)
    return [name for name in names if name]


def _why_not(repo: Repo, name: str) -> str:
    scope = "`forget` deletes only stored memories and conversations, never a commit, a record or a server's memory"
    if not (other := _look_up(repo, name)):
        return f"no stored memory has the id {name}; {scope}"
    if other.id == LIST_ID:
        return f"{name} is made anew each time; `forget` takes the id of a conversation in it"
    if other.type in (CONVERSATION, *SUMMARY_TYPES) or catalog.named(repo, other.source):
        return f"`forget` takes an exact id; did you mean {other.id}?"
    return f"{other.source} is not in the store; {scope}"


def _look_up(repo: Repo, name: str) -> Memory | None:
    """Any record or commit, ours or not."""
    with closing(LocalBackend(repo, load_settings(repo))) as local:
        return local.get(printable(name), Request())


def _new_id() -> str:
    """Random, so that branches and concurrent calls need not know of each other."""
    return secrets.choice(_FIRST_LETTERS) + "".join(secrets.choice(_LETTERS) for _ in range(_ID_LENGTH - 1))


def _slug(text: str) -> str:
    """The first words, in ASCII, which every file system spells alike."""
    slug = ""
    for word in filter(str.isascii, words(text[:200].replace("'", ""))):
        if len(slug) + len(word) > _SLUG_BYTES:
            break
        slug += word + "-"
    return slug.rstrip("-")


def _labels(kind: str, given: Sequence[str]) -> list[str]:
    labels = unique(filter(None, map(str.strip, given)))
    if len(labels) > MAX_LABELS or sum(map(len, labels)) > MAX_LABELS * 100:
        raise UsageError(f"a memory takes at most {MAX_LABELS} {kind}s, of {MAX_LABELS * 100:,} characters in all")
    for label in labels:
        if len(label) > _LONGEST_LABEL or not label.isprintable():
            raise UsageError(f"a {kind} must be one line of at most {_LONGEST_LABEL} printable characters")
        if scrub_for_storage(label) != label:
            raise UsageError(f"a {kind} holds <private> text or something like a credential; leave it out")
    return labels


def _supersedable(repo: Repo, name: str) -> str:
    if ours := catalog.named(repo, name):
        return ours.id
    other = _look_up(repo, name)
    if other is None:
        raise MemHooksError(f"no memory or decision record has the id {name}; `memhooks search` lists ids")
    if other.type == "commit":
        raise MemHooksError(f"{name} is a commit, which only a revert supersedes")
    return other.id


def _held_back(typed: str, *, personal: bool) -> list[str]:
    visible = strip_private(typed)
    found = ["<private> text"] * (visible != typed) + ["what looks like a credential"] * holds_credential(visible)
    return [f"{what} stays in your file, and is never recalled" if personal else f"left out {what}" for what in found]
