"""Calling one tool of an MCP server where there is no time to import the official SDK, which takes a second.

It speaks Streamable HTTP or a child's standard streams, with the handshake or in the 2026-07-28 revision without one.
"""

import itertools
import json
import os
import queue
import subprocess
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from memhooks_adapters.base import BackendError
from memhooks_adapters.replies import at, text
from memhooks_adapters.web import MAX_REPLY_BYTES, Calls, StatusError, parsed, too_large

Message = dict[str, Any]

CLIENT: dict[str, Any] = {"name": "memhooks", "version": "1"}
FAREWELL_SECONDS = 0.1

_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": CLIENT}
_STATELESS = "2026-07-28"
_ENVELOPE = {
    "io.modelcontextprotocol/protocolVersion": _STATELESS,
    "io.modelcontextprotocol/clientInfo": CLIENT,
    "io.modelcontextprotocol/clientCapabilities": {},
}


class SessionLostError(BackendError):
    """The server has forgotten the session, as after a restart. The next call opens another."""

    def __init__(self) -> None:
        super().__init__("the MCP server keeps forgetting its session (HTTP 404)")


class _RefusalError(BackendError):
    """The server answered a request with an error."""


class Program:
    """A server to start. It starts at home: in a cloned repository, `npx` or `python -m` would run that one's code."""

    def __init__(self, words: Sequence[str], variables: Mapping[str, str]) -> None:
        self.words = words
        self.env = {**os.environ, **variables}
        self.folder = os.path.expanduser("~")

    def command(self) -> list[str]:
        program = os.path.expanduser(self.words[0])
        if os.name == "nt" and not os.path.dirname(program):  # find `npx.cmd`, and never in the working directory
            folders = filter(os.path.isabs, os.get_exec_path())
            paths = (os.path.join(folder, program + end) for folder in folders for end in (".exe", ".cmd", ".bat", ""))
            if not (program := next(filter(os.path.isfile, paths), "")):
                raise BackendError(f"cannot start `{self.words[0]}`: it is not on the PATH")
        return [program, *self.words[1:]]

    def failure(self, error: OSError | None) -> BackendError:
        name = self.words[0]
        return BackendError(
            f"cannot start `{name}`: {error.strerror}" if error else f"`{name}` ended without answering"
        )


class Session(ABC):
    """One conversation with a server, opened by the first call and shared by all threads."""

    def __init__(self) -> None:
        self._ids = itertools.count(1)
        self._opening = threading.Lock()
        self._headers: dict[str, str] | None = None  # of the open session; a pipe ignores them

    def call(self, calls: Calls, name: str, arguments: Message) -> Any:
        with self._opening:
            headers = self._headers = self._headers or self._open(calls)
        try:
            return self._request(calls, "tools/call", {"name": name, "arguments": arguments}, headers)
        except StatusError as error:
            if error.status != 404 or "mcp-session-id" not in headers:
                raise
        with self._opening:
            self._headers = None if self._headers is headers else self._headers
        raise SessionLostError

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _exchange(self, calls: Calls, message: Message, headers: dict[str, str]) -> Any:
        """Send a message, and return the response if it is a request. A session's id is added to `headers`."""

    def _open(self, calls: Calls) -> dict[str, str]:
        headers: dict[str, str] = {}
        try:
            greeting = self._request(calls, "initialize", _HELLO, headers)
        except (_RefusalError, StatusError) as refusal:
            if getattr(refusal, "status", 400) not in (400, 404):
                raise
            headers = {"mcp-protocol-version": _STATELESS}
            with suppress(_RefusalError, StatusError):
                self._request(calls, "server/discover", {}, headers)
                return headers
            raise
        headers["mcp-protocol-version"] = text(at(greeting, "protocolVersion"))
        self._exchange(calls, {"jsonrpc": "2.0", "method": "notifications/initialized"}, headers)
        return headers

    def _request(self, calls: Calls, method: str, params: Message, headers: dict[str, str]) -> Any:
        if headers.get("mcp-protocol-version") == _STATELESS:
            headers = headers | {"mcp-method": method} | ({"mcp-name": params["name"]} if params else {})
            params = params | {"_meta": _ENVELOPE}
        message = {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}
        response = self._exchange(calls, message, headers)
        if (result := at(response, "result")) is None:
            cause = calls.brief(text(at(response, "error.message"))) or "the reply has an unexpected shape"
            raise _RefusalError(f"MCP {method} failed: {cause}")
        return result


