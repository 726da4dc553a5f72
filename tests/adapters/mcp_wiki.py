"""A memory server on the official MCP SDK: over standard streams, or with a port over HTTP."""

import json
import os
import sys

from mcp.server import MCPServer
from starlette.responses import Response

server = MCPServer("wiki")


@server.tool()
def structured(query: str, limit: int = 5) -> list[dict[str, str]]:
    return [{"id": "w1", "text": f"About {query}", "source": os.getcwd(), "title": os.environ.get("WIKI_KEY", "")}]


@server.tool()
def json_text(query: str) -> str:
    return json.dumps({"results": [{"id": "w1", "memory": f"About {query}"}]})


@server.tool()
def prose(query: str) -> str:
    return f"About {query}"


@server.tool()
def dies(query: str) -> str:
    os._exit(1)


@server.custom_route("/health", methods=["GET"])
async def health(request):
    return Response()


if sys.argv[1:]:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
else:
    server.run()
