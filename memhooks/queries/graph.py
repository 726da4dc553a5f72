"""What memories name together with an entity, and which memories those are."""

import difflib
import os
import re
from collections.abc import Iterator, Sequence
from itertools import filterfalse
from posixpath import basename
from typing import Any

from memhooks.core.errors import UsageError
from memhooks.core.quoting import inline
from memhooks.core.words import words
from memhooks.local.entities.graph import Graph, Node
from memhooks.local.entities.technologies import BY_SPELLING
from memhooks.local.entities.vocabulary import FILE
from memhooks.local.source import Sources
from memhooks.queries import listing
from memhooks.queries.graph_index import with_graph
from memhooks.queries.lookup import MAX_LIMIT
from memhooks.recall.mutes import Mutes
from memhooks.recall.scene import Scene

_EVIDENCE = 3
_SUGGESTIONS = 10
_NO_SUCH_ENTITY = "; `search` finds any word, and `entities` in a hook file adds a term"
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
        message = f"{inline(typed)} names several entities" if meant else f"{inline(typed)} is not in the graph"
        message += "; did you mean one of these?" if listed else _NO_SUCH_ENTITY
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
            "personal": listing.is_personal(memory),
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
