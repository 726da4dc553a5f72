"""The Hindsight server, with its embedded Postgres, MiniLM and its own mock language model."""

import os
import time
from collections.abc import Sequence
from typing import Any

from scripts.memory_servers import install
from scripts.memory_servers.server import Seed, Server, batches, free_port

_BANKS = "/v1/default/banks"


class Hindsight(Server):
    kind = "hindsight"
    key = "key-of-the-test-server"

    def start(self) -> None:
        self.http.headers["Authorization"] = f"Bearer {self.key}"
        folder = install.environment_for_anyone("hindsight-1.2.0", "hindsight-api-slim[embedded-db,local-onnx]==1.2.0")
        model = install.minilm()
        settings = {
            "DATABASE_URL": f"pg0://memhooks:{free_port()}",
            "LLM_PROVIDER": "mock",
            "RERANKER_PROVIDER": "rrf",
            "RETAIN_EXTRACTION_MODE": "chunks",
            "ENABLE_OBSERVATIONS": "false",
            "OTEL_TRACES_ENABLED": "false",
            "EMBEDDINGS_PROVIDER": "onnx",
            "EMBEDDINGS_ONNX_MODEL_PATH": str(model / "onnx/model.onnx"),
            "EMBEDDINGS_ONNX_TOKENIZER_NAME_OR_PATH": str(model),
            "EMBEDDINGS_ONNX_MAX_TOKENS": "256",  # MiniLM's own limit
            "EMBEDDINGS_ONNX_BATCH_SIZE": "1",  # a batch is padded to its longest text, which makes seeding slow
            "EMBEDDINGS_ONNX_CPU_MEM_ARENA": "true",
            "EMBEDDINGS_ONNX_QUERY_PREFIX": "",
            "EMBEDDINGS_ONNX_PASSAGE_PREFIX": "",
            "TENANT_EXTENSION": "hindsight_api.extensions.builtin.tenant:ApiKeyTenantExtension",
            "TENANT_API_KEY": self.key,
        }
        variables = {f"HINDSIGHT_API_{name}": value for name, value in settings.items()}
        user: dict[str, Any] = {}
        if install.IS_ROOT:  # Postgres refuses root
            os.chown(self.home, install.NOBODY, install.NOBODY)
            user = {"user": install.NOBODY, "group": install.NOBODY, "extra_groups": []}
            variables["PATH"] = os.defpath
        command = [folder / "hindsight-api", "--host", "127.0.0.1", "--port", self.port]
        self.launch(command, variables, "/health", **user)

    def seed(self, bank: str, seeds: Sequence[Seed]) -> None:
        for batch in batches(seeds):
            items = [
                {"content": seed.text, "tags": [*seed.tags], "timestamp": f"{seed.date}T12:00:00Z"}
                | ({"context": seed.source} if seed.source else {})
                for seed in batch
            ]
            self.call("POST", f"{_BANKS}/{bank}/memories", {"items": items})

    def seed_page(self, bank: str, name: str, query: str) -> None:
        """The server writes a page's body itself, so with the mock model it reads "mock response"."""
        pages = f"{_BANKS}/{bank}/knowledge-base/pages"
        body = {"name": name, "source_query": query, "trigger": {"fact_types": ["world"], "mode": "full"}}
        self._wait_until_written(f"{pages}/{self.call('POST', pages, body)['page_id']}", "body")

    def seed_mental_models(self, bank: str, names: Sequence[str], query: str) -> None:
        models = f"{_BANKS}/{bank}/mental-models"
        for model in [self.call("POST", models, {"name": name, "source_query": query}) for name in names]:
            self._wait_until_written(f"{models}/{model['mental_model_id']}", "content")

    def contents(self) -> Any:
        banks = [bank["bank_id"] for bank in self.call("GET", _BANKS)["banks"]]
        parts = ("memories/list", "knowledge-base/tree", "documents", "mental-models")
        return {bank: [self.call("GET", f"{_BANKS}/{bank}/{part}") for part in parts] for bank in banks}

    def _wait_until_written(self, path: str, field: str) -> None:
        for _ in range(240):
            if "mock" in (self.call("GET", path)[field] or ""):
                return
            time.sleep(0.5)
        raise RuntimeError(f"Hindsight did not write {path}")
