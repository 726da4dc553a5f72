"""The real mem0 engine behind the routes of its self-hosted server, which is in no package.

It runs in mem0's environment: mem0_shim.py EMBEDDER_URL PORT KEY.
"""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from mem0 import Memory

embedder, port, key = sys.argv[1:]
engine = Memory.from_config(
    {
        "vector_store": {"provider": "qdrant", "config": {"path": "qdrant", "embedding_model_dims": 384}},
        "embedder": {"provider": "openai", "config": {"openai_base_url": embedder, "embedding_dims": 384}},
        "llm": {"provider": "openai", "config": {"openai_base_url": embedder}},  # built, but never called
    }
)
one_at_a_time = threading.Lock()  # Qdrant's embedded mode is not thread-safe


def answer(method, path, query, body):
    if (method, path) == ("POST", "/search"):
        known = ("query", "filters", "top_k", "threshold", "explain", "show_expired")
        return engine.search(**{name: body[name] for name in known if name in body})
    if (method, path) == ("GET", "/memories"):
        return engine.get_all(top_k=int(query.pop("top_k", 20)), filters=query)
    if method == "GET" and path.startswith("/memories/"):
        return engine.get(path.removeprefix("/memories/"))
    if (method, path) == ("POST", "/memories"):
        return engine.add(body.pop("messages"), **body)
    if (method, path) == ("GET", "/everything"):  # ours, for comparing before and after
        return {point.id: point.payload for point in engine.vector_store.list(top_k=100_000)[0]}
    raise LookupError("Not Found")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        try:
            if self.headers.get("X-API-Key") != key:
                raise PermissionError("Invalid API key.")
            with one_at_a_time:
                status, value = 200, answer(self.command, url.path, dict(parse_qsl(url.query)), body)
        except (PermissionError, LookupError, ValueError) as error:
            status, value = {PermissionError: 401, LookupError: 404}.get(type(error), 400), {"detail": str(error)}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    do_POST = do_GET


ThreadingHTTPServer.request_queue_size = 128
ThreadingHTTPServer(("127.0.0.1", int(port)), Handler).serve_forever()
