"""The viewer's web server: on loopback, and for its own page alone. It changes nothing but mutes."""

import contextlib
import json
import os
import socket
from collections.abc import Awaitable, Callable
from importlib.resources import files

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from memhooks.core.errors import MemHooksError, UsageError
from memhooks.serve import views

LOOPBACK = "127.0.0.1"
_REFUSAL = "Only the viewer's own page may ask this."
_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_HEADERS = {
    # Trusted types make the browser itself refuse to turn a string into markup.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise MemHooksError(f"cannot listen on port {port}: {cause}; choose another with --port") from None


def serve(root: str, listener: socket.socket) -> None:
    config = uvicorn.Config(_application(root), log_level="warning", ws="none", timeout_graceful_shutdown=2)
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _application(root: str) -> Starlette:
    routes = [_answering(f"/api/{view.__name__}", root, view) for view in views.ALL]
    routes += [_acting(f"/api/{action.__name__}", root, action) for action in views.ACTIONS]
    for asset in (files("memhooks.serve") / "page").iterdir():
        if media_type := _MEDIA_TYPES.get(asset.name.rpartition(".")[2]):
            routes.append(_sending("/" + asset.name.removesuffix("index.html"), asset.read_bytes(), media_type))
    # Checking Host stops a site that points its own name at this machine.
    hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"], www_redirect=False)
    return Starlette(routes=routes, middleware=[hosts, Middleware(BaseHTTPMiddleware, dispatch=_guard)])


def _answering(path: str, root: str, view: views.View) -> Route:
    return Route(path, lambda request: _answer(view, root, request.query_params))


def _acting(path: str, root: str, action: views.View) -> Route:
    async def endpoint(request: Request) -> Response:
        # Every browser names the page behind a POST, even one too old to send Sec-Fetch-Site.
        if request.headers.get("Origin") != f"http://{request.headers['Host']}":
            return PlainTextResponse(_REFUSAL, 403)
        return await run_in_threadpool(_answer, action, root, request.query_params)

    return Route(path, endpoint, methods=["POST"])


def _answer(view: views.View, root: str, parameters: views.Parameters) -> Response:
    try:
        return _PlainJSON(view(root, parameters))
    except (MemHooksError, OSError) as error:
        return _PlainJSON({"error": str(error)}, 400 if isinstance(error, UsageError) else 422)


def _sending(path: str, content: bytes, media_type: str) -> Route:
    return Route(path, lambda request: Response(content, media_type=media_type))


async def _guard(request: Request, forward: Callable[[Request], Awaitable[Response]]) -> Response:
    """Another site cannot read our answers, but it could make us ask the user's memory servers."""
    is_foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    if is_foreign and request.url.path != "/":
        return PlainTextResponse(_REFUSAL, 403, _HEADERS)
    response = await forward(request)
    response.headers.update(_HEADERS)
    return response


class _PlainJSON(JSONResponse):
    def render(self, content: object) -> bytes:
        """As ASCII, since a file name need not be valid UTF-8."""
        return json.dumps(content).encode()
