"""An MCP server's tools as plain functions: which client calls one, and what its result holds."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from memhooks_adapters.base import BackendError
from memhooks_adapters.mcp_client import HttpSession, Program, SessionLostError, StdioSession
from memhooks_adapters.replies import at, records, text
from memhooks_adapters.web import Calls, parsed

if TYPE_CHECKING:
    from memhooks_adapters.mcp_sdk import SdkSession

_SECONDS_FOR_THE_SDK = 5  # with less, its import would take too much of the time


class Tools:
    """With no `command`, the server is at the URL of the calls."""

    def __init__(self, command: Sequence[str] | None, variables: Mapping[str, str]) -> None:
        self._program = Program(command, variables) if command else None
        self._choosing = threading.Lock()
        self._session: HttpSession | StdioSession | SdkSession | None = None
        self._is_closed = False

    def call(self, calls: Calls, name: str, arguments: dict[str, Any]) -> Any:
        """The tool's structured result, or else its blocks, each parsed where it is JSON."""
        if calls.transcript is not None:
            place = " ".join(self._program.words) if self._program else calls.server.url
            return calls.write_down(f"MCP tools/call {name} on {place}", arguments)
        with self._choosing:
            session = self._session = self._session or self._new_session(calls)
        if self._is_closed:  # during the import; nobody would end a server that was started now
            raise calls.failure(TimeoutError())
        try:
            result = session.call(calls, name, arguments)
        except SessionLostError:
            result = session.call(calls, name, arguments)
        blocks = records(at(result, "content") or [])
        if at(result, "isError"):
            cause = calls.brief(" ".join(text(block.get("text")) for block in blocks))
            raise BackendError(f"the tool `{name}` failed: {cause}")
        if at(result, "resultType") == "input_required":
            raise BackendError(f"the tool `{name}` asks for input, which a recall cannot give")
        structured = at(result, "structuredContent")
        if isinstance(structured, dict) and not isinstance(structured.get("result"), str):  # servers wrap plain text so
            return structured
        values = [value for block in blocks if (value := _value(block)) != ""]
        return values[0] if len(values) == 1 and not isinstance(values[0], str) else values

    def close(self) -> None:
        self._is_closed = True
        if self._session:
            self._session.close()

    def _new_session(self, calls: Calls) -> "HttpSession | StdioSession | SdkSession":
        if calls.in_hook or calls.left() < _SECONDS_FOR_THE_SDK:
            return StdioSession(self._program) if self._program else HttpSession()
        from memhooks_adapters.mcp_sdk import SdkSession

        return SdkSession(self._program)


def _value(block: dict[str, Any]) -> Any:
    """A resource is a memory whose id is its address. A block without text, such as an image, stays one without."""
    address = text(at(block, "resource.uri") or block.get("uri"))
    content = text(block.get("text") or at(block, "resource.text") or block.get("description") or block.get("name"))
    with suppress(BackendError):
        if isinstance(value := parsed(content), dict | list):
            return value
    return content if "text" in block else {"id": address, "source": address, "text": content}
