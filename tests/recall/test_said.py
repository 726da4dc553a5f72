"""Which excerpts of conversations a hook takes, where much has been said."""

from memhooks.core.questions import Candidate
from memhooks.recall.gate import admitted
from memhooks_adapters.base import Memory, Request


def taken(*evidence):
    offered = [Candidate(Memory("talk#1", ""), {"conversation": 1, "decides": 0.9} | one) for one in evidence]
    return len([*admitted(offered, Request("a prompt", kind="task", unasked=True))])


def in_words(matched, mass, share):
    shares = {"share of prompt": share, "share of question": share}
    return {"words matched": matched, "words": mass, "words in title": mass} | shares


def test_a_short_prompt_needs_rare_words():
    assert taken(in_words(1, 0.9, 1)) == 1
    assert taken(in_words(3, 1.2, 1)) == 0


def test_half_of_a_prompts_words_need_a_file_in_play():
    assert taken(in_words(4, 2, 0.55)) == 0
    assert taken(in_words(4, 2, 0.55) | {"in play": 0.3}) == 1


def test_of_a_much_discussed_file_one_correction_comes_that_is_off_the_subject():
    correction = {"correction": 0.9, "in play": 1, "rivals": 9}
    assert taken(correction, correction, correction) == 1
    assert taken(correction, correction, correction | in_words(2, 1.5, 0.4)) == 2
    assert taken(*[correction | {"rivals": 3}] * 3) == 3
