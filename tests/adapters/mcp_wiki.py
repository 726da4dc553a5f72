"""A memory server on the official MCP SDK: over standard streams, or with a port over HTTP.

There, `/new` refuses the handshake as a server of the 2026-07-28 revision alone would, `/old` refuses that revision,
and `/forgetful` is `/old` but loses the session of every other tool call.
"""

import itertools
import json
import os
import sys

import uvicorn
from mcp import types
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.shared.message import ServerMessageMetadata
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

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


@server.tool(structured_output=False)
def resource(query: str):
    contents = types.TextResourceContents(uri=f"wiki://{query}", text=f"About {query}")
    return types.EmbeddedResource(type="resource", resource=contents)


@server.tool(structured_output=False)
def picture(query: str):
    return types.ImageContent(type="image", data="AAAA", mime_type="image/png")


@server.tool()
async def pings(query: str, context: Context) -> str:
    on_this_call = ServerMessageMetadata(related_request_id=context.request_context.request_id)
    await context.session.send_request(types.PingRequest(), types.EmptyResult, metadata=on_this_call)
    return f"About {query}"


@server.tool()
def dies(query: str) -> str:
    os._exit(1)


@server.custom_route("/health", methods=["GET"])
async def health(request):
    return Response()


usual, tool_calls = server.streamable_http_app(), itertools.count()


async def app(scope, receive, send):
    if scope.get("path") not in ("/new", "/old", "/forgetful"):
        return await usual(scope, receive, send)
    request = Request(scope, receive)
    unread = [{"type": "http.request", "body": (body := await request.body())}]
    if (request.headers.get("mcp-protocol-version") == "2026-07-28") != (scope["path"] == "/new"):
        error = {"code": -32600, "message": "Unsupported protocol version"}
        return await JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, 400)(scope, receive, send)
    if scope["path"] == "/forgetful" and b"tools/call" in body and next(tool_calls) % 2 == 0:
        scope["headers"] = [(name, b"0" if name == b"mcp-session-id" else value) for name, value in scope["headers"]]

    async def again():
        return unread.pop() if unread else await receive()

    return await usual(scope | {"path": "/mcp"}, again, send)


if sys.argv[1:]:
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]))
else:
    server.run()
