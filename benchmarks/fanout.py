"""Ten cues against a server that takes 300 ms a call, as multiples of one call: `python -m benchmarks.fanout`.

`recall` is timed inside a running process. `hook` is a whole process of a freshly installed wheel, imports and all.
With tags, each cue finds too little under the native filter, and is asked a second time without it.
"""

import argparse
import json
import os
import tempfile
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from benchmarks import timing
from examples.agent import Agent
from memhooks import api

CUES = [f"Why was decision number {number} taken?" for number in range(10)]
DELAY_SECONDS = 0.3


class SlowMem0(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        query = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["query"]
        time.sleep(DELAY_SECONDS)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"results": [{"id": query, "memory": f"Answer: {query}", "score": 0.9}]}).encode())

    def log_message(self, *arguments: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128


def measure(folder: Path, url: str, rounds: int) -> dict[str, float]:
    command = str(timing.fresh_install(folder) / "memhooks")
    os.environ.update(XDG_CONFIG_HOME=str(folder), XDG_CACHE_HOME=str(folder / "cache"))
    (folder / "memhooks").mkdir()
    config = f'[defaults]\nbackends = ["mem0"]\ndeadline = 10\n[backends.mem0]\nurl = "{url}"\n'
    (folder / "memhooks/config.toml").write_text(config)
    for name, tags in (("plain", []), ("tagged", ["billing"])):
        (folder / name).mkdir()
        (folder / name / "MEMHOOKS.md").write_text(f"---\n{json.dumps({'recall_queries': CUES, 'tags': tags})}\n---\n")

    def timed(work: Callable[[], str], answers: int) -> float:
        start = time.perf_counter()
        text = work()
        if text.count("Answer: ") != answers:
            raise RuntimeError(f"expected {answers} answers in:\n{text}")
        return time.perf_counter() - start

    direct = build_opener(ProxyHandler({}))
    return timing.medians(
        {
            "one call": lambda _: timed(lambda: direct.open(url, b'{"query": ""}').read().decode(), 1),
            "recall": lambda _: timed(lambda: api.recall(cwd=folder / "plain")["text"], 10),
            "recall, with tags": lambda _: timed(lambda: api.recall(cwd=folder / "tagged")["text"], 10),
            "hook": lambda _: timed(lambda: Agent(folder / "plain", command=command).prompt("ok"), 10),
            "hook, with tags": lambda _: timed(lambda: Agent(folder / "tagged", command=command).prompt("ok"), 10),
        },
        rounds,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    rounds = parser.parse_args().rounds
    with Server(("127.0.0.1", 0), SlowMem0) as server, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        seconds = measure(Path(folder), f"http://127.0.0.1:{server.server_port}", rounds)
        server.shutdown()
    for name, value in seconds.items():
        print(f"{name:<18}{value * 1000:6.0f} ms {value / seconds['one call']:5.2f} calls")


if __name__ == "__main__":
    main()
