"""The mem0 engine, with MiniLM and Qdrant's embedded mode. A bank is a `user_id`."""

from collections.abc import Sequence
from typing import Any

from scripts.memory_servers import install
from scripts.memory_servers.server import HERE, Seed, Server


def python() -> str:
    return str(install.environment("mem0-2.2.1", "mem0ai==2.2.1") / "python")


class Mem0(Server):
    kind = "mem0"
    key = "key-of-the-test-server"

    def start(self) -> None:
        self.http.headers["X-API-Key"] = self.key
        command = [python(), "-P", HERE / "mem0_shim.py", self.launch_embedder(), self.port, self.key]
        variables = {"MEM0_TELEMETRY": "false", "MEM0_DIR": str(self.home / "mem0"), "OPENAI_API_KEY": "unused"}
        self.launch(command, variables, "/everything")

    def seed(self, bank: str, seeds: Sequence[Seed]) -> None:
        for seed in seeds:
            metadata = {"created_at": f"{seed.date}T12:00:00+00:00", "tags": [*seed.tags], "source": seed.source}
            body = {"messages": seed.text, "user_id": bank, "metadata": metadata, "infer": False}
            self.call("POST", "/memories", body)

    def contents(self) -> Any:
        return self.call("GET", "/everything")
