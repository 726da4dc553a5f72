"""The two ways that agents store conversations: files of JSON lines, and SQLite databases."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any

import orjson

from memhooks.runtimes.payload import objects_at, text_at
from memhooks.transcripts.reader import Fields, Transcript

READ_ERRORS = (OSError, sqlite3.Error)
_END_BYTES = 1 << 18


def home(variable: str, *default: str) -> Path:
    """An agent's folder: the one that its environment variable names, or else the usual one in the user's home."""
    return Path(os.path.expanduser(os.environ.get(variable) or os.path.join("~", *default)))


def placed(
    paths: Iterable[Path], place: Callable[[Transcript], None], since: float, problems: list[str]
) -> Iterator[Transcript]:
    """The files that changed after `since`, once `place` has filled in their id and, if they tell it, their folder."""
    for path in paths:
        try:
            if path.is_file() and (status := path.stat()).st_mtime > since:
                transcript = Transcript(path, path.stem, "", status.st_size, status.st_mtime)
                place(transcript)
                yield transcript
        except OSError as error:
            problems.append(f"{path}: {error.strerror}; passed over")


def rows(transcript: Transcript) -> Iterator[Fields]:
    """One line at a time. A last line that the agent is still writing is no damage."""
    transcript.damaged_rows = 0
    with open(transcript.path, "rb", buffering=1 << 16) as file:
        for line in file:
            if row := json_object(line):
                yield row
            elif line.endswith(b"\n") and line.strip():
                transcript.damaged_rows += 1


def last_rows(transcript: Transcript) -> Iterator[Fields]:
    """Those at the end of the file, newest first."""
    with open(transcript.path, "rb") as file:
        file.seek(max(transcript.size - _END_BYTES, 0))
        return map(json_object, reversed(file.readlines()))


def query(database: Path, statement: str, *values: object) -> Iterator[sqlite3.Row]:
    with closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True)) as connection:
        connection.row_factory = sqlite3.Row
        connection.text_factory = lambda data: data.decode(errors="replace")
        yield from connection.execute(statement, values)


def json_object(text: Any) -> Fields:
    """Empty if the text is not one."""
    try:
        try:
            value = orjson.loads(text)
        except orjson.JSONDecodeError:  # it refuses half a surrogate pair, which agents leave where they cut a text
            value = json.loads(text.decode("utf-8-sig", "replace") if isinstance(text, bytes) else text)
    except (ValueError, TypeError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def time_of(row: Fields) -> int:
    """The row's `timestamp` in seconds since 1970; 0 if it has none."""
    try:
        return int(datetime.fromisoformat(text_at(row, "timestamp")).timestamp())
    except (ValueError, OverflowError):
        return 0


def prose(message: Fields, key: str = "content") -> str:
    """A message's text, which is a string or a list of blocks."""
    if isinstance(content := message.get(key), str):
        return content
    blocks = (block for block in objects_at(message, key) if "text" in block and not block.get("thought"))
    return "\n".join(text_at(block, "text") for block in blocks)
