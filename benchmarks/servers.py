"""What a hook costs with a server connected: `python -m benchmarks.servers CLONE`.

Each figure is a whole process, as a multiple of `python -c pass` in the same run. The server is on this machine and
answers at once, in Hindsight's shape. `local` is asked beside it, and the hook file has two cues.
"""

import argparse
import json
import tempfile
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from benchmarks import timing
from benchmarks.fanout import Server
from benchmarks.peer_hooks import compare, connected, first_prompt
from benchmarks.speed import Bench
from scripts.memory_servers import Hindsight


class Echo(BaseHTTPRequestHandler):
    """Three memories for each query, in its own words, so that a hook has something to give."""

    def do_POST(self) -> None:
        query = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["query"]
        hits = [{"id": f"{n} {query}", "text": f"Note {n}: {query}", "scores": {"semantic": 0.9}} for n in range(3)]
        self.reply({"results": hits})

    def do_GET(self) -> None:
        self.reply({"items": []})

    def reply(self, value: object) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *arguments: object) -> None:
        pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--rounds", type=int, default=20)
    args = parser.parse_args()
    with Server(("127.0.0.1", 0), Echo) as echo, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        threading.Thread(target=echo.serve_forever, daemon=True).start()
        server = Hindsight()
        server.url = f"http://127.0.0.1:{echo.server_port}"
        bench = Bench(args.clone, Path(folder, "bench"), timing.fresh_install(Path(folder)))
        connected(bench.prepare(), server)
        cases = {f"{moment} that recalls": bench.hook(moment) for moment in ("prompt", "read", "edit")}
        cases["prompt after a start"] = first_prompt(bench)
        compare(bench, {"a server that answers at once": cases}, args.rounds)
        echo.shutdown()


if __name__ == "__main__":
    main()
