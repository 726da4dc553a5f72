"""An MCP server with one tool that reads a file."""

from pathlib import Path

from mcp.server import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("files")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def show(path: str) -> str:
    return Path(path).read_text()


server.run()
