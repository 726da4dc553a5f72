"""A stand-in for an embedding model, behind Ollama's API on a free port. It knows a few groups of synonyms."""

import json
import random
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from memhooks.core.words import terms

SYNONYMS = ("billed charged", "twice double", "customers shoppers", "token credential", "expires lapses", "clock time")
CONCEPTS = {word: group for group in SYNONYMS for word in group.split()}
DIMENSIONS = 256


class ToyModel(ThreadingHTTPServer):
    """`seed` stands for the weights, and `offset` makes all texts look alike, as some real models do."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.texts = []
        self.seed, self.offset, self.delay, self.reply = 0, 0, 0, None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def vector(self, text):
        sources = [random.Random(f"{self.seed} {CONCEPTS.get(term, term)}") for term in terms(text) or [text]]
        return [sum(s.gauss() for s in sources) / len(sources) ** 0.5 + self.offset for _ in range(DIMENSIONS)]

    def handle_error(self, *details):
        """A client that has given up is part of some tests."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        model.texts += texts
        time.sleep(model.delay)
        body = model.reply or json.dumps({"embeddings": [*map(model.vector, texts)]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
