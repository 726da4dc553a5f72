"""The MCP server: the tools, and what each may do."""

import functools
from collections.abc import Callable
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool, ToolAnnotations

from memhooks import __version__
from memhooks.core.errors import MemHooksError
from memhooks.core.quoting import inline
from memhooks.core.redact import scrub
from memhooks.serve.tools import Tools

_INSTRUCTIONS = (
    "This project's memory. Unless a hook has already handed you memories of a file, recall before editing it."
)
_READS = ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_DELETES = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)
_HINTS = {
    **dict.fromkeys(["recall", "why", "check", "search", "timeline", "get", "graph", "status"], _READS),
    **dict.fromkeys(["note", "remember", "view"], _ADDS),  # a client should ask before a port is opened
    **dict.fromkeys(["forget", "consolidate"], _DELETES),
}
_ERROR_BYTES = 1000


class _Server(MCPServer[Any]):
    async def list_tools(self) -> list[Tool]:
        """Without empty defaults, which say nothing that `required` does not, and are paid for on every turn."""
        tools = await super().list_tools()
        for schema in (schema for tool in tools for schema in tool.input_schema["properties"].values()):
            if not schema.get("default", True):
                del schema["default"]
        return tools


def build(directory: str) -> MCPServer[Any]:
    server = _Server("memhooks", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    tools = Tools(directory)
    for name, hints in _HINTS.items():
        method = getattr(tools, name)
        description = " ".join(method.__doc__.split())
        server.add_tool(_naming_causes(method), description=description, annotations=hints, structured_output=False)
    return server


def _naming_causes(method: Callable[..., str]) -> Callable[..., str]:
    """The SDK hides the text of any error but its own, and the model needs ours to correct its call."""

    @functools.wraps(method)
    def call(**arguments: Any) -> str:
        try:
            return method(**arguments)
        except (MemHooksError, OSError) as error:
            raise ToolError(inline(scrub(str(error)), _ERROR_BYTES)) from None

    return call
