from hypothesis import given
from hypothesis import strategies as st

from memhooks.local.commits.line_map import spans_at_head

HEAD = [b"line %d" % number for number in range(1, 41)]


def test_an_edited_line_stands_for_the_line_that_it_replaced():
    assert spans_at_head(HEAD, [b"new", *HEAD[:9], b"edited", *HEAD[10:]], [(11, 11)]) == [(10, 10)]


def test_a_span_across_a_deletion_takes_in_the_deleted_lines():
    assert spans_at_head(HEAD, HEAD[:10] + HEAD[20:], [(10, 11)]) == [(10, 21)]


def test_new_lines_stand_for_their_neighbours():
    assert spans_at_head(HEAD, [*HEAD[:5], b"a", b"b", *HEAD[5:]], [(6, 7)]) == [(5, 6)]


@given(st.lists(st.sampled_from(["keep", "drop", "change", "insert"]), min_size=40, max_size=40))
def test_every_kept_line_maps_to_itself(fates):
    working = []
    for line, fate in zip(HEAD, fates, strict=True):
        working += {"keep": [line], "drop": [], "change": [b"}"], "insert": [b"}", line]}[fate]
    for number, line in enumerate(working, 1):
        ((start, end),) = spans_at_head(HEAD, working, [(number, number)])
        assert 1 <= start <= end <= len(HEAD)
        assert line not in HEAD or start == end == HEAD.index(line) + 1
