"""Whatever the file and whatever the note, a splice changes our own lines alone."""

import os

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from memhooks.core.errors import MemHooksError
from memhooks.hookfile import entries, text_of
from memhooks.hookfile.anchor_block import with_anchors
from memhooks.hookfile.document import Document
from memhooks.hookfile.entries import CUES
from memhooks.hookfile.parse import parse
from memhooks.maintain import notes
from tests.maintain.support import END, START, block
from tests.support import PROJECT_ROOT

ENCODINGS = [(b"", "utf-8"), (b"\xef\xbb\xbf", "utf-8"), (b"\xff\xfe", "utf-16-le"), (b"", "cp1252")]
FIELDS = [
    "schema: memhooks/v1",
    "tags: [b, a]   # unsorted",
    "# a comment",
    "",
    "x-other: |\n  text\n  ---\n  # no comment",
    "exclude:\n- café",
    "backends:\n  mem0: {top_k: 4}",
]
ENTRIES = [
    "- Why was PR #412 reverted?",
    "- 'Retry: why twice?'  # asked often",
    "# about the next\n- query: Why is tax rounded?\n  priority: 0.6\n  when:\n    roles:\n      - reviewer",
    "- >-\n  Why is this\n  folded?",
    '- {query: "Why inline?", tags: [a]}',
    "-\n  query: Why below its bullet?",
    "- query: Files? [scope: .]\n  resources:\n    - {name: old.py, kind: file}\n  tags: [memhooks:auto]",
]
BODIES = [
    "# Title",
    "Prose, with trailing spaces.  ",
    "---",
    f"```\n{START}\n- `example.py`\n{END}\n```",
    f"{START}\n## Anchors\nProse.\n- `m.py`\n{END}",
    "<!-- memhooks:notes:start -->\n- Why an old note?\n<!-- memhooks:notes:end -->",
    "<private>\nhidden\n</private>",
]


def some(choices, least=0):
    return st.lists(st.sampled_from(choices), unique=True, min_size=least)


@st.composite
def hook_files(draw):
    """Files whose cues, if any, are a block list, so that every splice is one of whole lines."""
    fields = [field.replace("v1", draw(st.sampled_from(["v1", "v2"]))) for field in draw(some(FIELDS))]
    if draw(st.booleans()):
        indent = draw(st.sampled_from(["", "  ", "    ", "\t"]))
        rows = [indent + row for entry in draw(some(ENTRIES, least=1)) for row in entry.split("\n")]
        fields.insert(draw(st.integers(0, len(fields))), "\n".join(["recall_queries:  # ours", *rows]))
    head = ["---", *fields, "---"] if fields or draw(st.booleans()) else ["Prose alone."]
    text = "\n".join([*head, *draw(some(BODIES))]) + "\n"
    mark, encoding = draw(st.sampled_from(ENCODINGS))
    return Document.read(mark + text.replace("\n", draw(st.sampled_from(["\n", "\r\n"]))).encode(encoding), "M.md")


def inserted(before, after):
    """The one run of lines that `after` has more. It fails if anything else differs."""
    assert (before.mark, before.encoding) == (after.mark, after.encoding)
    count = len(after.lines) - len(before.lines)
    at = next(at for at in range(len(before.lines) + 1) if after.lines[:at] + after.lines[at + count :] == before.lines)
    return after.lines[at : at + count]


def read(text):
    return Document.read(text.encode(), "MEMHOOKS.md")


def texts(document):
    return [text_of(cue) for cue in parse(document.data, "").fields.get(CUES, [])]


NOTES = st.text(min_size=1) | st.lists(
    st.sampled_from(
        [*"\"'#:-*[]{},&!|>%@`\\ \t→é日", ": ", " #", "---", "no", "null", START, END, "<<<<<<< ", "\u200b"]
    ),
    min_size=1,
).map("".join)


