"""claude-mem's worker, with keyword search alone: its Chroma would download a model. A bank is a project."""

import json
import uuid
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from scripts.memory_servers import install
from scripts.memory_servers.server import Seed, Server, batches


class ClaudeMem(Server):
    kind = "claude-mem"

    def start(self) -> None:
        self.launch([*install.claude_mem(), "--daemon"], self.variables(), "/api/readiness")

    def variables(self) -> dict[str, str]:
        """The worker's settings, which also lead its hooks to it."""
        settings = {
            "DATA_DIR": str(self.home / "data"),
            "WORKER_HOST": "127.0.0.1",
            "WORKER_PORT": str(self.port),
            "CHROMA_ENABLED": "false",
            "TRANSCRIPTS_ENABLED": "false",
            "TELEMETRY": "0",
        }
        return {f"CLAUDE_MEM_{name}": value for name, value in settings.items()}

    def seed(self, bank: str, seeds: Sequence[Seed]) -> None:
        for batch in batches(seeds):
            shared = {"memory_session_id": uuid.uuid4().hex, "project": bank}
            session = shared | {"content_session_id": uuid.uuid4().hex, "user_prompt": "seed", "status": "completed"}
            body = {
                "sessions": [session | _dated("started_at", batch[0].date)],
                "observations": [shared | _observation(seed) for seed in batch],
            }
            self.call("POST", "/api/import", body)

    def contents(self) -> Any:
        return [self.call("GET", f"/api/{part}", limit=100) for part in ("observations", "summaries", "prompts")]


def _observation(seed: Seed) -> dict[str, Any]:
    title, _, narrative = seed.text.partition("\n")
    lists = {"facts": [], "concepts": [*seed.tags], "files_read": [], "files_modified": [*seed.paths]}
    fields = {"type": "decision", "title": title, "subtitle": seed.source, "narrative": narrative.strip()}
    return fields | {name: json.dumps(value) for name, value in lists.items()} | _dated("created_at", seed.date)


def _dated(name: str, date: str) -> dict[str, Any]:
    moment = f"{date}T12:00:00Z"
    return {name: moment, f"{name}_epoch": int(datetime.fromisoformat(moment).timestamp() * 1000)}
