"""The long shell outputs in Claude Code transcripts, and which of their lines the agent went on to quote or act on.

A line's telltales are its runs of five words, and its names: words of six characters or more with a digit, an inner
capital or one of `_./:-`, such as a path, an id or a test. A telltale is used when the agent writes it, in a message,
its thinking or a tool's arguments, before the person next speaks. It is credited to the first line that holds it.

It must have come from this output: one that stood anywhere earlier in the conversation, or in another tool's result
before the agent wrote it, does not count. `echoed` drops that condition, apart from the command's own words, and
so also counts what the agent knew anyway. Neither sees a line that the agent read and only drew a conclusion from.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from benchmarks.conversations import rows_of

LONG_BYTES = 4000
QUOTE_WORDS = 5
WORD = re.compile(r"\w+")
NAME = re.compile(r"\w[\w./:-]{4,}\w")
DISTINCT = re.compile(r"[\d_./:-]|[a-z][A-Z]")
ESCAPE = re.compile(r"\\[nrt]|\x1b\[[\d;]*m")


@dataclass(frozen=True)
class Output:
    call: str
    command: str
    text: str
    failed: bool
    used: list[set[str]]  # for each used line, its telltales that were used
    echoed: list[set[str]]


def telltales(text: str) -> set[str]:
    found = set()
    for line in ESCAPE.sub(" ", text).split("\n"):
        words = WORD.findall(line.lower())
        found |= {" ".join(words[at : at + QUOTE_WORDS]) for at in range(len(words) - QUOTE_WORDS + 1)}
        found |= {name for name in NAME.findall(line) if DISTINCT.search(name)}
    return found


def long_outputs(transcript: str) -> Iterator[Output]:
    blocks = list(_blocks(transcript))
    commands = {block["id"]: block["input"].get("command", "") for _, block in blocks if block.get("name") == "Bash"}
    texts = [_text_of(block) for _, block in blocks]
    places = [
        at
        for at, (_, block) in enumerate(blocks)
        if block.get("tool_use_id") in commands and len(texts[at].encode()) > LONG_BYTES
    ]
    marks = [*map(telltales, texts)] if places else []
    for at in places:
        known = set().union(*(marks[at] & earlier for earlier in marks[:at]))
        used, echoed = set(), set()
        for (speaker, _), later in zip(blocks[at + 1 :], marks[at + 1 :], strict=True):
            if speaker == "person":
                break
            if speaker == "tool":
                known |= marks[at] & later
            else:
                used |= (marks[at] & later) - known
                echoed |= marks[at] & later
        result = blocks[at][1]
        command = commands[result["tool_use_id"]]
        by_line = [_by_line(texts[at], some) for some in (used, echoed - telltales(command))]
        yield Output(result["tool_use_id"], command, texts[at], bool(result.get("is_error")), *by_line)


def _blocks(transcript: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for row in rows_of(transcript):
        if row.get("type") in ("user", "assistant"):
            content = row["message"].get("content") or []
            for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
                is_typed = block.get("type") == "text" and not (row.get("isMeta") or row.get("isCompactSummary"))
                yield "agent" if row["type"] == "assistant" else "person" if is_typed else "tool", block


def _text_of(value: Any) -> str:
    if isinstance(value, dict) and "type" in value:
        given = value.get("input")
        parts = given.values() if isinstance(given, dict) else map(value.get, ("text", "thinking", "content"))
        return "\n".join(filter(None, map(_text_of, parts)))
    if isinstance(value, dict | list):
        return "\n".join(map(_text_of, value.values() if isinstance(value, dict) else value))
    return "" if value is None else str(value)


def _by_line(text: str, wanted: set[str]) -> list[set[str]]:
    lines = defaultdict(set)
    for number, line in enumerate(text.split("\n")):
        for telltale in telltales(line) & wanted:
            lines[number].add(telltale)
        wanted = wanted - lines.get(number, set())
    return [*lines.values()]