class HttpSession(Session):
    _last: Calls | None = None

    def close(self) -> None:
        """Tell the server to forget the session, without waiting long for it."""
        if self._last and self._headers and "mcp-session-id" in self._headers:
            farewell = threading.Thread(target=self._end, args=[self._last, self._headers], daemon=True)
            farewell.start()
            farewell.join(FAREWELL_SECONDS)

    def _end(self, calls: Calls, headers: dict[str, str]) -> None:
        with suppress(BackendError, RuntimeError), calls.stream("DELETE", calls.server.url, None, headers):
            pass

    def _exchange(self, calls: Calls, message: Message, headers: dict[str, str]) -> Any:
        self._last = calls
        sent = headers | {"accept": "application/json, text/event-stream"}
        with calls.stream("POST", calls.server.url, message, sent) as (received, chunks):
            if "mcp-session-id" in received:
                headers["mcp-session-id"] = received["mcp-session-id"]
            if not _is_request(message):
                return None
            if not received.get("content-type", "").startswith("text/event-stream"):
                return parsed(b"".join(chunks))
            for event in _events(chunks):
                if _is_request(event):
                    self._exchange(calls, _response_to(event), headers)
                elif at(event, "id") == message["id"]:
                    return event
        return None


class StdioSession(Session):
    def __init__(self, program: Program) -> None:
        super().__init__()
        self._program = program
        self._process: subprocess.Popen[bytes] | None = None
        self._writing = threading.Lock()
        self._waiting: dict[int, queue.SimpleQueue[Any]] = {}
        self._failure: BackendError | None = None

    def close(self) -> None:
        if self._process:
            self._process.terminate()
            try:
                self._process.wait(FAREWELL_SECONDS)
            except subprocess.TimeoutExpired:
                self._process.kill()

    def _exchange(self, calls: Calls, message: Message, headers: dict[str, str]) -> Any:
        inbox = self._waiting[message.get("id", 0)] = queue.SimpleQueue()
        self._write(message)
        while "id" in message and not (self._failure and inbox.empty()):
            with suppress(queue.Empty):
                if (response := inbox.get(timeout=calls.left())) is not None:
                    return response
        if self._failure:
            raise self._failure
        return None

    def _write(self, message: Message) -> None:
        with self._writing:
            process = self._process = self._process or self._start()
            assert process.stdin
            with suppress(OSError):  # a server that has ended is reported by the reader
                process.stdin.write(json.dumps(message).encode() + b"\n")
                process.stdin.flush()

    def _start(self) -> "subprocess.Popen[bytes]":
        try:
            process = subprocess.Popen(
                self._program.command(),
                cwd=self._program.folder,
                env=self._program.env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        except OSError as error:
            raise self._program.failure(error) from None
        threading.Thread(target=self._read, args=[process], daemon=True).start()
        return process

    def _read(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdout
        while (line := process.stdout.readline(MAX_REPLY_BYTES + 1)) and len(line) <= MAX_REPLY_BYTES:
            with suppress(BackendError):  # some servers print a banner
                if _is_request(message := parsed(line)):
                    self._write(_response_to(message))
                elif isinstance(id := at(message, "id"), int) and id in self._waiting:
                    self._waiting[id].put(message)
        self._failure = too_large() if line else self._program.failure(None)
        for inbox in [*self._waiting.values()]:
            inbox.put(None)


def _is_request(message: Any) -> bool:
    return isinstance(message, dict) and "method" in message and "id" in message


def _response_to(request: Message) -> Message:
    """A server may wait for the answer to its own request. We offer nothing but a sign of life."""
    outcome = {"result": {}} if request["method"] == "ping" else {"error": {"code": -32601, "message": "Not offered"}}
    return {"jsonrpc": "2.0", "id": request["id"], **outcome}


def _events(chunks: Iterator[bytes]) -> Iterator[Any]:
    """The JSON of each server-sent event."""
    pending = b""
    for chunk in chunks:
        *events, pending = (pending + chunk.replace(b"\r", b"")).split(b"\n\n")
        for event in events:
            if data := b"\n".join(line[5:] for line in event.split(b"\n") if line.startswith(b"data:")).strip():
                yield parsed(data)
