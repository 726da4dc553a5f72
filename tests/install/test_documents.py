"""The editors under the installer, on documents of every layout."""

import contextlib
import json
from functools import partial

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from memhooks.install.documents import jsonc, yaml_tree
from memhooks.install.documents.document import Document
from memhooks.install.documents.tree import DocumentError

LENIENT = partial(jsonc.parse, trailing_commas=True)
ENTRY = {"command": "a: 'b' # é\\", "list": [1]}
WORDS = st.text("ab #/*:,\"'\\\n{]é-", max_size=6)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)
SETTINGS = st.fixed_dictionaries(
    {"first": VALUES},
    optional={
        "hooks": st.fixed_dictionaries({"other": VALUES}, optional={"event": st.lists(VALUES, min_size=1, max_size=2)}),
        "last": VALUES,
    },
)


def add_then_remove(text, parse, value):
    document = Document(text, parse)
    document.add(("hooks", "event"), None, ENTRY)
    added = document.text
    listed = [*value.get("hooks", {}).get("event", []), ENTRY]
    expected = {**value, "hooks": {**value.get("hooks", {}), "event": listed}}
    document.remove(("hooks", "event", len(listed) - 1))
    return added, expected, document.text


@given(
    SETTINGS,
    st.sampled_from([None, 1, 4, "\t"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", " // c", " /* c */"]),
)
def test_json_comes_back_byte_for_byte(value, indent, newline, comment):
    text = json.dumps(value, indent=indent).replace("\n", comment + newline)
    added, expected, removed = add_then_remove(text, jsonc.parse, value)
    assert json.loads(added.replace(comment + newline, newline)) == expected
    assert removed == text


@settings(max_examples=200)
@given(
    SETTINGS,
    st.sampled_from([False, None, True]),
    st.sampled_from([2, 4]),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)
def test_yaml_comes_back_byte_for_byte(value, flow, indent, newline, ends_line):
    text = yaml.safe_dump(value, default_flow_style=flow, indent=indent, sort_keys=False, width=1000)
    text = ("# top\n" + text + "\n# end\n" if ends_line else text.rstrip("\n")).replace("\n", newline)
    added, expected, removed = add_then_remove(text, yaml_tree.parse, value)
    assert yaml.safe_load(added) == expected
    assert removed == text


@given(SETTINGS, st.sampled_from([None, 2]), st.sampled_from(["first", "hooks", "last"]))
def test_any_member_can_be_removed(value, indent, key):
    document = Document(json.dumps({key: 1, **value}, indent=indent), jsonc.parse)
    document.remove((key,))
    assert json.loads(document.text) == {name: item for name, item in value.items() if name != key}


def test_trailing_commas_stay_the_style():
    document = Document('{\n  "a": 1, // why\n}\n', LENIENT)
    document.add((), "b", 2)
    assert document.text == '{\n  "a": 1, // why\n  "b": 2,\n}\n'


@pytest.mark.parametrize("empty", ["", " null", " ~", " {}"])
def test_an_empty_yaml_value_is_filled_and_its_comment_kept(empty):
    document = Document(f"hooks:{empty}  # mine\nmodel: x\n", yaml_tree.parse)
    document.add(("hooks", "event"), None, "ours")
    assert document.text == "hooks:  # mine\n  event:\n    - ours\nmodel: x\n"
    document.remove(("hooks", "event", 0))
    assert document.text == "hooks:  # mine\nmodel: x\n"


def test_a_block_scalar_at_the_end_keeps_its_text():
    document = Document("soul: |\n  one\n  # two\n\n# end\n", yaml_tree.parse)
    document.add((), "b", 2)
    assert yaml.safe_load(document.text) == {"soul": "one\n# two\n", "b": 2}


@pytest.mark.parametrize("text", ["a: &shared [x]\nhooks: *shared\n", "a: 1\nhooks: &shared [x]\nb: *shared\n"])
def test_an_edit_that_would_reach_other_settings_is_refused(text):
    document = Document(text, yaml_tree.parse)
    with pytest.raises(DocumentError, match="alias") as caught:
        document.add(("hooks",), None, "ours")
    assert (caught.value.line, document.text) == (2, text)


@settings(max_examples=500)
@given(st.text('{}[],:"\\ \n1-ae.', max_size=12))
def test_the_json_reader_agrees_with_the_standard_one(text):
    try:
        expected = [json.loads(text)]
    except ValueError:
        expected = []
    try:
        found = [root.value] if (root := jsonc.parse(text)) else []
    except DocumentError:
        found = []
    assert found == expected


@settings(max_examples=500)
@given(
    st.lists(
        st.sampled_from(
            [
                "hooks:",
                " event:",
                "\n",
                "  ",
                "- ",
                " x",
                "#",
                " {}",
                "[",
                "]",
                " &a",
                " *a",
                " |",
                "---",
                "? ",
                "<<:",
                "\t",
                "\0",
            ]
        ),
        max_size=9,
    ).map("".join)
)
def test_any_yaml_is_edited_rightly_or_refused(text):
    with contextlib.suppress(DocumentError):
        document = Document(text, yaml_tree.parse)
        document.add(("hooks", "event"), None, "ours")
        assert yaml.safe_load(document.text)["hooks"]["event"][-1] == "ours"
        document.remove(("hooks", "event", len(document.get("hooks", "event")) - 1))
        assert "ours" not in document.text
