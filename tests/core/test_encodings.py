"""Text reads right however it was saved, and an edit keeps every other byte."""

import subprocess

import pytest

from examples.agent import Agent
from memhooks.core.errors import MemHooksError
from memhooks.core.files import decode, decode_exactly
from tests.hook.test_idle import probe

FRENCH, JAPANESE, RUSSIAN = "Décision prise à l'été", "なぜ再試行をやめたのか", "Почему убрали кэш?"
SAVED = [
    *((FRENCH + JAPANESE, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16")),
    ('<meta charset="latin1"> broke café', "utf-8"),
    ("ok ✅", "utf-8"),
    *((text, "cp1252") for text in (FRENCH, "naïve", "Don’t retry – ever", "Costs £5 or €6", "José Muñoz")),
    (JAPANESE, "shift_jis"),
    ("設計メモ", "shift_jis"),
    (RUSSIAN, "cp1251"),
]
SHAPES = ["{}", "---\nrecall_queries:\n  - {}\n---\n", "# Notes\n\n{}\n" + "We retry once, and no more.\n" * 100]


@pytest.mark.parametrize("shape", SHAPES, ids=["alone", "cue", "long"])
@pytest.mark.parametrize(("text", "encoding"), SAVED)
def test_text_reads_as_it_was_typed(text, encoding, shape):
    assert decode(shape.format(text).encode(encoding)) == shape.format(text)


@pytest.mark.parametrize("stray", [b"\x92", b"\xe9", b"\xff"])
@pytest.mark.parametrize("text", ["Décision révisée", FRENCH, JAPANESE, RUSSIAN])
def test_a_stray_byte_costs_only_itself(text, stray):
    assert decode(f"{text}\nit".encode() + stray + b"s\n") == f"{text}\nit\ufffds\n"


@pytest.mark.parametrize(
    "body", [JAPANESE.encode("shift_jis"), RUSSIAN.encode("cp1251"), FRENCH.encode() + b" it\x92s"]
)
def test_edits_keep_every_other_byte(project, body):
    hook_file = project.write("MEMHOOKS.md", b"---\ntags: a\n---\n" + body + b"\n")
    project.run("note", "Why retry?")
    assert hook_file.read_bytes() == b'---\ntags: a\nrecall_queries:\n  - "Why retry?"\n---\n' + body + b"\n"
    before = b'{"note": "' + body + b'"}\n'
    settings = project.write(".claude/settings.json", before)
    project.run("install", "claude")
    assert body in settings.read_bytes()
    project.run("uninstall", "claude")
    assert settings.read_bytes() == before


def test_a_text_that_would_not_encode_back_is_not_edited():
    with pytest.raises(MemHooksError, match="save it as UTF-8"):
        decode_exactly(JAPANESE.encode("cp932") + b"\x87\x90")  # the second code of ≒


@pytest.mark.parametrize(("text", "encoding"), [(JAPANESE, "shift_jis"), (RUSSIAN, "cp1251")])
def test_a_commit_that_does_not_name_its_encoding(project, text, encoding):
    who = "T <t@example.invalid> 1 +0000"
    raw = f"tree {project.git('write-tree')}\nauthor {who}\ncommitter {who}\n\nWalrus: {text}\n".encode(encoding)
    command = ["git", "hash-object", "-t", "commit", "-w", "--stdin"]
    commit = subprocess.run(command, cwd=project.root, input=raw, capture_output=True).stdout
    project.git("update-ref", "HEAD", commit.decode().strip())
    assert text in project.run("search", "walrus").stdout


def test_a_hook_reads_an_edited_file_without_the_detector(example):
    example.write("billing/note.py", f"# {FRENCH}\n")
    example.run("recall", "billing/note.py")
    agent = Agent(example.root)
    edit = {"file_path": "billing/note.py", "new_string": FRENCH}
    agent.send("PostToolUse", tool_name="Edit", tool_input=edit)
    assert "turbohtml" not in probe(agent, agent.payload("PostToolUse", tool_name="Edit", tool_input=edit))[1]
