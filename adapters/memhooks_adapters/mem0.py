"""mem0: the hosted Platform and the self-hosted server. A bank is one of mem0's scope ids."""

from __future__ import annotations

from memhooks_adapters import wording
from memhooks_adapters.adapter import Adapter, narrow_then_wide
from memhooks_adapters.base import BackendError, Memory, Request
from memhooks_adapters.replies import at, day, moment, number, records, text, texts
from memhooks_adapters.web import Calls, StatusError, segment, unless_missing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any, ClassVar, TypeVar

    from memhooks_adapters.replies import Record

    T = TypeVar("T")

_SCOPES = ("user_id", "agent_id", "app_id", "run_id")
_MOST_THE_SERVER_LISTS = 1000


class Mem0(Adapter):
    OPTIONS: ClassVar[Mapping[str, type | tuple[str, ...]]] = {
        "categories": list,
        "filters": dict,
        "rerank": bool,
        "sources": list,
        "threshold": float,
    }

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__(config)
        looks_hosted = self.server.name.endswith(".mem0.ai") or self.key.startswith("m0-")
        self._is_platform: bool = config.get("api", "platform" if looks_hosted else "server") == "platform"

    def _ranked(self, calls: Calls, request: Request) -> list[Memory]:
        return self._on_either(calls, lambda platform: self._search_on(platform, calls, request))

    def _newest(self, calls: Calls, request: Request) -> list[Memory]:
        found = self._on_either(calls, lambda platform: self._list_on(platform, calls, request))
        found.sort(key=lambda record: text(record.get("created_at")), reverse=True)
        first, last = day(request.since) or "", day(request.until) or "9"
        return [memory for memory in map(_memory, found) if first <= (memory.date or "") <= last][: request.limit]

    def _get(self, calls: Calls, id: str, request: Request) -> Memory | None:
        def read(platform: bool) -> Memory | None:
            record = calls.get(f"/v1/memories/{segment(id)}/" if platform else f"/memories/{segment(id)}")
            # The route ignores scopes, so an id could name a memory of any bank.
            scopes = self._scopes(platform, request)
            in_bank = any(all(at(record, name) == value for name, value in scope.items()) for scope in scopes)
            return _memory(record) if in_bank else None

        # On pgvector, an id that is no UUID fails as a bad gateway.
        return unless_missing(lambda: self._on_either(calls, read), (400, 404, 422) if "-" in id else (400, 404, 502))

    def _on_either(self, calls: Calls, ask: Callable[[bool], T]) -> T:
        """Ask through the API that the address suggests. If its route or its header is unknown, try the other."""

        def through(platform: bool) -> T:
            header = {"Authorization": f"Token {self.key}"} if platform else {"X-API-Key": self.key}
            calls.headers = header if self.key else {}
            return ask(platform)

        first = self._is_platform
        try:
            return through(first)
        except StatusError as error:
            if error.status not in (401, 404) or "api" in self.config:
                raise
            try:
                result = through(not first)
            except StatusError:
                raise error from None
        self._is_platform = not first
        return result

    def _search_on(self, platform: bool, calls: Calls, request: Request) -> list[Memory]:
        options = request.options
        tags, sources = [*options.get("categories", ()), *request.tags], options.get("sources")
        hints = (_platform_hints if platform else _server_hints)(tags, sources or texts(self.config.get("sources")))
        # Only the narrow search excludes by tag: a negated filter can drop the memories that have no category.
        unwanted = wording.tag_like(request.exclude) if platform else []
        required = _metadata(options.get("filters", {}))

        def search(query: str, filtered: bool) -> list[Memory]:
            narrowing = {"OR": hints} if filtered and hints else {}
            body: dict[str, Any] = {"query": query, "top_k": request.limit}
            body["threshold"] = min(max(self.floor, options.get("threshold", 0)), 1)
            if platform:
                clauses = [narrowing, *({"metadata": {name: value}} for name, value in required.items())]
                clauses += [{"NOT": [{"categories": {"in": unwanted}}]}] if filtered and unwanted else []
                body |= {"filters": self._platform_filter(request, clauses), "rerank": options.get("rerank")}
                body["latest_only"] = True  # or superseded facts come too
            else:
                body |= {"filters": required | narrowing | self._scopes(False, request)[0], "explain": True}
            return [*map(_memory, _results(calls.post("/v3/memories/search/" if platform else "/search", body)))]

        return narrow_then_wide(request, search, has_filter=bool(hints or unwanted))

    def _list_on(self, platform: bool, calls: Calls, request: Request) -> list[Record]:
        """The self-hosted server neither sorts nor filters by date, so take all that it gives."""
        if platform:
            body = {"filters": self._platform_filter(request, []), "latest_only": True}
            return _results(calls.post("/v3/memories/", body, page=1, page_size=200))
        return _results(calls.get("/memories", top_k=_MOST_THE_SERVER_LISTS, **self._scopes(False, request)[0]))

    def _platform_filter(self, request: Request, clauses: list[Any]) -> Record:
        first, *others = self._scopes(True, request)
        scope = [{"OR": [first, *others]}] if others else [{name: value} for name, value in first.items()]
        dates = {"gte": moment(request.since), "lte": moment(request.until)}
        dated = [{"created_at": {bound: value}} for bound, value in dates.items() if value]
        return {"AND": [*scope, *filter(None, clauses), *dated]}

    def _scopes(self, platform: bool, request: Request) -> list[dict[str, str]]:
        """The sets of ids that make up the bank. Only the user's config says which kind of id a bank is."""
        if not request.bank or "*" in request.bank:
            raise BackendError("a mem0 bank needs a name without `*`, which would match every scope")
        fixed = {name: str(self.config[name]) for name in _SCOPES if name in self.config}
        if scope := self.config.get("scope"):
            names = [scope]
        elif "user_id" in fixed:
            names = ["app_id" if platform else "agent_id"]
        else:
            names = ["user_id", "app_id"] if platform and not fixed else ["user_id"]
        bank = request.bank if platform else "-".join(request.bank.split())  # the server refuses an id with a space
        return [fixed | {name: bank} for name in names]


def _platform_hints(tags: list[str], sources: list[str]) -> list[Record]:
    by_tag = [{"categories": {"in": tags}}] if tags else []
    return [*by_tag, *({"metadata": {"source": source}} for source in sources)]


def _server_hints(tags: list[str], sources: list[str]) -> list[Record]:
    return [{name: {"in": values}} for name, values in (("tags", tags), ("source", sources)) if values]


def _metadata(filters: Mapping[str, Any]) -> Record:
    """A hook file's equality tests on metadata. Scope ids and operators could widen the search, so they are dropped."""
    reserved = (*_SCOPES, "and", "or", "not")
    return {
        name: value
        for name, value in filters.items()
        if name.isidentifier() and name.lower() not in reserved and isinstance(value, str | int | float)
    }


def _results(reply: Any) -> list[Record]:
    return records(reply, "" if isinstance(reply, list) else "results")  # older versions give a bare list


def _status(record: Record) -> str:
    """Asked by its id, the Platform gives a memory that is no longer current."""
    state, successor = text(record.get("lifecycle_state")), text(record.get("replaced_by"))
    return f"superseded by {successor}" if successor else "" if state == "active" else state


def _memory(record: Record) -> Memory:
    # `score` is divided by a maximum that changes with the query; the similarity is what the floor is about.
    scores = (
        number(at(record, path)) for path in ("score_details.semantic_score", "score_breakdown.semantic", "score")
    )
    return Memory(
        text(record.get("id")),
        text(record.get("memory")),
        source=text(at(record, "metadata.source")),
        date=day(record.get("created_at")),
        score=next((score for score in scores if score is not None), None),
        type=text(at(record, "metadata.type")),
        tags=texts(record.get("categories")) + texts(at(record, "metadata.tags")),
        paths=texts(at(record, "metadata.files")),
        status=_status(record),
    )
