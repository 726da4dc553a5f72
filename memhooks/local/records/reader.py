"""Reading one record: a stored memory, a decision record or a note."""

import re
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from frontmatter.default_handlers import YAMLHandler

from memhooks.core.files import decode, read_bytes
from memhooks.core.redact import PRIVATE_CUT, printable, private_spans, scrub
from memhooks.local.records.days import day_in
from memhooks.local.records.folders import JOURNAL, name_of
from memhooks.local.records.head import Head, read_head
from memhooks.local.records.status import status_of

MAX_BYTES = 256 * 1024
TYPES = ("decision", "architecture", "code_change", "error_fix", "pattern", "context", "preference")
IMPORTANCE = {"critical": 1.0, "high": 0.75, "medium": 0.5, "low": 0.25}

_QUOTES = "\"'“”‘’` \t"
_FRONTMATTER = re.compile(r"(?sm)-{3,}[ \t]*$.*?^(-{3,})[ \t]*$")
_DATE_FIELDS = ("date", "decision date", "decided", "created", "start date", "revdate", "status", "last updated")
_NUMBERING = re.compile(r"(?i)^(?:adr|rfc)?[\d_. -]*")
_PATH = re.compile(r"(?<![\w/:.-])(?:[\w.-]{1,80}/){1,12}[\w-]{1,80}(?:\.\w{1,8})+")
_MAX_FRONTMATTER_CHARS = 16_000
_MAX_BRACKETS = 200


@dataclass(frozen=True)
class Record:
    id: str  # empty unless the file gives one
    title: str
    text: str
    type: str
    date: str
    importance: float
    status: str
    tags: list[str]
    paths: list[str]  # those that the record says it is about
    mentions: list[str]  # those that its text happens to name
    supersedes: list[str]
    description: str = ""
    is_dated: bool = True  # false where `date` is only the default


def read_record(path: str) -> Record:
    """Whatever is legible. A slip in the frontmatter never costs the memory."""
    modified = time.strftime("%Y-%m-%d", time.gmtime(Path(path).stat().st_mtime))
    return parse_record(decode(read_bytes(path, MAX_BYTES)), modified, name_of(path))


def parse_record(content: str, default_date: str, name: str = "") -> Record:
    fields, body = split_frontmatter(_without_private(printable(content).strip()))
    text = scrub(body).strip()
    head = read_head(text)
    is_named = bool(name and text) and "id" not in fields  # a stored memory's file is named after its first line
    first_line = text.partition("\n")[0][:120].lstrip("# ").rstrip()
    title = _one(fields, "title", "name") or head.title or (_title_from(name) if is_named else first_line)
    dates = [_one(fields, "date", "created", "created_at")]
    dates += [*(value for key in _DATE_FIELDS for value in head.fields.get(key, [])[:2]), name]
    date = next(filter(None, map(day_in, dates)), "")
    metadata = fields["metadata"] if isinstance(fields.get("metadata"), dict) else {}  # as Claude Code writes it
    kind = (_one(fields, "type") or _one(metadata, "type")).lower().replace(" ", "_").replace("-", "_")
    # A decision record states its status in its text. In a stored memory, "Status rejected means…" is only a sentence.
    is_stored = "id" in fields and kind in (*TYPES, JOURNAL)
    paths = [name.replace("\\", "/").removeprefix("./") for name in _many(fields, "paths", "path", "files")]
    return Record(
        id=_one(fields, "id"),
        title=title,
        text=text or _one(fields, "description"),
        type=kind,
        date=date or default_date,
        importance=IMPORTANCE.get(_one(fields, "importance").lower(), IMPORTANCE["medium"]),
        status=status_of(_one(fields, "status"), _one(fields, "superseded_by"), Head() if is_stored else head),
        tags=_many(fields, "tags", "tag"),
        paths=[name.strip("/") for name in paths],
        mentions=_PATH.findall(text)[:50],
        supersedes=_many(fields, "supersedes"),
        description=_one(fields, "description"),
        is_dated=bool(date),
    )


def _title_from(name: str) -> str:
    title = " ".join(_NUMBERING.sub("", scrub(printable(name))).replace("_", " ").replace("-", " ").split()) or name
    return title[:1].upper() + title[1:]


def split_frontmatter(content: str) -> tuple[dict[str, Any], str]:
    """The fields, by their names in lower case, and the rest."""
    handler = YAMLHandler()
    try:
        frontmatter, body = handler.split(content) if handler.detect(content) else ("", content)
    except ValueError:
        return {}, content
    frontmatter = frontmatter.replace("\N{NO-BREAK SPACE}", " ")
    if not frontmatter.strip():
        return {}, body
    fields: Any = None
    if len(frontmatter) < _MAX_FRONTMATTER_CHARS and frontmatter.count("[") + frontmatter.count("{") < _MAX_BRACKETS:
        try:
            # The base loader keeps every value as the text that was typed: `no` and `1.10` are tags.
            fields = handler.load(frontmatter, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        except (yaml.YAMLError, RecursionError):
            pass
    if not isinstance(fields, dict):
        from memhooks.hookfile.repair import plain_fields  # slow to import, and seldom needed

        fields = plain_fields(frontmatter.split("\n"))
    if not fields:  # prose between two rules
        return {}, content
    return {str(key).strip().lower().replace("-", "_"): value for key, value in fields.items()}, body


def _without_private(content: str) -> str:
    """Cuts the spans that run over several fields, or on into the body. The line that ends the frontmatter stays."""
    end = found.start(1) if (found := _FRONTMATTER.match(content)) else 0
    for start, stop in reversed(private_spans(content) if end else []):
        if start < end and "\n" in content[start:stop]:
            content = content[:start] + (f"\n---\n{PRIVATE_CUT}" if stop > end else "") + content[stop:]
    return content


def _one(fields: dict[str, Any], *keys: str) -> str:
    return next((_tidy(fields[key]) for key in keys if isinstance(fields.get(key), str)), "")


def _many(fields: dict[str, Any], *keys: str) -> list[str]:
    value: Any = next((fields[key] for key in keys if key in fields), [])
    items = value.split(",") if isinstance(value, str) else value
    return [tidied for item in items if isinstance(item, str) and (tidied := _tidy(item))]


def _tidy(value: str) -> str:
    """On one line, and without quotes that YAML did not take for such."""
    value = " ".join(scrub(value).split("\n")).strip()
    return value.strip(_QUOTES) if value[:1] in _QUOTES and value[-1:] in _QUOTES else value
