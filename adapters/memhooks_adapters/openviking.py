"""OpenViking: find in, list and read its tree of files. A bank is a folder; with none, all that the key can see."""

from __future__ import annotations

from functools import partial
from urllib.parse import unquote

from memhooks_adapters import wording
from memhooks_adapters.adapter import Adapter, narrow_then_wide, synthesised
from memhooks_adapters.base import BackendError, Memory, Request
from memhooks_adapters.replies import at, day, moment, number, records, text, texts
from memhooks_adapters.web import Calls, StatusError, unless_missing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import ClassVar

    from memhooks_adapters.replies import Record

_SCHEME = "viking://"
_OWN_MEMORIES = "viking://~/memories"
_GROUPS = ("memories", "resources", "skills")
_FILES = 2  # the level of a file's own content, below its folders' abstracts and overviews
_DEPTH = 32  # its own default is 3, and events lie at 5
_ENTRIES_PER_PAGE = 1000
_MAX_PAGES = 20


class OpenViking(Adapter):
    FLOOR = 0.65  # its scores are (1 + cosine) / 2
    OPTIONS: ClassVar[Mapping[str, type | tuple[str, ...]]] = {
        "context_type": ("memory", "resource", "skill"),
        "score_threshold": float,
    }

    def has_memories(self, request: Request) -> bool:
        calls = self._calls(request)
        try:
            return bool(records(calls.get("/api/v1/fs/ls", uri=_folder(request) or _SCHEME, node_limit=1), "result"))
        except StatusError as error:
            if error.status == 404 and _SCHEME in str(error):  # not a 404 from some other kind of server
                return False
            raise

    def _headers(self) -> dict[str, str]:
        values = {"X-API-Key": self.key}
        values |= {f"X-OpenViking-{name.title()}": text(self.config.get(name)) for name in ("account", "user")}
        return {name: value for name, value in values.items() if value}

    def _ranked(self, calls: Calls, request: Request) -> list[Memory]:
        floor = min(max(self.floor, request.options.get("score_threshold", 0)), 1)
        wanted, unwanted = _as_tags(request.tags), _as_tags(request.exclude)

        def find(query: str, filtered: bool) -> list[Memory]:
            # The `tags` field would demand all of them, and keeps only one value for each key.
            rules = [("must", wanted if filtered else []), ("must_not", unwanted)]
            conditions = [{"op": op, "field": "search_tags", "conds": tags} for op, tags in rules if tags]
            body = {
                "query": query,
                "target_uri": _folder(request),
                "limit": request.limit,
                "level": _FILES,
                "read_content": True,
                "score_threshold": floor,
                "context_type": request.options.get("context_type"),
                "filter": {"op": "and", "conds": conditions} if conditions else None,
                "since": moment(request.since),
                "until": moment(request.until),
            }
            reply = calls.post("/api/v1/search/find", body)
            groups = [group for group in _GROUPS if at(reply, f"result.{group}") is not None] or _GROUPS
            hits = [_memory(hit) for group in groups for hit in records(reply, f"result.{group}")]
            return sorted((hit for hit in hits if (hit.score or 0) >= floor), key=lambda hit: -(hit.score or 0))

        found = narrow_then_wide(request, find, has_filter=bool(wanted))[: request.limit]
        calls.together([partial(_add_date, calls, memory) for memory in found])
        return (_digest(calls, request, found) if request.synthesis else []) + found

    def _newest(self, calls: Calls, request: Request) -> list[Memory]:
        first, last = moment(request.since) or "", moment(request.until) or "9"
        files = [
            entry
            for entry in _entries(calls, _folder(request) or _OWN_MEMORIES)
            if not entry.get("isDir") and first <= text(entry.get("modTime")) <= last
        ]
        files.sort(key=lambda entry: text(entry.get("modTime")), reverse=True)
        found = calls.together([partial(_read, calls, entry) for entry in files[: request.limit]])
        return [memory for memory in found if memory]

    def _get(self, calls: Calls, id: str, request: Request) -> Memory | None:
        uri = _inside(id, _folder(request))
        if memory := _read(calls, {"uri": uri}) if uri else None:
            _add_date(calls, memory)
            memory.id = memory.source = id
        return memory

    def _page(self, calls: Calls, request: Request) -> list[Memory]:
        """A page is named by its URI, or by its path in the bank, with or without `.md`."""
        name, folder = request.query, _folder(request)
        uri = name if name.startswith(_SCHEME) else f"{folder or _OWN_MEMORIES}/{name}"
        if not _inside(uri, folder):
            raise StatusError(f"the page `{name}` is outside the bank {folder}", 400)
        page = self._get(calls, uri, request) or (
            None if uri.endswith(".md") else self._get(calls, f"{uri}.md", request)
        )
        return [page] if page else []


