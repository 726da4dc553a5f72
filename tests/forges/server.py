"""A loopback server with the part of GitHub's REST API that an import reads."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

TOKEN = "plain-words-that-no-scanner-knows"
PAGE = 2


class Server(ThreadingHTTPServer):
    """`fault(path)` may give a status, headers and a body to answer with instead."""

    def __init__(self, pulls=()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pulls = list(pulls)
        self.asked = []
        self.fault = lambda path: None
        self.address = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def handle_error(self, *arguments):
        """A killed client breaks the pipe."""

    def answer(self, target, headers):
        self.asked.append(target)
        if fault := self.fault(target):
            return fault
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {}, {"message": "Bad credentials"}
        path, query = urlsplit(target).path, dict(parse_qsl(urlsplit(target).query))
        if (items := self._items(path, query)) is None:
            return 404, {}, {"message": "Not Found"}
        page, last = int(query.get("page", 1)), -(-len(items) // PAGE)
        pages = {"next": page + 1, "last": last} if page < last else {}
        links = [f'<{self.address}{path}?{urlencode(query | {"page": at})}>; rel="{rel}"' for rel, at in pages.items()]
        return 200, {"Link": ", ".join(links)} if links else {}, items[(page - 1) * PAGE : page * PAGE]

    def _items(self, path, query):
        if not (match := re.fullmatch(r"/api/v3/(?:repos/acme/shop|repositories/7)/(\w+)(?:/(\d+)/(\w+))?", path)):
            return None
        kind, number, part = match.groups()
        if not number:
            pulls = [one["pull"] for one in self.pulls if query.get("state", "open") in ("all", one["pull"]["state"])]
            key = f"{query.get('sort', 'created')}_at"
            return sorted(pulls, key=lambda one: one[key], reverse=query.get("direction") == "desc")
        (whole,) = [one for one in self.pulls if one["pull"]["number"] == int(number)]
        return whole.get("discussion" if kind == "issues" else part, [])


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, body = self.server.answer(self.path, self.headers)
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(data)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass
