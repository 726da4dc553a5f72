"""What the viewer's page asks for, as plain data. Each takes the root and the query's parameters."""

import os
import posixpath
from collections.abc import Callable, Mapping
from dataclasses import asdict, fields
from typing import Any

from memhooks.core import git, state
from memhooks.core.config import LOCAL, load_settings
from memhooks.core.errors import MemHooksError, UsageError
from memhooks.core.questions import SUMMARY_TYPES
from memhooks.core.quoting import BYTES_PER_TOKEN, size
from memhooks.core.repo import Repo, find_repo
from memhooks.hook import hooklog
from memhooks.local.records.folders import JOURNAL
from memhooks.local.records.reader import IMPORTANCE, TYPES
from memhooks.queries import listing, lookup, muting, names, outputs, packs
from memhooks.queries.graph import graph as entity_graph
from memhooks.queries.results import LOCAL_SOURCES, Filters, page_of, results
from memhooks.queries.scenes import nearest_path, scene_at, scene_for, target_of
from memhooks.queries.stats import by_day, last_week, tokens_in
from memhooks.queries.why import story_of
from memhooks.recall.mutes import Mutes
from memhooks.recall.render import MAX_BYTES
from memhooks.recall.scene import Scene
from memhooks.routing.explain import describe, overview
from memhooks.routing.tree import hook_files
from memhooks.serve import cards
from memhooks.store.memories import paths_within
from memhooks_adapters.base import Memory

Parameters = Mapping[str, str]
View = Callable[[str, Parameters], dict[str, Any]]

_RESULTS = 50
_HOOKS = 100
_USES = 25
_NEIGHBOURS = 4
_ENTITIES = 20
_LARGEST_NUMBER = 100_000


def project(root: str, parameters: Parameters) -> dict[str, Any]:
    repo = find_repo(root)
    settings = load_settings(repo)
    facts = {
        "name": os.path.basename(root),
        "backends": settings.backends,
        "types": ["commit", "review", *TYPES, JOURNAL, *SUMMARY_TYPES],
        "sources": [*LOCAL_SOURCES, *(name for name in settings.backends if name != LOCAL)],
        "importances": [*IMPORTANCE],
    }
    return overview(repo, settings) | facts


def changes(root: str, parameters: Parameters) -> dict[str, Any]:
    """A word for each thing that the page keeps live, which changes when that thing does."""
    repo = find_repo(root)
    facts = {
        "tree": [repo.head(), *((name, state.stamp(repo.absolute(name))) for name in hook_files(repo))],
        "hooks": [*map(state.stamp, hooklog.paths(repo))],
        "mutes": Mutes(repo).entries,
    }
    return {name: state.digest(ascii(fact)) for name, fact in facts.items()}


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
        "cited": [*cards.by_name(scene, names.cited_in(pack.text)).values()],
        "tokens": tokens_in(size(pack.text)),
        "budget": MAX_BYTES // BYTES_PER_TOKEN,
        "missing": _missing(find_repo(root), path),
    }


def search(root: str, parameters: Parameters) -> dict[str, Any]:
    filters = Filters(**{field.name: parameters.get(field.name, "").strip() for field in fields(Filters)})
    found = results(root, filters, _number(parameters, "page", 1), _RESULTS)
    scene = scene_at(root)
    answer = cards.listed(scene, found.page)
    for card in answer["memories"]:
        card["importance"] = found.importances.get(card["source"], "") if card["backend"] == LOCAL else ""
    paging = {"page": found.number, "size": _RESULTS, "total": found.total, "has_more": found.has_more}
    return answer | paging | {"missing": _missing(scene.repo, filters.path)}


def memory(root: str, parameters: Parameters) -> dict[str, Any]:
    scene = scene_at(root)
    ref = names.as_typed(scene, parameters.get("ref", ""))
    centre, around = _with_timeline(scene, ref, parameters.get("query", ""))
    facts = cards.marks(centre, Mutes(scene.repo)) | {"paths": cards.all_paths(scene, centre)}
    return {"memory": centre.fields() | facts, "timeline": cards.listed(scene, around)}


def why(root: str, parameters: Parameters) -> dict[str, Any]:
    if not (places := _given(parameters, "path")):
        return {}
    paths_within(repo := find_repo(root), places, root)
    story, mutes = story_of(places[0], root), Mutes(repo)
    answer = story.as_json()
    for card, entry in zip(answer["memories"], story.entries, strict=True):
        card |= cards.marks(entry.memory, mutes)
    return answer


