"""Deleting one stored memory, and nothing else."""

import os

from memhooks.core.errors import MemHooksError
from memhooks.core.repo import Repo
from memhooks.store import shelf
from memhooks.store.remembering import look_up_locally


def forget(repo: Repo, name: str) -> list[str]:
    """Delete the memory with this id or in this file, and say what came of it."""
    if not (memory := shelf.named(repo, name)):
        raise MemHooksError(_why_not(repo, name))
    os.unlink(memory.path)
    shelf.reindex(repo)
    lines = [f"Forgot {memory.id}: deleted {memory.source}."]
    if repo.git_dir and not memory.is_personal:
        lines.append("If it was committed, commit the deletion too. Git's history keeps its text.")
    if earlier := memory.record.supersedes:
        lines.append(f"It no longer supersedes {', '.join(earlier)}.")
    return lines


def _why_not(repo: Repo, name: str) -> str:
    scope = "`forget` deletes only stored memories, never a commit, a decision record or a server's memory"
    if not (other := look_up_locally(repo, name)):
        return f"no stored memory has the id {name}; {scope}"
    if shelf.named(repo, other.source):
        return f"`forget` takes an exact id; did you mean {other.id}?"
    return f"{other.source} is not in the store; {scope}"
