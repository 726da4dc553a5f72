"""The file format, which every later release must read."""

from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from memhooks.local.records.reader import Record, parse_record, read_record
from memhooks.store.document import render

(FROZEN,) = (Path(__file__).parent / "frozen").iterdir()
TEXT = "Refunds are never retried.\n\nThe bank pays out every request that reaches it, even a repeated one."
FIELDS = {
    "id": "k7m2x9qd",
    "type": "decision",
    "importance": "high",
    "date": "2025-03-14",
    "paths": ["billing/refund.py", "web/[id]/page.tsx"],
    "tags": ["payments", "no"],
    "supersedes": ["r4tw8hbn"],
}
MEANT = Record(**FIELDS | {"importance": 0.75}, title="Refunds are never retried.", text=TEXT, status="", mentions=[])


def test_the_frozen_sample_is_read_and_written():
    assert read_record(str(FROZEN)) == MEANT
    assert render(FIELDS, TEXT) == FROZEN.read_text()


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("  - ", "\t- "),
        ("  - ", "* "),
        ("'", ""),
        ("'no'", "“no”"),
        ("type: decision", "Type:   Decision"),
        ("type: decision", "type:decision"),
        ("importance: high", "importance: HIGH  # for now"),
        ("2025-03-14", "2025/3/14"),
        ("2025-03-14", "2025-03-14T09:30:00Z"),
        ("tags:\n  - payments\n  - 'no'", "tags: payments, no"),
        ("tags:\n  - payments\n  - 'no'", "tags: [payments, 'no'"),
        ("billing/refund.py", ".\\billing\\refund.py"),
        ("supersedes:\n  - r4tw8hbn", "supersedes: r4tw8hbn\nwhy: see: the outage"),
        ("---\n", "--- \n"),
        ("- ", "-\N{NO-BREAK SPACE}"),
        ("The bank", "\x1b[1;32mThe bank\x1b[0m"),
    ],
)
def test_a_file_as_people_type_it(clean, typed):
    assert parse_record(FROZEN.read_text().replace(clean, typed), "") == MEANT


def test_spaces_after_the_first_line_are_not_part_of_the_title():
    assert parse_record("Never round.  \nSum first.", "").title == "Never round."


def test_prose_between_two_rules_is_not_frontmatter():
    assert "Never round" in parse_record("---\nNever round early.\n---\nSum first.", "").text


def test_a_sentence_about_a_status_does_not_retire_a_stored_memory():
    assert parse_record(render(FIELDS, "Status rejected means that the card was stolen."), "").status == ""


labels = st.text(st.characters(categories=["L", "N", "P", "S"]) | st.just(" "), min_size=1, max_size=12).map(str.strip)


@given(st.lists(labels.filter(bool), min_size=1, max_size=4))
def test_any_yaml_reader_gets_the_tags_back(tags):
    assert yaml.safe_load(render({"tags": tags}, "text").split("---\n")[1]) == {"tags": tags}


@given(st.lists(st.sampled_from(["---\n", "id:", "tags:", " - ", "[", "{", "*a", "&a ", "\n", "\t", "'", "x", ": "])))
def test_the_reader_never_fails(pieces):
    record = parse_record("---\n" + "".join(pieces) + "\n---\nKept.", "")
    assert record.text.endswith("Kept.")