@given(hook_files(), NOTES, st.integers(0, 8))
@example(read("---\n---\n"), "Retry: why twice?", 0)
def test_any_note_is_new_lines_that_read_back_exactly_or_is_refused(document, note, position):
    try:
        note = notes._checked({"query": note})["query"]
    except MemHooksError:
        assert not note.strip() or not note.isprintable()
        return
    changed = entries.add(document, CUES, note, position)
    new = inserted(document, changed)
    assert sorted(texts(changed)) == sorted([*texts(document), note])
    assert len([line for line in new if line.strip() not in ("---", "recall_queries:")]) == 1
    assert {line.endswith("\r\n") for line in new} == {"\r\n" in document.text}
    assert yaml.safe_load(next(line for line in new if '"' in line).lstrip()) == [note]


@given(hook_files(), st.data())
def test_removing_any_cue_takes_its_lines_alone(document, data):
    if document.entries(CUES):
        cue = data.draw(st.sampled_from(document.entries(CUES)))
        changed = entries.remove(document, CUES, cue)
        assert "# about the next" not in "".join(inserted(changed, document))
        assert texts(changed) == [text for text in texts(document) if text != text_of(cue)]


@given(hook_files(), st.sampled_from(["a.py", "z/with space.py", "tick`s``.md", "é/#1.c", "-->.x"]))
def test_an_anchor_is_new_lines_and_can_be_taken_out_again(document, path):
    changed = with_anchors(document, [*document.file.anchors, path])
    assert len([line for line in inserted(document, changed) if line.strip() not in ("", START, END)]) == 1
    assert sorted(parse(changed.data, "").anchors) == sorted([*document.file.anchors, path])
    emptied = with_anchors(changed, [])
    assert (emptied.file.anchors, texts(emptied)) == ([], texts(document))
    assert emptied.file.guidance == document.file.guidance


SCRAPS = [
    *FIELDS,
    *ENTRIES,
    *BODIES,
    "recall_queries:",
    "recall_queries: [",
    "]",
    "a?,",
    '"',
    START,
    "<private>",
    "```",
]


@given(st.lists(st.tuples(st.sampled_from(["\n", "\n  ", " ", "\r"]), st.sampled_from(SCRAPS)), max_size=8))
def test_a_jumbled_file_is_spliced_rightly_or_refused(pieces):
    try:
        document = read("---" + "".join(map("".join, pieces)))
        changed = with_anchors(entries.add(document, CUES, "New?"), ["new.py"])
        for cue in document.entries(CUES):
            changed = entries.remove(changed, CUES, cue)
    except MemHooksError:
        return
    assert (texts(changed), changed.file.anchors) == (["New?"], ["new.py"])
    assert changed.file.guidance == document.file.guidance


