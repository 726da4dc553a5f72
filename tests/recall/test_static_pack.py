"""`memhooks pack`."""

import json
import re

import pytest

from memhooks.maintain.pack_block import END, START

ASK = ("pack", "--prompt", "more attempts", "billing/charge.py")


def test_each_entry_has_type_title_id_score_and_source(example):
    text = example.run(*ASK).stdout
    assert text.startswith("## Memory Pack\n")
    assert re.search(
        r"\d\. \[commit\] ID: \w{12} \| score: 0\.\d\d \| source: local.*\n> Raise charge attempts to six", text
    )
    assert "> The gateway locks a merchant out for 15 minutes after three quick retries of one charge." in text


def test_a_work_item_on_standard_input(example):
    item = {"title": "more attempts", "files": [{"path": "billing/charge.py"}]}
    assert example.run("pack", stdin=json.dumps(item)).stdout == example.run(*ASK).stdout
    assert "clock skew" in example.run("pack", stdin="tolerate clock skew").stdout
    assert "not valid JSON" in example.run("pack", stdin='{"title":', status=2).stderr
    assert "no work item" in example.run("pack", status=2).stderr


def test_an_empty_pack_lists_what_was_tried(example):
    text = example.run(*ASK, "--min-score", "1").stdout
    assert "No memories. Queries tried:\n> more attempts\n> Which outage billed customers twice?" in text


def test_it_stays_within_ten_entries_and_2000_tokens(project):
    for number in range(14):
        project.commit(f"Tune walrus pool {number}\n\n" + f"reason{number} " * 400, {"a.py": str(number)})
    text = project.run("pack", "a.py").stdout
    assert len(re.findall(r"(?m)^\d+\. ", text)) == 10
    assert len(text) <= 8000
    assert "[…]" in text


def test_into_replaces_its_own_block_and_nothing_else(example):
    before = f"\ufeff# Rules\r\n\r\n```\r\n{START}\r\n```\r\n".encode()
    path = example.write("CLAUDE.md", before)
    example.run(*ASK, "--into", "CLAUDE.md")
    path.write_bytes(path.read_bytes() + b"After\r\n")
    example.run("pack", "auth/tokens.py", "--into", "CLAUDE.md")
    data = path.read_bytes()
    assert data.startswith(before + f"\r\n{START}\r\n## Memory Pack".encode())
    assert data.endswith(f"{END}\r\nAfter\r\n".encode())
    assert (b"clock skew" in data, b"merchant" in data, b"\n" in data.replace(b"\r\n", b"")) == (True, False, False)


@pytest.mark.parametrize("opening", ["", "```\nnever closed\n"])
def test_into_twice_gives_the_same_bytes(example, opening):
    path = example.write("CLAUDE.md", opening)
    example.run(*ASK, "--into", "CLAUDE.md")
    once = path.read_bytes()
    example.run(*ASK, "--into", "CLAUDE.md")
    assert path.read_bytes() == once


def test_into_refuses_a_lone_marker_and_a_link_out_of_the_repository(example, tmp_path):
    path = example.write("CLAUDE.md", f"a\n{START}\nmine\n")
    assert "CLAUDE.md: line 2" in example.run(*ASK, "--into", "CLAUDE.md", status=1).stderr
    assert path.read_text() == f"a\n{START}\nmine\n"
    (example.root / "AGENTS.md").symlink_to(tmp_path / "outside.md")
    example.run(*ASK, "--into", "AGENTS.md", status=1)
    assert not (tmp_path / "outside.md").exists()