def _entries(calls: Calls, folder: str) -> Iterator[Record]:
    """All below the folder. A tree too large for half of the time is listed in part, to leave time for reading."""
    options = {"output": "original", "include_tags": True, "level_limit": _DEPTH, "node_limit": _ENTRIES_PER_PAGE}
    half = calls.left() / 2
    for page in range(_MAX_PAGES):
        reply = calls.get("/api/v1/fs/tree", uri=folder, offset=page * _ENTRIES_PER_PAGE, **options)
        yield from records(reply, "result")
        if not at(reply, "has_more") or calls.left() < half:
            return


def _digest(calls: Calls, request: Request, found: list[Memory]) -> list[Memory]:
    """This route takes no folder, so it is held to the files just found, less those that must not be retold."""
    unwanted = ["<private", *(entry.casefold() for entry in request.exclude)]
    uris = [
        memory.id for memory in found if not any(word in f"{memory.id} {memory.text}".casefold() for word in unwanted)
    ]
    if not uris and calls.transcript is None:
        return []
    body = {
        "query": request.query,
        "mode": "context",
        "filter": {"op": "must", "field": "uri", "conds": uris},
        "detail": "full",
        "max_tokens": 8000,
        "rewrite": True,
    }
    reply = calls.post("/api/v1/search/search", body)
    if (outcome := at(reply, "result.stats.rewrite")) in ("failed", "timeout"):
        raise StatusError(f"its model wrote no digest ({outcome}); set one up there, or turn `synthesis` off", 422)
    if any(entry.get("uri") not in uris for entry in records(reply, "result.entries")):
        raise StatusError("its digest drew on files that it was not given, so it is not shown", 422)
    return synthesised(text(at(reply, "result.digest")), "digest")


def _folder(request: Request) -> str | None:
    if not request.bank:
        return None
    return (request.bank if request.bank.startswith(_SCHEME) else f"{_SCHEME}resources/{request.bank}").rstrip("/")


def _inside(uri: str, folder: str | None) -> str | None:
    """The URI to read, if it lies in the folder.

    Replies spell out `~` as `user/NAME`. That is turned back, so that no other user's name can be passed off as home.
    """
    if not uri.startswith(_SCHEME) or ".." in unquote(uri).replace("\\", "/").split("/"):
        return None
    if folder and folder.startswith(f"{_SCHEME}~") and uri.startswith(f"{_SCHEME}user/"):
        uri = f"{_SCHEME}~/{uri.removeprefix(f'{_SCHEME}user/').partition('/')[2]}"
    return uri if not folder or uri.startswith(f"{folder}/") else None


def _as_tags(names: tuple[str, ...]) -> list[str]:
    """The server takes only `key=value`, so a bare word is the value of `tag`."""
    pairs = (name.lower().split("=", 1) if "=" in name else ["tag", name.lower()] for name in names)
    return ["=".join(pair) for pair in pairs if all(pair) and wording.tag_like(pair) == pair]


def _read(calls: Calls, entry: Record) -> Memory | None:
    reply = unless_missing(lambda: calls.get("/api/v1/content/read", uri=text(entry.get("uri"))))
    return _memory(entry | {"content": at(reply, "result")}) if reply else None


def _add_date(calls: Calls, memory: Memory) -> None:
    """A hit carries no time. A memory is worth more without its date than not at all."""
    try:
        memory.date = day(at(calls.get("/api/v1/fs/stat", uri=memory.id), "result.modTime"))
    except BackendError:
        return


def _memory(hit: Record) -> Memory:
    uri = text(hit.get("uri"))
    return Memory(
        uri,
        text(hit.get("content")) or text(hit.get("abstract")),
        source=uri,
        date=day(hit.get("modTime")),
        score=number(hit.get("score")),
        type=text(hit.get("context_type")),
        tags=[tag.removeprefix("tag=") for tag in texts(hit.get("tags"))],
    )