@pytest.mark.parametrize(
    "path", sorted((PROJECT_ROOT / "tests/conformance").rglob("MEMHOOKS.md.in")), ids=os.path.relpath
)
def test_every_file_that_routing_reads_can_be_maintained(path):
    if parse(path.read_bytes(), "").is_broken:
        with pytest.raises(MemHooksError, match="skipped"):
            Document.read(path.read_bytes(), "MEMHOOKS.md")
        return
    document = Document.read(path.read_bytes(), "MEMHOOKS.md")
    changed = with_anchors(entries.add(document, CUES, {"query": "New?", "priority": 0.5}), ["new.py"])
    for cue in document.entries(CUES):
        changed = entries.remove(changed, CUES, cue)
    assert (texts(changed), changed.file.anchors) == (["New?"], ["new.py"])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("recall_queries: [A?, 'B, C?']  # c", "recall_queries: [A?, 'B, C?', \"New?\"]  # c"),
        ('recall_queries: [\n  "A?",  # c\n]', 'recall_queries: [\n  "New?",\n  "A?",  # c\n]'),
        ('recall_queries:\n  ["A?"]', 'recall_queries:\n  ["A?", "New?"]'),
        ("recall_queries: []  # none yet", 'recall_queries:  # none yet\n  - "New?"'),
        ("recall_queries: null", 'recall_queries:\n  - "New?"'),
        ("recall_queries:\n  # soon\ntags: a", 'recall_queries:\n  - "New?"\n  # soon\ntags: a'),
        ("recall_queries: Why A?  # c", 'recall_queries:\n  - Why A?  # c\n  - "New?"'),
        ("recall_queries: Why A?, Why B?", 'recall_queries:\n  - "Why A?"\n  - "Why B?"\n  - "New?"'),
        ("recall_queries: >\n  Why A?", 'recall_queries:\n  - "Why A?"\n  - "New?"'),
        ("Recall-Queries:\n\t- A?", 'Recall-Queries:\n\t- A?\n\t- "New?"'),
        ("recall_queries:\n  * A?\n\n# next\ntags: a", 'recall_queries:\n  * A?\n  - "New?"\n\n# next\ntags: a'),
        ("  tags: a", '  tags: a\n  recall_queries:\n    - "New?"'),
    ],
)
def test_a_note_fits_the_shape_of_the_list(before, after):
    changed = entries.add(read(f"---\n{before}\n---\n"), CUES, "New?")
    assert changed.text == f"---\n{after}\n---\n"
    assert "New?" not in texts(entries.remove(changed, CUES, "New?"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", '---\nrecall_queries:\n  - "New?"\n---\n'),
        ("Prose", '---\nrecall_queries:\n  - "New?"\n---\nProse'),
        ("---\ntags: a\n---", '---\ntags: a\nrecall_queries:\n  - "New?"\n---'),
        ("---\nrecall_queries:\n- A?", '---\nrecall_queries:\n- A?\n- "New?"\n'),
        ("---\rtags: a\r---\r", '---\rtags: a\rrecall_queries:\r  - "New?"\r---\r'),
    ],
)
def test_a_note_fits_the_frame(before, after):
    assert entries.add(read(before), CUES, "New?").text == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("recall_queries: [A?, Gone?, B?] # c", "recall_queries: [A?, B?] # c"),
        ("recall_queries: [A?, {query: 'Gone?', tags: [x, y]}]", "recall_queries: [A?]"),
        ("recall_queries: [Gone?]", "recall_queries: []"),
        ("recall_queries: Gone?", "recall_queries:"),
        ("tags: a\nrecall_queries:\n  - Gone?", "tags: a"),
    ],
)
def test_a_cue_leaves_any_shape_of_list(before, after):
    document = read(f"---\n{before}\n---\n")
    (cue,) = notes.matching(document.entries(CUES), "gone")
    assert entries.remove(document, CUES, cue).text == f"---\n{after}\n---\n"


def test_a_cue_leaves_an_old_json_block_valid():
    old = '<!-- memhooks:notes:start -->\n```json\n[\n  "A?"{}\n]\n```\n<!-- memhooks:notes:end -->\n'
    document = read(old.format(',\n  {\n    "query": "Gone?"\n  }'))
    assert entries.remove(document, CUES, {"query": "Gone?"}).text == old.format("")


@pytest.mark.parametrize(
    ("listed", "rest"),
    [
        ("\n    - name: a.py\n      kind: file\n    - name: b.py", "\n    - name: b.py"),
        (" [{name: a.py, kind: file}, {name: b.py}]", " [{name: b.py}]"),
    ],
)
def test_anchors_leave_an_old_auto_query_and_the_last_takes_it_along(listed, rest):
    old = "---\nrecall_queries:\n- A?\n- query: Files?\n  resources:{}\n  tags:\n  - memhooks:auto\n---\n"
    document = read(old.format(listed))
    assert with_anchors(document, ["b.py"]).text == old.format(rest)
    assert with_anchors(document, []).text == "---\nrecall_queries:\n- A?\n---\n"


def test_anchors_are_sorted_and_never_land_in_a_private_span():
    assert with_anchors(read("Prose"), ["b", "c", "a"]).text == "Prose\n" + block("a", "b", "c")
    assert with_anchors(read("---\n---\n<private>\n"), ["a"]).text == f"---\n---\n{block('a')}<private>\n"
