"""What the viewer's page asks for, as plain data. Each takes the root and the query's parameters."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from memhooks.core.config import load_settings
from memhooks.core.quoting import BYTES_PER_TOKEN, size
from memhooks.core.repo import find_repo
from memhooks.hook import hooklog
from memhooks.local.records.folders import JOURNAL
from memhooks.local.records.reader import TYPES
from memhooks.queries import listing, lookup, packs
from memhooks.queries.scenes import scene_at, scene_for
from memhooks.queries.why import story_of
from memhooks.recall.render import MAX_BYTES
from memhooks.routing.explain import describe, overview
from memhooks.store.memories import paths_within

Parameters = Mapping[str, str]
View = Callable[[str, Parameters], dict[str, Any]]

_RESULTS = 50
_HOOKS = 100
_NEIGHBOURS = 4


def project(root: str, parameters: Parameters) -> dict[str, Any]:
    repo = find_repo(root)
    settings = load_settings(repo)
    facts = {
        "name": os.path.basename(root),
        "backends": settings.backends,
        "types": ["commit", "review", *TYPES, JOURNAL],
    }
    return overview(repo, settings) | facts


def preview(root: str, parameters: Parameters) -> dict[str, Any]:
    path, prompt, roles = (
        parameters.get("path", "").strip() or ".",
        parameters.get("prompt", ""),
        _given(parameters, "role"),
    )
    paths_within(find_repo(root), [path], root)
    scene = scene_for(prompt, [] if path == "." else [path], root, roles)
    for table in scene.settings.servers.values():
        table["synthesis"] = False  # the preview follows the keys, and must not run a server's model each time
    pack = packs.recall(scene)
    target = "" if path == "." else next(iter(scene.paths))
    return {
        "route": describe(scene.repo, scene.settings, target, scene.roles),
        "pack": pack.as_json(),
        "tokens": -(-size(pack.text) // BYTES_PER_TOKEN),
        "budget": MAX_BYTES // BYTES_PER_TOKEN,
    }


def search(root: str, parameters: Parameters) -> dict[str, Any]:
    scene = scene_at(root, _given(parameters, "path"))
    filters = {name: parameters.get(name, "") for name in ("type", "since", "until")}
    return _in_brief(lookup.search(scene, parameters.get("query", ""), limit=_RESULTS, **filters))


def memory(root: str, parameters: Parameters) -> dict[str, Any]:
    centre, around = lookup.timeline(scene_at(root), parameters.get("ref", ""), _NEIGHBOURS)
    return {"memory": centre.fields() | {"ref": listing.ref_of(centre)}, "timeline": _in_brief(around)}


def why(root: str, parameters: Parameters) -> dict[str, Any]:
    places = _given(parameters, "path")
    paths_within(find_repo(root), places, root)
    return story_of(places[0], root).as_json() if places else {}


def hooks(root: str, parameters: Parameters) -> dict[str, Any]:
    return {"hooks": hooklog.recent(find_repo(root), _HOOKS)}


def _in_brief(found: packs.Pack) -> dict[str, Any]:
    return listing.as_json(found, "summary")


def _given(parameters: Parameters, name: str) -> list[str]:
    value = parameters.get(name, "").strip()
    return [value] if value else []


ALL: list[View] = [project, preview, search, memory, why, hooks]
