"""Calling one tool of an MCP server, over Streamable HTTP or a child's standard streams.

Importing the official SDK would use up most of a hook's deadline, and one tool call needs only three messages.
"""

import itertools
import json
import os
import queue
import shutil
import subprocess
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from memhooks_adapters.base import BackendError
from memhooks_adapters.replies import at, records, text
from memhooks_adapters.web import MAX_REPLY_BYTES, Calls, parsed, too_large

Record = dict[str, Any]

_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "memhooks", "version": "1"}}
_FAREWELL_SECONDS = 0.1


class Session(ABC):
    """One conversation with a server, opened by the first call and shared by all threads."""

    def __init__(self) -> None:
        self._ids = itertools.count(1)
        self._opening = threading.Lock()
        self._is_open = False

    def call_tool(self, calls: Calls, name: str, arguments: Record) -> Any:
        """The tool's structured result, or else its text blocks, each parsed where it is JSON."""
        if calls.transcript is not None:
            return calls.write_down(f"MCP tools/call {name} on {self._describe(calls)}", arguments)
        with self._opening:
            if not self._is_open:
                self._opened(self._request(calls, "initialize", _HELLO))
                self._exchange(calls, {"jsonrpc": "2.0", "method": "notifications/initialized"})
                self._is_open = True
        result = self._request(calls, "tools/call", {"name": name, "arguments": arguments})
        blocks = [text(block.get("text")) for block in records(at(result, "content") or []) if block.get("text")]
        if at(result, "isError"):
            raise BackendError(f"the tool `{name}` failed: {calls.brief(' '.join(blocks))}")
        structured = at(result, "structuredContent")
        if isinstance(structured, dict) and not isinstance(structured.get("result"), str):  # servers wrap plain text so
            return structured
        values = [_json_or_text(block) for block in blocks]
        return values[0] if len(values) == 1 and not isinstance(values[0], str) else values

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _describe(self, calls: Calls) -> str: ...

    @abstractmethod
    def _opened(self, greeting: Any) -> None: ...

    @abstractmethod
    def _exchange(self, calls: Calls, message: Record) -> Any:
        """Send a message, and return the response if it has an id."""

    def _request(self, calls: Calls, method: str, params: Record) -> Any:
        response = self._exchange(calls, {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params})
        if (result := at(response, "result")) is None:
            cause = calls.brief(text(at(response, "error.message"))) or "the reply has an unexpected shape"
            raise BackendError(f"MCP {method} failed: {cause}")
        return result


class HttpSession(Session):
    def __init__(self) -> None:
        super().__init__()
        self._headers = {"Accept": "application/json, text/event-stream"}
        self._last: Calls | None = None

    def close(self) -> None:
        """Tell the server to forget the session, without waiting long for it."""
        if self._last and "Mcp-Session-Id" in self._headers:
            farewell = threading.Thread(target=self._end, args=[self._last], daemon=True)
            farewell.start()
            farewell.join(_FAREWELL_SECONDS)

    def _end(self, calls: Calls) -> None:
        with suppress(BackendError, RuntimeError), calls.stream("DELETE", calls.server.url, None):
            pass

    def _describe(self, calls: Calls) -> str:
        return calls.server.url

    def _opened(self, greeting: Any) -> None:
        self._headers["MCP-Protocol-Version"] = text(at(greeting, "protocolVersion"))

    def _exchange(self, calls: Calls, message: Record) -> Any:
        self._last = calls
        calls.headers |= self._headers
        with calls.stream("POST", calls.server.url, message) as (headers, chunks):
            if "mcp-session-id" in headers:
                self._headers["Mcp-Session-Id"] = headers["mcp-session-id"]
            if "id" not in message:
                return None
            if not headers.get("content-type", "").startswith("text/event-stream"):
                return parsed(b"".join(chunks))
            return next((event for event in _events(chunks) if _response_id(event) == message["id"]), None)


class StdioSession(Session):
    def __init__(self, command: Sequence[str], variables: Mapping[str, str]) -> None:
        super().__init__()
        self._command = command
        self._variables = variables
        self._process: subprocess.Popen[bytes] | None = None
        self._writing = threading.Lock()
        self._waiting: dict[int, queue.SimpleQueue[Any]] = {}
        self._failure: BackendError | None = None

    def close(self) -> None:
        if self._process:
            self._process.terminate()
            try:
                self._process.wait(_FAREWELL_SECONDS)
            except subprocess.TimeoutExpired:
                self._process.kill()

    def _describe(self, calls: Calls) -> str:
        return " ".join(self._command)

    def _opened(self, greeting: Any) -> None:
        """A pipe carries no headers."""

    def _exchange(self, calls: Calls, message: Record) -> Any:
        inbox = self._waiting[message.get("id", 0)] = queue.SimpleQueue()
        with self._writing:
            process = self._process = self._process or self._start()
            assert process.stdin
            with suppress(OSError):  # a server that has ended is reported by the reader
                process.stdin.write(json.dumps(message).encode() + b"\n")
                process.stdin.flush()
        while "id" in message and not (self._failure and inbox.empty()):
            with suppress(queue.Empty):
                if (response := inbox.get(timeout=calls.left())) is not None:
                    return response
        if self._failure:
            raise self._failure
        return None

    def _start(self) -> "subprocess.Popen[bytes]":
        """It starts at home: in a cloned repository, `npx` or `python -m` would run that repository's code."""
        program = os.path.expanduser(self._command[0])
        try:
            process = subprocess.Popen(
                [(os.name == "nt" and shutil.which(program)) or program, *self._command[1:]],  # finds `npx.cmd`
                cwd=os.path.expanduser("~"),
                env={**os.environ, **self._variables},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        except OSError as error:
            raise BackendError(f"cannot start `{program}`: {error.strerror}") from None
        threading.Thread(target=self._read, args=[process], daemon=True).start()
        return process

    def _read(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdout
        while (line := process.stdout.readline(MAX_REPLY_BYTES + 1)) and len(line) <= MAX_REPLY_BYTES:
            message = _json_or_text(line.decode(errors="replace"))  # some servers print a banner
            if inbox := self._waiting.get(_response_id(message)):
                inbox.put(message)
        self._failure = too_large() if line else BackendError(f"`{self._command[0]}` ended without answering")
        for inbox in [*self._waiting.values()]:
            inbox.put(None)


def _response_id(message: Any) -> int:
    """A server numbers its own requests too, so only a message without a method answers ours."""
    id = at(message, "id")
    return id if isinstance(id, int) and "method" not in message else -1


def _json_or_text(block: str) -> Any:
    with suppress(BackendError):
        if isinstance(value := parsed(block), dict | list):
            return value
    return block


def _events(chunks: Iterator[bytes]) -> Iterator[Any]:
    """The JSON of each server-sent event."""
    pending = b""
    for chunk in chunks:
        *events, pending = (pending + chunk.replace(b"\r", b"")).split(b"\n\n")
        for event in events:
            if data := b"\n".join(line[5:] for line in event.split(b"\n") if line.startswith(b"data:")).strip():
                yield parsed(data)
