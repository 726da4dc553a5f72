"""Whether a route's `entities` should reach one step along the graph: `python -m benchmarks.graph_step CLONE…`.

On replay.py's tasks, with the graph of the history before each. These projects have no hook files, so the entities are
stood in for twice: the three symbols or technologies most tied to the folder of the task's first file, and, as the
best that a hook file could do, three that the task's own subject names. A step adds each one's three strongest
neighbours: files as anchors, the others as entities. Tasks with no such entity are left out.
"""

import json
from collections import Counter, defaultdict
from functools import partial
from posixpath import dirname
from unittest import mock

from benchmarks import replay
from benchmarks.past import Past, clones_parser, name_of, past_of, tasks_of
from memhooks.local.entities.graph import Graph, Node
from memhooks.local.entities.vocabulary import FILE, Vocabulary
from memhooks.local.source import Sources
from memhooks.queries.graph_index import with_graph
from memhooks.queries.packs import recall
from memhooks.queries.scenes import scene_at, scene_for
from memhooks.routing.route import Item
from memhooks_adapters.base import Memory

FEW = 3
FILES_OF_A_FOLDER = 20


def routes_of(task: replay.Task, graph: Graph, sources: Sources) -> dict[str, tuple[list[Node], list[Node]]]:
    """For each stand-in, its entities and their neighbours."""
    nodes = sorted(graph.nodes.values(), key=lambda node: -node.memories)
    folder = [node for node in nodes if node.kind == FILE and dirname(node.name) == dirname(task.commit.files[0])]
    tied = Counter[Node]()
    for file in folder[:FILES_OF_A_FOLDER]:
        tied.update({tie.node: tie.strength for tie in graph.ties(file) if tie.node.kind != FILE})
    said = Vocabulary((), (), lambda text: ()).named_in(Memory("", task.prompt))
    declared = {
        "folder": [node for node, _ in tied.most_common(FEW)],
        "subject": [node for node in nodes if node.name in said][-FEW:],
    }
    return {
        name: (own, [tie.node for node in own for tie in graph.ties(node)[:FEW]])
        for name, own in declared.items()
        if own
    }


def is_hit(past: Past, task: replay.Task, targets: list[str], nodes: list[Node]) -> bool:
    scene = scene_for(task.prompt, targets, str(past.root), edited_lately=[])
    scene.anchors = [*dict.fromkeys(node.name for node in nodes if node.kind == FILE)]
    for route in scene.routes.values():
        route.entities = [Item(node.name, "MEMHOOKS.md") for node in nodes if node.kind != FILE]
    return any(memory.id in task.cited for memory in recall(scene).memories)


def main() -> None:
    args = clones_parser(__doc__, tasks=80).parse_args()
    for clone in args.clones:
        counts = defaultdict[str, Counter[str]](Counter)
        with past_of(clone) as past, mock.patch.dict("os.environ", past.env, clear=True):
            for task in tasks_of(clone, args.tasks):
                past.go_to(task.commit.parent)
                for name, (own, near) in with_graph(scene_at(str(past.root)), partial(routes_of, task)).items():
                    for given, targets in (("files", list(task.commit.files)), ("prompt alone", [])):
                        before, after = (is_hit(past, task, targets, nodes) for nodes in (own, own + near))
                        outcome = {"without": before, "with": after, "won": after > before, "lost": after < before}
                        counts[f"{name}, {given}"].update(tasks=1, **{key: int(hit) for key, hit in outcome.items()})
        print(json.dumps({"history": name_of(clone), **counts}), flush=True)


if __name__ == "__main__":
    main()
