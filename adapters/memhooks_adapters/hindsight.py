"""Hindsight: recall, knowledge pages and reflect on one bank."""

from __future__ import annotations

from memhooks_adapters import wording
from memhooks_adapters.adapter import Adapter, narrow_then_wide, synthesised
from memhooks_adapters.base import BackendError, Memory, Request
from memhooks_adapters.replies import at, day, moment, number, records, text, texts
from memhooks_adapters.web import Calls, segment, unless_missing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any, ClassVar

    from memhooks_adapters.replies import Record

_TYPES = ("world", "experience", "observation")
_TOKENS_PER_MEMORY = 256
_MODELS_PER_PAGE = 1000  # the most that it gives
_MOST_MODELS = 50_000


class Hindsight(Adapter):
    OPTIONS: ClassVar[Mapping[str, type | tuple[str, ...]]] = {
        "budget": ("low", "mid", "high"),
        "max_tokens": int,
        "memory_types": list,
        "mental_models": list,  # each is asked for as a page
        "prefer_observations": bool,
        "tags_match": ("any", "all", "any_strict", "all_strict"),
        "types": list,
    }

    def _ranked(self, calls: Calls, request: Request) -> list[Memory]:
        options = request.options
        types = [name for name in options.get("types", options.get("memory_types", ())) if name in _TYPES]

        def recall(query: str, filtered: bool) -> list[Memory]:
            body = {
                "query": query,
                "budget": options.get("budget", "low" if request.unasked else "mid"),
                "max_tokens": min(options.get("max_tokens", max(request.limit * _TOKENS_PER_MEMORY, 2048)), 16_384),
                "types": types or None,
                "prefer_observations": options.get("prefer_observations"),
                "min_scores": {"semantic": self.floor},
                "include": {"entities": None},
                **_tag_filter(request, filtered),
            }
            results = records(calls.post(f"{_bank(request)}/memories/recall", body), "results")
            return [_memory(result) for result in results if _is_relevant(result, request)]

        found = narrow_then_wide(request, recall, has_filter=bool(request.tags))
        if not request.synthesis:
            return found
        # Reflect would create an unknown bank; the recall above has failed on one by now.
        body = {"query": request.query, "budget": options.get("budget", "low"), **_tag_filter(request, False)}
        return synthesised(text(at(calls.post(f"{_bank(request)}/reflect", body), "text")), "reflect") + found

    def _newest(self, calls: Calls, request: Request) -> list[Memory]:
        dates = {"time_field": "mentioned_at", "start_date": moment(request.since), "end_date": moment(request.until)}
        reply = calls.get(f"{_bank(request)}/memories/list", limit=request.limit, **dates)
        return [_memory(item) for item in records(reply, "items")]

    def _get(self, calls: Calls, id: str, request: Request) -> Memory | None:
        record = unless_missing(lambda: calls.get(f"{_bank(request)}/memories/{segment(id)}"))
        if isinstance(record, dict):
            return _memory(record)
        return unless_missing(lambda: _read_page(calls, id, request))

    def _page(self, calls: Calls, request: Request) -> list[Memory]:
        name = request.query.casefold().strip("/")
        for path, node in _pages(records(calls.get(f"{_bank(request)}/knowledge-base/tree"), "roots")):
            if name == text(node.get("id")) or f"/{path}".casefold().endswith(f"/{name}"):
                page = _read_page(calls, text(node.get("id")), request)
                page.status = "stale: newer memories exist" if node.get("is_stale") else ""
                return [page]
        models = f"{_bank(request)}/mental-models"
        for offset in range(0, _MOST_MODELS, _MODELS_PER_PAGE):
            listed = records(calls.get(models, limit=_MODELS_PER_PAGE, offset=offset), "items")
            for model in listed:
                if name in (text(model.get("name")).casefold(), model.get("id")):
                    whole = calls.get(f"{models}/{segment(text(model.get('id')))}", detail="content")
                    return [_as_page(whole, "content", "last_refreshed_at")]
            if len(listed) < _MODELS_PER_PAGE:
                break
        return []


def _bank(request: Request) -> str:
    if not request.bank or "/" in request.bank:
        raise BackendError(f"a Hindsight bank needs a name without `/`, not `{request.bank or ''}`")
    return f"/v1/default/banks/{segment(request.bank)}"


def _tag_filter(request: Request, with_wanted: bool) -> dict[str, Any]:
    """`tags` and `tag_groups` cannot be sent together, and `match: any` under `not` would drop untagged memories."""
    match = request.options.get("tags_match", "any")
    if not (unwanted := wording.tag_like(request.exclude)):
        return {"tags": request.tags, "tags_match": match} if with_wanted else {}
    wanted = [{"tags": request.tags, "match": match}] if with_wanted else []
    return {"tag_groups": [*wanted, {"not": {"tags": unwanted}}]}


def _is_relevant(result: Record, request: Request) -> bool:
    """The floor binds only the semantic arm. A hit of the keyword or graph arm may share one word, or none."""
    by_other_arm = isinstance(result.get("scores"), dict) and at(result, "scores.semantic") is None
    return not by_other_arm or wording.is_on_subject(request, text(result.get("text")))


def _memory(record: Record) -> Memory:
    kind, _, sha = text(record.get("document_id")).partition(":")  # its coding plug-in stores commits so
    return Memory(
        text(record.get("id")),
        text(record.get("text")),
        source=f"commit {sha[:8]}" if kind == "git" and sha else text(record.get("context")),
        date=day(record.get("mentioned_at") or record.get("occurred_start")),  # as the listing does
        score=number(at(record, "scores.semantic")),  # `final` follows the rank, and can exceed 1
        type=text(record.get("type") or record.get("fact_type")),
        tags=texts(record.get("tags")),
        status="invalidated" if record.get("invalidated_at") else "",
    )


def _read_page(calls: Calls, id: str, request: Request) -> Memory:
    page = calls.get(f"{_bank(request)}/knowledge-base/pages/{segment(id)}")
    return _as_page(page, "body", "timestamp")  # `markdown` holds a placeholder where the page is empty


def _as_page(record: Any, content: str, date: str) -> Memory:
    name = text(at(record, "name"))
    fields: dict[str, Any] = {"date": day(at(record, date)), "tags": texts(at(record, "tags"))}
    return Memory(text(at(record, "id")), text(at(record, content)), source=name, title=name, type="page", **fields)


def _pages(nodes: list[Record], folder: str = "") -> Iterator[tuple[str, Record]]:
    for node in nodes:
        path = folder + text(node.get("name"))
        if node.get("kind") == "page":
            yield path, node
        yield from _pages(records(node.get("children") or []), f"{path}/")
