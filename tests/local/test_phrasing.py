from memhooks.local.commits.phrasing import Phrasing
from memhooks_adapters.base import Memory

WEIGHTS = {"net": 0.2, "dns": 0.3, "truncate": 0.7, "long": 0.4, "labels": 0.6, "fix": 0.1}


def evidence(message, paths=()):
    phrasing = Phrasing("net/dns: fix, truncate long labels", WEIGHTS, [])
    return phrasing.evidence(Memory("1", message, title=message.partition("\n")[0], paths=paths))


def test_a_phrase_matches_in_another_form_but_not_in_another_order():
    assert evidence("Cap names\n\nWe were truncating the long ones.")["phrases"] == 0.4
    assert evidence("Cap names\n\nLong ones were truncated.")["phrases"] == 0


def test_a_scope_filler_and_the_commits_own_paths_are_no_topic():
    assert not any(evidence("net/dns: fix the resolver").values())
    assert evidence("Truncate a label", ["net/label.go"])["topic beyond paths"] == 0.7


def test_a_subject_is_on_topic_by_its_share_of_the_prompts_words():
    assert evidence("cli: truncate a label")["subject on topic"] == 2 / 3
    assert evidence("Rename the label helpers") == {
        "phrases": 0,
        "topic beyond paths": 0.6,
        "subject on topic": 1 / 4,
        "tidies": True,
    }
