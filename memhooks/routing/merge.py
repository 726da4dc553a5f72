"""Folding a chain of hook files into one Route, from the root down."""

from __future__ import annotations

from memhooks.core.redact import printable
from memhooks.core.words import unique
from memhooks.hookfile import text_of
from memhooks.routing.exclude import Phrases
from memhooks.routing.route import Cue, Item

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence
    from typing import Any

    from memhooks.routing.route import Route

# Each key of a hook file, and the attribute of Route that holds it.
SCALARS = {"bank": "bank", "scope": "scope", "sensitivity": "sensitivity", "anchors": "anchor_mode"}
_HINDSIGHT_LISTS = ("memory_types", "connection_types", "mental_models")


class _Layer:
    """One file of the chain. A file that is broken or withheld is not `in_force`, and can only restrict."""

    def __init__(self, source: str, summary: dict[str, Any], in_force: bool) -> None:
        self.source = source
        self.summary = summary
        self.fields: dict[str, Any] = summary["fields"]
        self.in_force = in_force
        self.exclude: list[str] = self.fields.get("exclude", [])
        self.excluded_below = Phrases(())  # what the more local files exclude


def merge(
    route: Route,
    files: Sequence[tuple[str, dict[str, Any]]],
    roles: Sequence[str] = (),
    sensitivities: Collection[str] | None = None,
) -> None:
    """Fill an empty route from each file's name and `chain.summary`, root first."""
    route.has_hook_file = bool(files)
    layers = _admit(route, files, sensitivities)
    for depth, layer in enumerate(layers):
        layer.excluded_below = Phrases(entry for below in layers[depth + 1 :] for entry in below.exclude)
    route.exclude = _distinct(Item(entry, layer.source) for layer in layers for entry in layer.exclude)
    in_force = [layer for layer in layers if layer.in_force]
    for layer in in_force:
        _add_settings(route, layer)
    route.sources = [layer.source for layer in in_force]
    route.entities = _gather(in_force, "entities", can_be_excluded=True)
    route.tags = _gather(in_force, "tags", can_be_excluded=True)
    route.resources = _gather(in_force, "resources")
    route.knowledge_pages = _gather(in_force, "knowledge_pages")
    route.anchors = _distinct(Item(path, layer.source) for layer in in_force for path in layer.summary["anchors"])
    route.guidance = [Item(text, layer.source) for layer in in_force if (text := layer.summary["guidance"])]
    _add_cues(route, layers, roles)


def option_leaves(options: dict[str, Any], prefix: str = "backends") -> dict[str, Any]:
    """Each backend option under its dotted name, such as `backends.mem0.filters.app`."""
    leaves: dict[str, Any] = {}
    for key, value in options.items():
        name = f"{prefix}.{key}"
        leaves |= option_leaves(value, name) if isinstance(value, dict) and value else {name: value}
    return leaves


def _admit(
    route: Route, files: Sequence[tuple[str, dict[str, Any]]], sensitivities: Collection[str] | None
) -> list[_Layer]:
    """The files from the last `inherits: false` down, each held against the label that it sets or inherits."""
    allowed = None if sensitivities is None else {label.casefold() for label in sensitivities}
    layers: list[_Layer] = []
    label = None
    for source, summary in files:
        fields = summary["fields"]
        if fields.get("inherits") is False:
            for layer in layers:
                entries = layer.fields.get("recall_queries", []) if layer.in_force else []
                route.omitted += [(Cue(text_of(entry), layer.source, entry), "inheritance_cut") for entry in entries]
            layers, label = [], None
        label = fields.get("sensitivity", label)
        if allowed is None or label is None or label.casefold() in allowed:
            route.warnings += [f"{printable(source)}:{warning}" for warning in summary["warnings"]]
        else:
            route.withheld.append(source)
        layers.append(_Layer(source, summary, not summary["is_broken"] and source not in route.withheld))
    return layers


def _add_settings(route: Route, layer: _Layer) -> None:
    for key, attribute in SCALARS.items():
        if layer.fields.get(key):
            setattr(route, attribute, layer.fields[key])
            route.origins[attribute] = layer.source
    inherited = route.backends.get("hindsight", {})
    options = _options(layer.fields, appended_to=inherited)
    route.backends = _overlay(route.backends, options)
    changed = option_leaves(options)
    earlier = {name: route.origins.pop(name) for name in list(route.origins) if name.startswith("backends.")}
    for name in option_leaves(route.backends):
        route.origins[name] = layer.source if name in changed else earlier.get(name, layer.source)


