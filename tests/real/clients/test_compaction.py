"""Each client is given a small context window and a long prompt, so that it compacts by itself."""

import json

import pytest

from tests.real.clients.harness import converse
from tests.real.clients.story import MEMORY, PROMPT, READS

pytestmark = pytest.mark.real

RESTORED = "## Context restored after compaction"
LONG = "ok " * 35_000


def assert_restored(talk):
    assert MEMORY in talk.sent[1]
    after = talk.sent[-1].rpartition(RESTORED)
    assert after[1]
    assert MEMORY in after[2]


def test_codex(shop):
    shop.run("install", "codex")
    limit = ["-c", "model_auto_compact_token_limit=30000"]
    assert_restored(converse("codex", shop.root, [PROMPT, LONG, "continue"], [READS["codex"]], arguments=limit))


def test_gemini(shop):
    shop.write(".gemini/settings.json", json.dumps({"model": {"compressionThreshold": 0.005}}))
    shop.run("install", "gemini")
    assert_restored(converse("gemini", shop.root, [PROMPT, LONG, "ok", "continue"], [READS["gemini"]]))


def test_hermes(shop, home):
    (home / ".hermes").mkdir()
    config = "model: {context_length: 64000}\ncompression: {protect_first_n: 0, protect_last_n: 1}\n"
    (home / ".hermes/config.yaml").write_text(config)
    shop.run("install", "hermes")
    assert_restored(converse("hermes", shop.root, [PROMPT, LONG, LONG], [READS["hermes"], *["terminal:true"] * 2]))


def test_opencode(shop):
    model = {"limit": {"context": 30_000, "output": 1000}}
    shop.write("opencode.json", json.dumps({"provider": {"fake": {"models": {"fake": model}}}}))
    shop.run("install", "opencode")
    assert_restored(converse("opencode", shop.root, [PROMPT, LONG], [READS["opencode"]]))
