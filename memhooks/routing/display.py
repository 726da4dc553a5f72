"""What `describe` and `overview` give, as text for a terminal."""

import json
import posixpath
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

from memhooks.hookfile import text_of
from memhooks.routing.merge import SCALARS, option_leaves

_REASONS = {
    "overridden": "replaced by a later cue with the same text",
    "inheritance_cut": "cut off by `inherits: false`",
    "role_mismatch": "for other roles",
    "excluded": "removed by a more local `exclude`",
}
_WITHHELD = "withheld: your config does not allow its sensitivity"
_ALIGNED_WIDTH = 72


def route_text(route: dict[str, Any]) -> str:
    origins = route["origins"]
    files = [*route["sources"], *(f"{source} ({_WITHHELD})" for source in route["withheld"])]
    nothing = "no hook file applies" + ("" if route["warnings"] else "; see `memhooks init`")
    head = [
        _root(route),
        f"Target: {route['target'] or '.'}",
        f"Chain:  {' > '.join(files) or nothing}",
        *([f"Roles:  {', '.join(route['active_roles'])}"] if route["active_roles"] else []),
    ]
    omitted = [(f"{cue['query']} ({_REASONS[cue['reason']]})", cue["source"]) for cue in route["omitted_queries"]]
    sections = [
        _section("Cues", _entries(route["recall_queries"])),
        _section("Cues left out", omitted),
        _section("Entities", _entries(route["entities"])),
        _section("Resources", _entries(route["resources"])),
        _section("Tags", origins["tags"].items()),
        _section("Exclude", origins["exclude"].items()),
        _section("Knowledge pages", origins["knowledge_pages"].items()),
        _section("Anchors", origins["anchors"].items()),
        _section("Settings", _settings(route)),
        *(f"Guidance in {body['source']}\n{textwrap.indent(body['value'], '  ')}" for body in route["guidance"]),
        _section("Warnings", ((warning, "") for warning in route["warnings"])),
    ]
    return "\n\n".join(filter(None, ["\n".join(head), *sections]))


def tree_text(tree: dict[str, Any]) -> str:
    folders = {posixpath.dirname(file["path"]) for file in tree["hook_files"]}
    files = [("  " * _depth(file["path"], folders) + file["path"], _contents(file)) for file in tree["hook_files"]]
    busy = [
        (f"{folder['path'] or '.'}/", f"{count(folder['commits'], 'commit')}; {_served(folder['nearest'])}")
        for folder in tree["busy_directories"]
    ]
    sections = [
        _root(tree),
        _section("Hook files", files) or "No hook files; see `memhooks init`.",
        _section(f"Busy directories with no hook file (of the last {count(tree['commits'], 'commit')})", busy),
        "`memhooks suggest DIRECTORY` drafts cues from its history." if busy else "",
        _section("Warnings", ((warning, "") for warning in tree["warnings"])),
    ]
    return "\n\n".join(filter(None, sections))


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _root(data: dict[str, Any]) -> str:
    return f"Root:   {data['root']} ({data['root_reason']})"


def _section(title: str, rows: Iterable[tuple[str, str]]) -> str:
    """Two columns under a title; nothing if there are no rows."""
    cells = [(left.replace("\n", " "), right) for left, right in rows]
    width = max((len(left) for left, _ in cells if len(left) <= _ALIGNED_WIDTH), default=0)
    return "\n".join([title, *(f"  {left:{width}}  {right}".rstrip() for left, right in cells)]) if cells else ""


def _entries(entries: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    for entry in entries:
        value = entry["value"]
        own = {} if isinstance(value, str) else {**value, **value.get("when", {})}
        details = "; ".join(f"{key}: {_plain(own[key])}" for key in own if key not in ("query", "name", "when"))
        yield text_of(value) + (f" ({details})" if details else ""), entry["source"]


def _plain(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(text_of, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _settings(route: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, name in SCALARS.items():
        if route[name]:
            yield f"{key}: {route[name]}", route["origins"][name]
    for name, value in option_leaves(route["backends"]).items():
        yield f"{name}: {json.dumps(value, ensure_ascii=False)}", route["origins"][name]


def _depth(source: str, folders: set[str]) -> int:
    parts = source.split("/")
    return sum("/".join(parts[:length]) in folders for length in range(len(parts) - 1))


def _contents(file: dict[str, Any]) -> str:
    cut = ["inherits: false" + (f" cuts off {', '.join(file['cuts_off'])}" if file["cuts_off"] else "")]
    if file["status"] != "ok":
        facts = [_WITHHELD if file["status"] == "withheld" else "broken, so skipped"]
    else:
        facts = [
            count(file["cues"], "cue") + (f" + {file['inherited_cues']} inherited" if file["inherited_cues"] else ""),
            count(file["anchors"], "anchor") if file["anchors"] else "",
            "guidance" if file["has_guidance"] else "",
            f"sensitivity: {file['sensitivity']}" if file["sensitivity"] else "",
        ]
    return "; ".join(filter(None, facts + ([] if file["inherits"] else cut)))


def _served(nearest: str | None) -> str:
    return f"routed by {nearest}" if nearest else "no hook file above it"
