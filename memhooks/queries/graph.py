"""What memories name together with an entity, and which memories those are."""

import difflib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import filterfalse
from posixpath import basename, dirname
from typing import Any, TypeVar

from memhooks.core import git, state
from memhooks.core.errors import MemHooksError, UsageError
from memhooks.core.quoting import inline
from memhooks.core.repo import Repo
from memhooks.core.words import unique, words
from memhooks.local import database
from memhooks.local.backend import LocalBackend
from memhooks.local.entities import index
from memhooks.local.entities.index import Graph, Node
from memhooks.local.entities.technologies import BY_SPELLING
from memhooks.local.entities.vocabulary import FILE, Entities, Vocabulary
from memhooks.local.source import Sources
from memhooks.queries import listing
from memhooks.queries.lookup import MAX_LIMIT
from memhooks.recall.mutes import Mutes
from memhooks.recall.scene import Scene, is_within
from memhooks.routing.exclude import Excludes, Phrases
from memhooks.routing.tree import hook_files
from memhooks_adapters.base import BackendError, Memory

T = TypeVar("T")

_EVIDENCE = 3
_SUGGESTIONS = 10
_AROUND_A_NAME = re.compile(r"^`|(?:\(\)|:\d+(?:-\d+)?)?`?$")


def graph(scene: Scene, entity: str = "", limit: int = 20) -> dict[str, Any]:
    """An entity's neighbours, or with none the best connected, as docs/graph.md gives the JSON."""
    if not 1 <= limit <= MAX_LIMIT:
        raise UsageError(f"the limit must be from 1 to {MAX_LIMIT}")
    found = with_graph(scene, lambda graph, sources: _answer(scene, graph, sources, entity.strip(), limit))
    lists = {"neighbours": [], "entities": [], "links": [], "warnings": [*scene.warnings(), *Mutes(scene.repo).faults]}
    return {"status": "ok", "message": "", "entity": None, "total": 0, **lists, **found}


def lines(found: dict[str, Any]) -> list[str]:
    """One entry for each entity. A neighbour's has its evidence below it."""
    entries = [_named(node) for node in found["entities"]]
    for node in found["neighbours"]:
        rows = [f"{inline(node['name'])}  ({node['kind']}, {node['shared']:,} shared)"]
        for one in node["evidence"]:
            status = f"[{inline(one['status'])}] " if one["status"] else ""
            rows.append(f"    {inline(one['ref'], 300)}  {one['date']}  {inline(one['type'])}  {status}{one['title']}")
        entries.append("\n".join(rows))
    return [f"{_named(found['entity'])} is named with:", *entries] if found["neighbours"] else entries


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
    vocabulary = Vocabulary(_files(scene.repo), sorted(declared), Phrases(declared).found_in)

    def named_in(memory: Memory) -> Entities:
        named = vocabulary.named_in(memory)
        for folder, exclude in excludes.items():
            if (inside := [name for name in named if is_within(name, folder)]) and exclude.covers(memory):
                named = {name: kind for name, kind in named.items() if name not in inside}
        return named

    return named_in, state.digest(repr([sorted(declared), barred]))


def _files(repo: Repo) -> list[str]:
    listed = git.text(repo, "ls-files", "-z", "--cached", "--others", "--exclude-standard") if repo.git_dir else ""
    return unique(filter(None, listed.split("\0")))


def _answer(scene: Scene, graph: Graph, sources: Sources, typed: str, limit: int) -> dict[str, Any]:
    def is_there(node: Node) -> bool:
        return node.kind != FILE or os.path.lexists(scene.repo.absolute(node.name))

    if not typed:
        if not (best := graph.best_connected(filterfalse(is_there, graph.nodes.values()))):
            return {"status": "empty", "message": "no memory names two entities yet"}
        top = dict(best[:limit])
        entities = [_plain(node) | {"neighbours": count} for node, count in top.items()]
        return {"entities": entities, "links": _links(graph, [*top]), "total": len(best)}
    nodes = sorted(graph.nodes.values(), key=lambda node: (-node.memories, node.name))
    meant = next(filter(None, _readings(scene, nodes, typed)), [])
    meant = [*filter(is_there, meant)] or meant
    if len(meant) != 1:
        listed = meant or [*filter(is_there, _alike(nodes, typed))][:_SUGGESTIONS]
        message = f"{inline(typed)} names several entities" if meant else f"no memory names {inline(typed)}"
        message += "; did you mean one of these?" * bool(listed)
        status = "ambiguous" if meant else "unknown"
        return {"status": status, "message": message, "entities": [*map(_plain, listed[:limit])], "total": len(listed)}
    centre = meant[0]
    if not (ties := [tie for tie in graph.ties(centre) if is_there(tie.node)]):
        message = f"no memory names {inline(centre.name)} together with another entity"
        return {"status": "empty", "message": message, "entity": _plain(centre)}
    neighbours = [
        _plain(node)
        | {"shared": shared, "strength": round(strength, 2), "evidence": _cited(graph, sources, centre, node)}
        for node, shared, strength in ties[:limit]
    ]
    links = _links(graph, [centre, *(tie.node for tie in ties[:limit])])
    return {"entity": _plain(centre), "neighbours": neighbours, "links": links, "total": len(ties)}


def _readings(scene: Scene, nodes: Sequence[Node], typed: str) -> Iterator[list[Node]]:
    """What a typed name may mean, from the strictest reading to the loosest."""
    bare = _AROUND_A_NAME.sub("", typed)
    here = scene.repo.absolute(next(iter(scene.routes)))
    for name in (scene.repo.relative(os.path.join(here, bare)), typed, bare, BY_SPELLING.get(bare.lower())):
        yield [node for node in nodes if node.name == name]
    yield [node for node in nodes if f"/{node.name}".casefold().endswith(f"/{bare}".casefold())]
    if joined := "".join(words(bare)):
        yield [node for node in nodes if node.kind != FILE and "".join(words(node.name)) == joined]


def _alike(nodes: Sequence[Node], typed: str) -> list[Node]:
    """Those that hold the text, as a folder's files do; failing that, those that it may be a slip for."""
    typed = typed.casefold().removeprefix("./")
    if holding := [node for node in nodes if typed in node.name.casefold()]:
        return holding
    by_name = {basename(node.name).casefold(): node for node in reversed(nodes)}
    return [by_name[name] for name in difflib.get_close_matches(basename(typed), by_name, _SUGGESTIONS, 0.75)]


def _cited(graph: Graph, sources: Sources, centre: Node, node: Node) -> list[dict[str, Any]]:
    memories = (sources.by_name[source].get(id) for source, id in graph.evidence(centre, node, _EVIDENCE))
    return [
        {
            "ref": listing.ref_of(memory),
            "type": memory.type or "memory",
            "date": memory.date,
            "title": listing.excerpt(memory, "summary"),
            "status": memory.status,
            "personal": memory.source.startswith("personal/"),
        }
        for memory in filter(None, memories)
    ]


def _links(graph: Graph, nodes: Sequence[Node]) -> list[dict[str, Any]]:
    return [{"from": one.name, "to": other.name, "shared": shared} for one, other, shared in graph.links(nodes)]


def _plain(node: Node) -> dict[str, Any]:
    return {"name": node.name, "kind": node.kind, "memories": node.memories}


def _named(node: dict[str, Any]) -> str:
    counts = [f"{node['memories']:,} {'memory' if node['memories'] == 1 else 'memories'}"]
    if count := node.get("neighbours"):
        counts.insert(0, f"{count:,} neighbour{'s' * (count != 1)}")
    return f"{inline(node['name'])}  ({node['kind']}, {', '.join(counts)})"
