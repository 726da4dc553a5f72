"""What a hook shows of a commit."""

from hypothesis import given, settings
from hypothesis import strategies as st

from memhooks.recall.excerpts import excerpt

FILLER = "The helpers now live next to their callers. Names follow the usual pattern.\n" * 8
DECISION = "We stop at 2 attempts because the gateway bills each one.\nRefunds are the exception and may try 5 times."


def test_a_short_message_stays_whole_but_for_its_trailers():
    message = f"Cap the attempts\n\n{DECISION}\n\nFixes #12\nSigned-off-by: A <a@example.invalid>"
    assert excerpt(message, "") == f"Cap the attempts\n{DECISION} […]"


def test_the_reason_at_the_end_of_a_long_message_comes_with_its_numbers_and_exception():
    shown = excerpt(f"Cap the attempts\n\n{FILLER}\n{DECISION}", "retry more often")
    assert shown == f"Cap the attempts\nThe helpers now live next to their callers. […]\n{DECISION}"


def test_a_sentence_on_the_subject_of_the_prompt_is_kept():
    message = f"Tidy billing\n\n{FILLER}Invoices go out on Mondays.\n{FILLER}"
    assert "Mondays" in excerpt(message, "send invoices daily")
    assert "Mondays" not in excerpt(message, "retry more often")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["because", "é.", "7", "word", "\n", "\n\n", "\n- ", "See #1\n", "x" * 300]), max_size=60)
)
def test_every_piece_is_verbatim_and_in_order(pieces):
    message = "Subject\n" + " ".join(pieces)
    rest = " ".join(message.split())
    for piece in excerpt(message, "word").split("[…]"):
        _, found, rest = rest.partition(" ".join(piece.split())) if piece.strip() else ("", True, rest)
        assert found


def test_a_trailer_that_only_holds_an_id_is_left_out():
    assert excerpt("Cap the attempts\n\nRetry-After: 30\n\nTool-Checkpoint: 24ac2c6a5ad4", "") == (
        "Cap the attempts\nRetry-After: 30 […]"
    )
