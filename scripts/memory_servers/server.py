"""What the servers share: a scratch home, a free port, and processes that end with the `with` block."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import httpx

from scripts.memory_servers import install

HERE = Path(__file__).parent
_START_SECONDS = 480
_OFFLINE = {
    "DO_NOT_TRACK": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
}


@dataclass(frozen=True)
class Seed:
    """One memory to store as it is, with no language model."""

    text: str
    date: str = "2025-03-01"
    tags: Sequence[str] = ()
    paths: Sequence[str] = ()
    source: str = ""  # comes back in `Memory.source`, so that a benchmark can tell which seed was found


class Server:
    kind = ""
    key = ""  # what the server demands, if anything

    def __enter__(self) -> Self:
        self.home = Path(tempfile.mkdtemp(prefix=f"memhooks-{self.kind}-"))
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=600, trust_env=False)
        self._processes: list[subprocess.Popen[bytes]] = []
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.http.close()
        for process in reversed(self._processes):
            process.terminate()
            try:
                process.wait(60)
            except subprocess.TimeoutExpired:
                process.kill()
        shutil.rmtree(self.home, ignore_errors=True)

    def start(self) -> None:
        raise NotImplementedError

    def seed(self, bank: str, seeds: Sequence[Seed]) -> None:
        raise NotImplementedError

    def contents(self) -> Any:
        """Everything stored, to compare before and after a recall."""
        raise NotImplementedError

    def config(self, bank: str) -> str:
        """Its table in the user's config. The key is expected in MEMORY_SERVER_KEY."""
        key = 'key_env = "MEMORY_SERVER_KEY"\n' if self.key else ""
        return f'[backends.{self.kind}]\nurl = "{self.url}"\nbank = "{bank}"\n{key}'

    def call(self, method: str, path: str, body: Any = None, **params: Any) -> Any:
        reply = self.http.request(method, path, json=body, params=params)
        if reply.is_error:
            raise RuntimeError(f"{self.kind}: {method} {path}: {reply.status_code} {reply.text}")
        return reply.json()

    def launch(self, command: Sequence[object], variables: dict[str, str], ready: str, **options: Any) -> None:
        """Start a process that sees none of the user's variables, and wait until the URL `ready` answers."""
        variables = {"PATH": os.environ["PATH"], "HOME": str(self.home), "LANG": "C.UTF-8", **variables}
        variables |= _OFFLINE
        log = self.home / f"{len(self._processes)}.log"
        with log.open("wb") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            process = subprocess.Popen([*map(str, command)], cwd=self.home, env=variables, **streams, **options)
        self._processes.append(process)
        deadline = time.monotonic() + _START_SECONDS
        while process.poll() is None and time.monotonic() < deadline:
            try:
                if self.http.get(ready, timeout=5).is_success:
                    return
            except httpx.TransportError:
                pass
            time.sleep(0.3)
        raise RuntimeError(f"{self.kind} did not start:\n{log.read_text(errors='replace')[-4000:]}")

    def launch_embedder(self) -> str:
        """Serve MiniLM as an OpenAI-style API, and return its address."""
        port = free_port()
        url = f"http://127.0.0.1:{port}/v1"
        self.launch([install.embedder() / "python", "-P", HERE / "embedder.py", install.minilm(), port], {}, url)
        return url


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def batches(seeds: Sequence[Seed], size: int = 100) -> list[Sequence[Seed]]:
    return [seeds[start : start + size] for start in range(0, len(seeds), size)]
