"""Any other system: an HTTP endpoint or an MCP tool, described by a request template and a reply mapping."""

from __future__ import annotations

import json
import re
import zlib

from memhooks_adapters import replies, wording
from memhooks_adapters.adapter import Adapter, narrow_then_wide
from memhooks_adapters.base import BackendError, Memory, Request
from memhooks_adapters.replies import at
from memhooks_adapters.web import Calls, Server, segment, unless_missing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_USUAL_LISTS = ("results", "memories", "items", "hits", "data", "result")
_USUAL_FIELDS = {"text": ("text", "content", "memory", "body"), "date": ("date", "created_at", "timestamp")}


class Generic(Adapter):
    FLOOR = 0.0  # nothing is known about its scores

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__(config)
        self._tools = None
        if "tool" in config:
            from memhooks_adapters.mcp_tools import Tools

            self._tools = Tools(config.get("command"), _filled(config.get("env", {}), {"key": self.key}))
        elif "command" in config:
            raise BackendError("`command` starts an MCP server, so its table needs `tool` too")

    def has_memories(self, request: Request) -> bool:
        """All that can be known is that a search works."""
        self._ask(self._calls(request), self.config, request, "memory", filtered=False)
        return True

    def close(self) -> None:
        if self._tools:
            self._tools.close()
        super().close()

    def _server(self) -> Server:
        if "command" in self.config:  # never called: it lends its deadline and its masking to the session
            return Server("http://the-mcp-server", self.key)
        return super()._server()

    def _headers(self) -> dict[str, str]:
        if "headers" in self.config:
            return {name: str(value) for name, value in _filled(self.config["headers"], {"key": self.key}).items()}
        return {} if self._uses("key") or "command" in self.config else super()._headers()

    def _ranked(self, calls: Calls, request: Request) -> list[Memory]:
        has_filter = bool(request.tags) and self._uses("tags")
        hints = [*(() if self._uses("entities") else request.entities), *(() if has_filter else request.tags)]
        return narrow_then_wide(
            request.replace(entities=hints),
            lambda query, filtered: self._ask(calls, self.config, request, query, filtered=filtered),
            has_filter=has_filter or (bool(request.entities) and self._uses("entities")),
        )

    def _newest(self, calls: Calls, request: Request) -> list[Memory]:
        found = self._ask(calls, self.config, request, "", filtered=False) if self._uses("since") else []
        return sorted(found, key=lambda memory: memory.date or "", reverse=True)

    def _get(self, calls: Calls, id: str, request: Request) -> Memory | None:
        """Through the `get` table if there is one, and otherwise by searching for the id."""
        table = {name: self.config[name] for name in ("url", "tool") if name in self.config}
        table = table | {"request": {}} | self.config["get"] if "get" in self.config else dict(self.config)
        found = unless_missing(lambda: self._ask(calls, table, request, id, filtered=False))
        return next((memory for memory in found or () if memory.id == id), None)

    def _ask(
        self, calls: Calls, table: Mapping[str, Any], request: Request, query: str, *, filtered: bool
    ) -> list[Memory]:
        values = {
            "query": query,
            "id": query,
            "prompt": request.prompt,
            "bank": request.bank,
            "limit": request.limit,
            "paths": [*request.paths],
            "tags": [*request.tags] if filtered else [],
            "entities": [*request.entities] if filtered else [],
            "exclude": wording.tag_like(request.exclude),
            "since": replies.moment(request.since),
            "until": replies.moment(request.until),
            "key": self.key,
        }
        has_address_query = "{query}" in table.get("url", "")
        arguments = _filled(table.get("request", {} if has_address_query else {"query": "{query}"}), values)
        if self._tools:
            reply = self._tools.call(calls, table["tool"], arguments)
        else:
            url = _PLACEHOLDER.sub(lambda match: _in_url(_value(match[1], values)), table["url"])
            if (method := table.get("method", "POST" if arguments else "GET").upper()) == "GET":
                reply = calls.json(method, url, params=arguments)
            else:
                reply = calls.json(method, url, arguments)
        return [] if calls.transcript is not None else _memories(reply, table.get("reply", {}))

    def _uses(self, placeholder: str) -> bool:
        return f"{{{placeholder}}}" in json.dumps([self.config.get("url"), self.config.get("request")], default=str)


def _filled(template: Any, values: Mapping[str, Any]) -> Any:
    """A string that is one placeholder takes that value's own type, and a key whose value is empty is left out."""
    if isinstance(template, dict):
        filled = {name: _filled(value, values) for name, value in template.items()}
        return {name: value for name, value in filled.items() if value == template[name] or value not in (None, [], {})}
    if isinstance(template, list):
        return [_filled(value, values) for value in template]
    if not isinstance(template, str):
        return template
    if whole := _PLACEHOLDER.fullmatch(template):
        return _value(whole[1], values)
    return _PLACEHOLDER.sub(lambda match: _as_text(_value(match[1], values)), template)


def _value(name: str, values: Mapping[str, Any]) -> Any:
    if name not in values:
        raise BackendError(f"its template has an unknown placeholder {{{name}}}; known here: {', '.join(values)}")
    return values[name]


def _as_text(value: Any) -> str:
    return ",".join(value) if isinstance(value, list) else replies.text(value)


def _in_url(value: Any) -> str:
    return segment(text) if (text := _as_text(value)) else ""


def _memories(reply: Any, mapping: Mapping[str, str]) -> list[Memory]:
    if "items" in mapping:
        found = replies.items(reply, mapping["items"])
    elif isinstance(reply, dict):
        lists = [reply[name] for name in _USUAL_LISTS if isinstance(reply.get(name), list)]
        found = replies.items(lists[0]) if lists else [reply]
    else:
        found = replies.items(reply)
    memories = [_memory({"text": item} if isinstance(item, str) else item, mapping) for item in found]
    if memories and not any(memory.text for memory in memories):
        raise BackendError("the reply has an unexpected shape: no text was found; see `reply.items` and `reply.text`")
    return memories


def _memory(item: Any, mapping: Mapping[str, str]) -> Memory:
    def field(name: str) -> Any:
        paths = [mapping[name]] if name in mapping else _USUAL_FIELDS.get(name, [name])
        return next((value for path in paths if (value := at(item, path)) is not None), None)

    text = "\n".join(replies.texts(field("text")))
    return Memory(
        replies.text(field("id")) or f"{zlib.crc32(text.encode(errors='replace')):08x}",
        text,
        source=replies.text(field("source")),
        date=replies.day(field("date")),
        score=replies.number(field("score")),
        title=replies.text(field("title")),
        type=replies.text(field("type")),
        tags=replies.texts(field("tags")),
        paths=replies.texts(field("paths")),
    )
