import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memhooks.guard.hunks import hunks_between
from memhooks.guard.shapes import Language, Shape, names_in

LINES = st.lists(st.integers(0, 12).map(b"%d".__mod__), max_size=40)


@given(LINES, LINES, LINES)
def test_hunks_turn_the_old_text_into_the_new(old, kept, new):
    old, new = old + kept + old, new + kept + old[1:]
    patched = [*old]
    for hunk in reversed(hunks_between(b"\n".join(old), b"\n".join(new))):
        before, after = hunk.marked(b" -"), hunk.marked(b" +")
        assert old[hunk.old_start - 1 :][: len(before)] == before
        assert new[hunk.new_start - 1 :][: len(after)] == after
        patched[hunk.old_start - 1 : hunk.old_start - 1 + len(before)] = after
    assert patched == new


def test_comments_and_layout_have_no_shape():
    old = b'if(a) {\n  /* one\n     two */\n  glob("src/*.c", b);\n  *p = 1;\n}\n'
    new = b"if (a)\n{\n  glob( 'src/*.c',\n    b ); // three\n  /*\n   * four\n   */\n  *p = 1; /* five */\n}\n"

    def runs(text):
        shape = Shape(hunks_between(old, text), Language("a.c", names_in(old)))
        return shape.gained | shape.lost

    assert not runs(new)
    assert runs(new.replace(b"= 1", b"= 2"))


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_a_long_file_has_the_hunks_that_reading_all_its_lines_gives(monkeypatch, ending):
    def found(old, new):
        return [(hunk.old_start, hunk.new_start, hunk.lines) for hunk in hunks_between(old, new)]

    chance = random.Random(1)
    for _ in range(400):
        words = [b"", b"}", b"a long line of code"][: chance.randint(1, 3)]
        lines = [chance.choice(words) + ending for _ in range(chance.randrange(80))]
        old = b"".join(lines)
        for _ in range(chance.randint(1, 2)):
            at = chance.randint(0, len(lines))
            lines[at : at + chance.randrange(3)] = [chance.choice([*words, b"new"]) + ending] * chance.randrange(3)
        new = b"".join(lines)
        monkeypatch.setattr("memhooks.guard.hunks._BLOCK", 1 << 20)
        whole = found(old, new)
        monkeypatch.setattr("memhooks.guard.hunks._BLOCK", chance.choice([1, 8, 64]))
        assert found(old, new) == whole