def graph(root: str, parameters: Parameters) -> dict[str, Any]:
    return entity_graph(scene_at(root), parameters.get("entity", "").strip(), _number(parameters, "limit", _ENTITIES))


def hooks(root: str, parameters: Parameters) -> dict[str, Any]:
    scene = scene_at(root)
    logged, paging = _page(hooklog.recent(scene.repo, with_prompts=True), parameters, _HOOKS)
    cited, mutes = [names.cited_in(hook.get("text", "")) for hook in logged], Mutes(scene.repo)
    muted = [mute["ref"] for mute in reversed(mutes.entries)]
    known = cards.by_name(scene, [*muted, *(name for some in cited for name in some)])
    return paging | {
        "hooks": [hook | {"cited": [known[name] for name in some]} for hook, some in zip(logged, cited, strict=True)],
        "mutes": [known[ref] | {"ref": ref, "muted": True} for ref in muted],
        "warnings": mutes.faults,
        "capture": scene.settings.capture,
    }


def stats(root: str, parameters: Parameters) -> dict[str, Any]:
    scene = scene_at(root)
    week = asdict(last_week(scene.repo))
    uses, paging = _page(week["memories"], parameters, _USES)
    known = cards.by_name(scene, (use["ref"] for use in uses))
    shown = [known[use["ref"]] | use for use in uses]
    return week | paging | {"memories": shown, "by_day": [*map(asdict, by_day(scene.repo))]}


def mute(root: str, parameters: Parameters) -> dict[str, Any]:
    return {"ref": muting.mute(scene_at(root), _ref(parameters))[0].ref, "muted": True}


def unmute(root: str, parameters: Parameters) -> dict[str, Any]:
    return {"ref": muting.unmute(scene_at(root), _ref(parameters)), "muted": False}


def _with_timeline(scene: Scene, ref: str, query: str) -> tuple[Memory, packs.Pack]:
    try:
        return lookup.timeline(scene, names.identify(scene, ref)[0].ref if "%" in ref else ref, _NEIGHBOURS)
    except MemHooksError:
        if not (alone := outputs.named(ref) or _found_again(scene, ref, query)):
            raise
        return alone, packs.Pack("empty", [], [])


def _found_again(scene: Scene, ref: str, query: str) -> Memory | None:
    """Some servers have no look-up by id, but the search that listed a memory gives its text too."""
    if (server := ref.partition(":")[0]) not in scene.settings.servers:
        return None
    found = lookup.matches(scene, query, lookup.MOST_FROM_A_SERVER, only=server).ranked
    return next((one.memory for one in found if listing.ref_of(one.memory) == ref), None)


def _missing(repo: Repo, place: str) -> dict[str, str] | None:
    """For a path that is not in the work tree. That is no error: it may be deleted, or yet to be written."""
    target = target_of(place, repo.root)
    if os.path.lexists(target.path) or not (path := repo.relative(target.path)):
        return None
    files = git.text(repo, "ls-files", "-z").split("\0") if repo.git_dir else []
    guess = nearest_path(path, [*files, *sorted({*map(posixpath.dirname, files)})])
    lines = f":{place.rpartition(':')[2]}" * bool(target.spans)
    return {"path": path, "guess": guess + lines if guess not in ("", path) else ""}


def _page(items: list[Any], parameters: Parameters, size: int) -> tuple[list[Any], dict[str, int]]:
    number, shown = page_of(items, _number(parameters, "page", 1), size)
    return shown, {"page": number, "size": size, "total": len(items)}


def _number(parameters: Parameters, name: str, default: int) -> int:
    text = parameters.get(name, "").strip() or str(default)
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= _LARGEST_NUMBER):
        raise UsageError(f"the {name} must be a number from 1 to {_LARGEST_NUMBER:,}")
    return int(text)


def _ref(parameters: Parameters) -> str:
    if not (given := _given(parameters, "ref")):
        raise UsageError("name a memory with `ref`")
    return given[0]


def _given(parameters: Parameters, name: str) -> list[str]:
    value = parameters.get(name, "").strip()
    return [value] if value else []


ALL: list[View] = [project, changes, preview, search, memory, why, graph, hooks, stats]
ACTIONS: list[View] = [mute, unmute]
