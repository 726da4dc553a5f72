"""Keeping the entity graph up to date with a project's memories and hook files."""

from collections.abc import Callable
from contextlib import closing
from posixpath import dirname
from typing import TypeVar

from memhooks.core import git, state
from memhooks.core.errors import MemHooksError
from memhooks.core.words import unique
from memhooks.local import database
from memhooks.local.backend import LocalBackend
from memhooks.local.entities import index
from memhooks.local.entities.graph import Graph
from memhooks.local.entities.vocabulary import Entities, Vocabulary
from memhooks.local.source import Sources
from memhooks.recall.mutes import Mutes
from memhooks.recall.scene import Scene, is_within
from memhooks.routing.exclude import Excludes, Phrases
from memhooks.routing.tree import hook_files
from memhooks_adapters.base import BackendError, Memory

T = TypeVar("T")


def with_graph(scene: Scene, read: Callable[[Graph, Sources], T]) -> T:
    """Bring the index up to date, and read it without what is muted."""
    repo, path, mutes = scene.repo, index.index_path(scene.repo), Mutes(scene.repo)
    named_in, rules = _rules(scene)

    def attempt(sources: Sources) -> T:
        with closing(database.open_or_create(path, index.VERSION, index.SCHEMA)) as db:
            index.update(db, sources, named_in, rules)
            return read(Graph(db, mutes.has if mutes.entries else None), sources)

    def healing(sources: Sources) -> T:
        try:
            return attempt(sources)
        except database.Error as error:
            if not database.is_damage(error):
                raise
        database.discard(path)
        return attempt(sources)

    # The sources are opened under the lock, or what `forget` wipes meanwhile would be written back.
    with index.lock(repo), closing(LocalBackend(repo, scene.settings)) as local:
        try:
            return local.read(healing)
        except BackendError as error:
            raise MemHooksError(str(error)) from None


def _rules(scene: Scene) -> tuple[Callable[[Memory], Entities], str]:
    """What a memory names under the hook files' `entities` and `exclude`, and a text that changes when those do."""
    folders = unique(["", *map(dirname, hook_files(scene.repo))])
    for folder in folders:
        scene.add_route(folder)
    routes = {folder: scene.routes[folder] for folder in folders}
    declared = {item.text for route in routes.values() for item in route.entities}
    declared |= {name for route in routes.values() for cue in route.cues for name in cue.entities}
    barred = {folder: [item.text for item in route.exclude] for folder, route in routes.items() if route.exclude}
    excludes = {folder: Excludes(entries) for folder, entries in barred.items()}
    files = git.files(scene.repo) if scene.repo.git_dir else []
    vocabulary = Vocabulary(files, sorted(declared), Phrases(declared).found_in)

    def named_in(memory: Memory) -> Entities:
        named = vocabulary.named_in(memory)
        for folder, exclude in excludes.items():
            if (inside := [name for name in named if is_within(name, folder)]) and exclude.covers(memory):
                named = {name: kind for name, kind in named.items() if name not in inside}
        return named

    return named_in, state.digest(repr([sorted(declared), barred]))
