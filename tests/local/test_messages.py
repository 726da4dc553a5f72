import pytest

from memhooks.local.commits.history import TELLING
from memhooks.local.commits.messages import read_message

SIGNED = "\n\nSigned-off-by: Test Runner <test@example.invalid>\nCo-Authored-By: Other Runner <other@example.invalid>"


@pytest.mark.parametrize(
    "message",
    [
        "fix",
        "WIP" + SIGNED,
        "Update README.md",
        "Update src/billing/charge_card.py",
        "update (#123)\n\n* wip\n* fix tests\n* address review comments" + SIGNED,
        "Merge pull request #12 from team/faster-session-cache",
        "Merge branch 'feature/session-cache' into main",
        "Initial commit",
        "v1.2.3",
        "修复",
        "Apply suggestion from @reviewer\n\nCo-authored-by: Reviewer <r@example.invalid>",
        "Apply 2 suggestion(s) to 1 file(s)",
        "vault backup: 2024-01-02 03:04:05",
        "Add files via upload",
        "[pre-commit.ci] auto fixes from pre-commit.com hooks\n\nfor more information, see https://pre-commit.ci",
        "chore(billing): address reviewer feedback (#12)",
        "[kiosk] PAY-77: :construction: wip [skip ci]",
        "feat(kiosk/scanner)!: more fixes",
    ],
)
def test_these_say_nothing(message):
    assert not read_message(message, "Test").traits & TELLING


@pytest.mark.parametrize(
    "message",
    [
        "Fix deadlock in scheduler",
        "fix\n\nThe pool leaked sockets on reconnect.",
        "修复登录时缓存失效的问题",
        "http2: fix leak",
        "Require UTF-8",
        "Apply suggestions from code review\n\nThe pool leaked sockets.",
    ],
)
def test_these_say_something(message):
    assert read_message(message, "Test").traits & TELLING


@pytest.mark.parametrize(
    ("message", "is_revert"),
    [
        ('Revert "x"\n\nThis reverts commit 0b2f40b12.\n\nPart of the fleet had a partial outage.', True),
        ("cache: revert 0b2f40b12", True),
        ("Do not revert 0b2f40b12: the cache is needed", False),
        ("Partially revert x\n\nThis reverts commit 0b2f40b12.", False),
    ],
)
def test_what_counts_as_a_revert(message, is_revert):
    assert read_message(message, "Test").reverts == ["0b2f40b12"] * is_revert
