"""Memories as the viewer lists them: a line each, with whose it is and whether it is muted."""

from collections.abc import Iterable
from contextlib import closing, suppress
from typing import Any
from urllib.parse import unquote

from memhooks.core import git
from memhooks.core.config import LOCAL
from memhooks.core.questions import is_commit
from memhooks.local.backend import LocalBackend
from memhooks.queries import listing, names
from memhooks.queries.packs import Pack
from memhooks.recall.mutes import Mutes
from memhooks.recall.scene import Scene
from memhooks_adapters.base import BackendError, Memory, Request

Card = dict[str, Any]


def marks(memory: Memory, mutes: Mutes) -> Card:
    return {"ref": listing.ref_of(memory), "personal": listing.is_personal(memory), "muted": mutes.covers(memory)}


def listed(scene: Scene, found: Pack) -> dict[str, Any]:
    """What `search --format json` prints, with the marks."""
    answer, mutes = listing.as_json(found, "summary"), Mutes(scene.repo)
    for card, memory in zip(answer["memories"], found.memories, strict=True):
        card |= marks(memory, mutes)
    return answer


def by_name(scene: Scene, cited: Iterable[str]) -> dict[str, Card]:
    """For ids as we print them. No server is asked, so its memories have no title; nor has one that is gone."""
    cards, mutes = {}, Mutes(scene.repo)
    with closing(LocalBackend(scene.repo, scene.settings)) as local:
        for name in dict.fromkeys(cited):
            ref = names.as_typed(scene, name)
            server, _, id = ref.partition(":")
            memory = Memory(id, "", backend=server) if server in scene.settings.servers else None
            with suppress(BackendError):
                memory = memory or local.get(ref, Request()) or local.get(unquote(ref), Request())
            memory = memory or Memory(ref, "", backend=LOCAL)
            facts = {"text": listing.excerpt(memory, "summary"), "type": memory.type, "backend": memory.backend}
            cards[name] = {"cited": name, "date": memory.date} | facts | marks(memory, mutes)
    return cards


def all_paths(scene: Scene, memory: Memory) -> list[str]:
    """A commit or a pull request carries only its first few."""
    paths: list[str] = []
    if is_commit(memory):
        flags = ("-r", "-z", "--root", "--relative", "--name-only", "--no-commit-id", "--no-renames")
        with suppress(git.GitError):  # a partial clone may lack its trees
            paths = git.text(scene.repo, "diff-tree", *flags, memory.id).split("\0")[:-1]
    elif memory.backend == LOCAL and memory.type == "review":
        with closing(LocalBackend(scene.repo, scene.settings)) as local:
            paths = local.read(lambda all: shelf.paths_of(memory.id) if (shelf := all.by_name["reviews"].shelf) else [])
    return paths or [*memory.paths]
