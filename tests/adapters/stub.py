"""A loopback server that records what it is sent, and answers as a test tells it to."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from memhooks_adapters.adapter import Adapter
from tests.support import write_config

KEY = "a-key-that-looks-like-none"


@dataclass
class Call:
    method: str
    path: str
    params: dict
    body: object
    headers: Message


class Stub(ThreadingHTTPServer):
    """`answer(call)` gives a JSON value, or (status, value), or an iterator over the raw bytes of a whole reply."""

    request_queue_size = 128

    def __init__(self, answer=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = []
        self.stopping = threading.Event()
        if answer:
            self.answer = answer

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.stopping.set()
        self.shutdown()
        self.server_close()

    def answer(self, call):
        """Nothing found, in every backend's shape."""
        return {"results": [], "observations": [], "items": [], "roots": [], "result": {"memories": []}}

    def everything_sent(self):
        return "\n".join(f"{call} {call.headers}" for call in self.calls)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        self.server.calls.append(call := Call(self.command, url.path, dict(parse_qsl(url.query)), body, self.headers))
        reply = self.server.answer(call)
        if not hasattr(reply, "__next__"):
            status, value = reply if isinstance(reply, tuple) else (200, reply)
            reply = raw(status, json.dumps(value).encode())
        with suppress(OSError):
            for chunk in reply:
                self.wfile.write(chunk)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


def take_a_hooks_path(monkeypatch):
    """Have commands call as hooks do: on a plain socket, and without the MCP SDK."""
    usual = Adapter._calls
    monkeypatch.setattr(
        Adapter, "_calls", lambda self, request, *rest: usual(self, request.replace(unasked=True), *rest)
    )


def raw(status, body=b"", *headers):
    yield "\r\n".join([f"HTTP/1.0 {status} -", *headers, f"Content-Length: {len(body)}", "", ""]).encode() + body


def configure(url, kind="mem0", table="", project="", others=()):
    """A user's config with one backend, named as its kind, whose key is in MEMORY_SERVER_KEY."""
    backends = json.dumps([*others, kind])
    backend = f'[backends.{kind}]\nurl = "{url}"\nkey_env = "MEMORY_SERVER_KEY"\n{table}'
    return write_config(f'[defaults]\nbackends = {backends}\nbanks = ["shop", "docs"]\n{project}\n{backend}\n')


def hook_file(project, name="MEMHOOKS.md", **fields):
    project.write(name, f"---\n{json.dumps(fields)}\n---\n")


def found(*texts, score=0.9, **fields):
    """A reply of mem0's."""
    return {"results": [{"id": f"m{n}", "memory": text, "score": score, **fields} for n, text in enumerate(texts)]}
