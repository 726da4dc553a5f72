"""The OpenViking server, with MiniLM. A bank is a folder under viking://resources."""

import json
import time
import uuid
from collections.abc import Sequence
from typing import Any

from scripts.memory_servers import install
from scripts.memory_servers.server import Seed, Server


class OpenViking(Server):
    kind = "openviking"
    model_url = ""  # of an OpenAI-style language model, which only a digest needs

    def start(self) -> None:
        program = install.environment("openviking-0.5.2", "openviking==0.5.2") / "openviking-server"
        dense = {"provider": "openai", "api_base": self.launch_embedder(), "api_key": "unused", "model": "minilm"}
        settings = {
            "storage": {"workspace": str(self.home / "workspace")},
            "embedding": {"dense": dense | {"dimension": 384, "input": "text"}},
        }
        if self.model_url:
            settings["query_planner"] = dense | {"api_base": self.model_url, "model": "stand-in"}
        (self.home / "ov.conf").write_text(json.dumps(settings))
        self.launch([program, "--config", "ov.conf", "--host", "127.0.0.1", "--port", self.port], {}, "/ready")

    def seed(self, bank: str, seeds: Sequence[Seed]) -> None:
        """The server dates each file itself, to the second. A seed's date is lost, but the seeds keep their order."""
        for seed in seeds:
            time.sleep(1.05 - time.time() % 1)
            self.seed_file(bank, f"{seed.source or uuid.uuid4().hex[:8]}.md", seed.text, seed.tags)

    def seed_file(self, bank: str, name: str, text: str, tags: Sequence[str] = ()) -> None:
        folder = bank if bank.startswith("viking://") else f"viking://resources/{bank}"
        body = {"uri": f"{folder}/{name}", "content": text, "tags": [f"tag={tag}" for tag in tags]}
        options = {"mode": "create", "wait": True, "processing_mode": "vectors_only"}
        self.call("POST", "/api/v1/content/write", body | options)

    def contents(self) -> Any:
        entries = self.call("GET", "/api/v1/fs/ls", uri="viking://", recursive=True, output="original")["result"]
        return sorted((entry["uri"], entry["size"], entry["modTime"]) for entry in entries if not entry["isDir"])
