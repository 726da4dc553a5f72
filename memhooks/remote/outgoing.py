"""What a server may be asked: the request with its own options alone, and with nothing private."""

from __future__ import annotations

import time

from memhooks.core.prompts import has_subject, subject_terms
from memhooks.core.redact import scrub
from memhooks.core.words import unique

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    from memhooks.core.questions import Question
    from memhooks.remote.connection import Connection
    from memhooks_adapters.base import Request

# Read here, for every backend. All other options must be among the adapter's own OPTIONS.
COMMON_OPTIONS = {"bank": str, "synthesis": bool, "top_k": int, "recent_days": int}

_MAX_TEXT = 4000
_MAX_NAME = 200
_MAX_NAMES = 40
_MAX_TOP_K = 100
_SPARE_FOR_EXCLUDES = 20  # what is excluded must not crowd out what is not


def request_for(connection: Connection, question: Question, bank: str | None) -> Request:
    request = question.request
    options = connection.options_in(request)
    common = admitted(options, COMMON_OPTIONS)
    since = request.since
    if since is None and "recent_days" in common and request.kind != "page":
        since = time.time() - min(common["recent_days"], 36_500) * 86_400
    query = scrub(request.query).strip()[:_MAX_TEXT]
    spare = _SPARE_FOR_EXCLUDES if request.exclude and request.kind in ("cue", "task") else 0
    terms = unique(subject_terms(query))
    return request.replace(
        query=query,
        terms=[*filter(has_subject, terms)] if request.kind == "task" else terms,
        prompt=scrub(request.prompt)[:_MAX_TEXT],
        paths={scrub(path): spans for path, spans in request.paths.items()},
        anchors=_names(request.anchors),
        conversation="",
        forgotten=0,
        entities=_names(request.entities),
        tags=_names(request.tags),
        exclude=_names(entry for entry in request.exclude if entry not in question.withheld),
        bank=bank,
        since=since,
        limit=min(common["top_k"], _MAX_TOP_K) if "top_k" in common else request.limit + spare,
        options=admitted(options, getattr(connection.backend(), "OPTIONS", {})),
        synthesis=may_synthesise(connection, question),
    )


def may_synthesise(connection: Connection, question: Question) -> bool:
    """It costs money and many seconds: the hook file must ask, the user must consent, and no hook may be waiting."""
    is_wanted = question.request.kind == "cue" and connection.options_in(question.request).get("synthesis") is True
    return is_wanted and connection.table.get("synthesis") is True and not question.request.unasked


def admitted(options: Mapping[str, Any], known: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are known and well formed. `known` gives each one's type, or its choices."""
    values = {key: _as(known[key], value) for key, value in options.items() if key in known}
    return {key: value for key, value in values.items() if value is not None}


def _as(form: Any, value: Any) -> Any:
    if isinstance(form, tuple):
        return value if value in form else None
    if form is list:
        items = value if isinstance(value, list) else [value]
        return _names(str(item) for item in items if isinstance(item, str | int | float))
    if form is dict and isinstance(value, dict):
        pairs = [*value.items()][:_MAX_NAMES]
        return {_name(str(key)): _as(type(item), item) for key, item in pairs if not isinstance(item, dict)}
    if type(value) is not form and not (form is float and type(value) is int):
        return None
    if form in (int, float):
        return value if 0 < value < 1e9 else None
    return _name(value) if form is str else value


def _names(texts: Iterable[str]) -> list[str]:
    return [*filter(None, map(_name, texts))][:_MAX_NAMES]


def _name(text: str) -> str:
    return scrub(text).strip()[:_MAX_NAME]