def _add_cues(route: Route, layers: list[_Layer], roles: Sequence[str]) -> None:
    chosen: dict[str, Cue] = {}
    shared = Cue(
        "",
        "",
        entities=unique(item.text for item in route.entities),
        resources=unique(item.text for item in route.resources),
        tags=[item.text for item in route.tags],
        exclude=[item.text for item in route.exclude],
        backends=route.backends,
    )
    for depth, layer in enumerate(layers):
        binding = {entry for here_or_below in layers[depth:] for entry in here_or_below.exclude}
        waivable = Phrases(entry for entry in shared.exclude if entry not in binding)
        for entry in layer.fields.get("recall_queries", []) if layer.in_force else []:
            cue = _cue(entry, layer, shared, waivable)
            if layer.excluded_below.found_in(cue.text, *_own(entry, "tags")):
                route.omitted.append((cue, "excluded"))
                continue
            key = identity(cue.text)
            if key in chosen:
                route.omitted.append((chosen[key], "overridden"))
            chosen[key] = cue
    for cue in chosen.values():
        if roles and cue.roles and not set(roles).intersection(cue.roles):
            route.omitted.append((cue, "role_mismatch"))
        else:
            route.cues.append(cue)


def _cue(entry: str | dict[str, Any], layer: _Layer, shared: Cue, waivable: Phrases) -> Cue:
    """A cue with the route's lists and options, which are `shared`, merged into its own."""
    own = entry if isinstance(entry, dict) else {}
    entities, tags = (
        [name for name in _own(entry, key) if not layer.excluded_below.found_in(name)] for key in ("entities", "tags")
    )
    waived = waivable.found_in(text_of(entry), *entities, *tags)
    return Cue(
        text_of(entry),
        layer.source,
        entry,
        priority=own.get("priority"),
        roles=own.get("when", {}).get("roles", ()),
        entities=_extended(shared.entities, entities),
        resources=_extended(shared.resources, _own(entry, "resources")),
        tags=_extended(shared.tags, tags),
        exclude=[phrase for phrase in shared.exclude if phrase not in waived] if waived else shared.exclude,
        backends=_overlay(shared.backends, _options(own, appended_to={})),
    )


def _extended(shared: tuple[str, ...], own: list[str]) -> tuple[str, ...]:
    return shared + tuple(name for name in unique(own) if name not in shared)


def _own(entry: str | dict[str, Any], key: str) -> list[str]:
    return [] if isinstance(entry, str) else [text_of(item) for item in entry.get(key, [])]


def _gather(layers: list[_Layer], key: str, can_be_excluded: bool = False) -> list[Item]:
    return _distinct(
        Item(text_of(entry), layer.source, entry)
        for layer in layers
        for entry in layer.fields.get(key, [])
        if not (can_be_excluded and layer.excluded_below.found_in(text_of(entry)))
    )


def _distinct(items: Iterable[Item]) -> list[Item]:
    first: dict[frozenset[tuple[str, Any]], Item] = {}
    for item in items:
        mapping = item.value if isinstance(item.value, dict) else {}
        first.setdefault(frozenset((mapping | {"name": identity(item.text)}).items()), item)
    return list(first.values())


def identity(text: str) -> str:
    """Equal for texts that differ only in their spacing, or in how a keyboard composed their accents."""
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFC", text)
    return " ".join(text.split())


def _options(fields: dict[str, Any], appended_to: dict[str, Any]) -> dict[str, Any]:
    """A file's or cue's `backends`, with the three lists that only Hindsight knows moved under its name."""
    lists = {}
    for key in filter(fields.get, _HINDSIGHT_LISTS):
        inherited = appended_to.get(key)
        lists[key] = unique([*map(str, inherited if isinstance(inherited, list) else []), *fields[key]])
    options: dict[str, Any] = fields.get("backends", {})
    return options | {"hindsight": lists | (options.get("hindsight") or {})} if lists else options


def _overlay(backends: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    """A backend set to null loses its options."""
    if not options:
        return backends
    return {name: table for name, table in deep_merge(backends, options).items() if table is not None}


def deep_merge(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Mappings merge at every level, and any other value in `over` replaces."""
    merged = dict(base)
    for key, value in over.items():
        both_are_mappings = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = deep_merge(base[key], value) if both_are_mappings else value
    return merged
