"""Copilot CLI also runs the hooks in a project's Claude Code settings."""

import pytest

from tests.real.clients.harness import converse
from tests.real.clients.story import MEMORY, PROMPT, READS, TARGET
from tests.store import kept_files, settle

pytestmark = pytest.mark.real


@pytest.mark.parametrize("wired", [["claude"], ["claude", "copilot"]], ids=" and ".join)
@pytest.mark.parametrize(
    ("prompt", "counts"), [(PROMPT, [0, 1]), (f"Tidy up {TARGET}", [1, 1])], ids=["read", "prompt"]
)
def test_the_memory_comes_once_through_claude_codes_settings(shop, wired, prompt, counts):
    for runtime in wired:
        shop.run("install", runtime)
    talk = converse("copilot", shop.root, [prompt], [READS["copilot"]])
    assert [text.count(MEMORY) for text in talk.sent] == counts


def test_a_compaction_brings_it_back(shop):
    shop.run("install", "copilot")
    talk = converse("copilot", shop.root, [PROMPT, "/compact", "continue"], [READS["copilot"]])
    assert MEMORY in talk.sent[-1].partition("## Context restored after compaction")[2]


def test_capture_keeps_the_closing_message_that_only_the_transcript_has(shop):
    shop.run("install", "copilot")
    shop.run("capture", "on")
    converse("copilot", shop.root, ["Move the kiosk banner to the top"], ["say:The banner is now above the walrus."])
    settle(shop)
    assert any("above the walrus" in path.read_text() for path in kept_files())
