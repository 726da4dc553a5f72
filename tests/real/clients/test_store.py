"""The MCP server and capture, with the real Claude Code."""

import pytest

from tests.real.clients.harness import converse
from tests.store import shared_files

pytestmark = pytest.mark.real


def test_claude_code_uses_the_registered_mcp_server(example):
    example.run("install", "claude", "--mcp", "--user")
    steps = [
        'mcp__memhooks__search:{"query": "clock skew", "detail": "detailed"}',
        'mcp__memhooks__remember:{"text": "Kiosks sleep at night.", "paths": ["auth"]}',
    ]
    talk = converse("claude", example.root, ["hello"], steps, ["--allowedTools", "mcp__memhooks"])
    assert ["Kiosk clocks drift" in sent for sent in talk.sent[:2]] == [False, True]
    assert [file.read_text().endswith("Kiosks sleep at night.\n") for file in shared_files(example)] == [True]


def test_a_captured_conversation_reaches_the_next_one(example):
    example.run("install", "claude")
    example.run("capture", "on")
    steps = ['Write:{"file_path": "$PROJECT/banner.css", "content": "a {}"}', "say:Tablets still need a check."]
    converse("claude", example.root, ["Move the kiosk banner to the top"], steps)
    sent = converse("claude", example.root, ["hello"]).sent[0]
    assert "Task: Move the kiosk banner to the top\n> Files: banner.css\n> Outcome: Tablets still need a check." in sent
