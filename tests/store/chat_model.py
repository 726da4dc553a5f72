"""A stand-in for a language model behind OpenAI's chat protocol, which says or fails as it is told."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ChatModel(ThreadingHTTPServer):
    """`answer(body)` gives a status to fail with, bytes for the whole reply, or the message: as text or as JSON."""

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer if callable(answer) else lambda body: answer
        self.url = f"http://127.0.0.1:{self.server_address[1]}/v1"
        self.bodies, self.keys = [], []
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    @property
    def texts(self):
        return [body["messages"][-1]["content"] for body in self.bodies]

    def table(self, name="toy", header="[summaries]"):
        return f'{header}\nurl = "{self.url}"\nmodel = "{name}"\n'

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """A caller that has timed out hangs up."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200 if self.path == "/v1/models" else 404, b'{"data": []}')

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.bodies.append(body)
        self.server.keys.append(self.headers["authorization"])
        answer = self.server.answer(body) if self.path == "/v1/chat/completions" else 404
        if isinstance(answer, int):
            self._send(answer, b'{"error": {"message": "not now"}}')
        elif isinstance(answer, bytes):
            self._send(200, answer)
        else:
            content = answer if isinstance(answer, str) else json.dumps(answer)
            self._send(200, json.dumps({"choices": [{"message": {"content": content}}]}).encode())

    def _send(self, status, content):
        self.send_response(status)
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass
