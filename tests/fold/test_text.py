"""What is kept of a long output, and which commands are never folded."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memhooks.fold.text import fold
from memhooks.runtimes.shell.reading import DIFF, RANGE, READ, SEARCH, text_asked_for
from tests.fold import BROKEN, log

ID = "output-0123456789"
REVIEW = "This lock is taken before the file is opened, so a second caller can wait on it for ever."


def unfolded(text, whole):
    """The folded text with each mark replaced by what it stands for."""
    lines = whole.split("\n")
    text = text.rpartition("\n")[0]
    return re.sub(
        r"\[… c(\d+)-(\d+)\]|\[… (\d+)-(\d+)\]",
        lambda m: whole[int(m[1]) - 1 : int(m[2])] if m[1] else "\n".join(lines[int(m[3]) - 1 : int(m[4])]),
        text,
    )


def test_the_head_the_tail_and_an_error_with_its_context_stay():
    text, whole = fold(log(), ID)
    rows = log().split("\n")
    footer = f"[MemHooks left out 379 of 400 lines. `memhooks show {ID}` prints all; add :RANGE for one [… RANGE].]"
    assert text.split("\n") == [*rows[:5], "[… 6-198]", *rows[198:204], "[… 205-390]", *rows[390:], footer]
    assert whole == log()


@pytest.mark.parametrize(
    "lines",
    [
        "--- FAIL: TestRefund (0.01s)",
        "src/pay.ts(4,1): error TS2304: no name 'x'",
        "npm ERR! code ERESOLVE",
        "thread 'main' panicked at src/main.rs:2:5:",
        "not ok 17 - refunds",
        "  ✕ refunds twice (3 ms)",
        "  × refunds twice 3ms",
        "exit status 2",
        "Last state: OOMKilled",
        "spawn protoc ENOENT",
        "CONFLICT (content): a.py",
        "sh: 1: protoc: not found",
        "java.lang.NullPointerException",
        "\x1b[31mERROR\x1b[0m disk full",
        "Traceback (most recent call last):\n" + "".join(f"  step {depth}\n" for depth in range(20)) + "Stop: 4",
        REVIEW,
    ],
)
def test_each_kind_of_failure_stays_and_so_does_prose(lines):
    assert re.sub(r"\x1b\[\d+m", "", lines) in fold(log(middle=lines), ID)[0]


def test_a_test_that_passed_is_no_error_whatever_its_name():
    assert "bad input fails" not in fold(log(middle="  ✓ bad input fails (2 ms)"), ID)[0]


def test_the_names_of_go_tests_are_left_out_and_archived_as_they_are():
    output = "\n".join(f"--- PASS: TestRefund/case_{number} (0.00s)" for number in range(300))
    text, whole = fold(output, ID)
    assert "case_150" not in text and whole == output


def test_a_finding_far_from_the_word_of_failure_stays():
    assert "got 3" in fold(log(middle="    pay_test.go:41: got 3") + "\nFAIL", ID)[0]
    assert "got 3" not in fold(log(middle="    pay_test.go:41: got 3") + "\nPASS", ID)[0]


@pytest.mark.parametrize("separators", [(",", ":"), (", ", ": ")])
def test_one_long_line_of_json_keeps_its_facts_and_what_people_wrote(separators):
    links = {f"link{number}_url": f"https://example.invalid/api/{number}/events" for number in range(60)}
    reply = {"id": 1, **links, "state": "open", "blob": "0a" * 2000, "body": f"{REVIEW} " * 4, "logs": log(), "n": 2}
    text, whole = fold(json.dumps(reply, separators=separators), ID)
    assert '"open"' in text and text.count(REVIEW) == 4 and BROKEN in text
    assert len(text) < len(whole) / 8
    assert unfolded(text, whole) == whole


@pytest.mark.parametrize(
    "output",
    [
        log(100),
        "\n".join(f"error: unit {number} has no owner" for number in range(400)),
        "\n".join(f"{REVIEW}\n" + "    some_code()\n" * 9 for _ in range(30)),
        log(middle="diff --git a/pay.py b/pay.py"),
        log(middle="@@ -1,4 +1,4 @@"),
        json.dumps([{"patch": "@@ -1 +1 @@\n" + "+x = 1\n" * 900}]),
        log() + "\n" + fold(log(), ID)[0],
    ],
    ids=["short", "all errors", "prose", "git diff", "hunk", "patch in JSON", "folded already"],
)
def test_these_stay_whole(output):
    assert fold(output, ID) is None


PIECES = ["\n", "\n" * 3, "step é 完\n" * 200, BROKEN, REVIEW, "x" * 900, '","key":"', ', "a": null', "  ", "\t"]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_the_marks_name_exactly_what_is_missing(pieces):
    output = f"{''.join(pieces[::2])}{log(3000)}{''.join(pieces[1::2])}"
    text, whole = fold(output, ID)
    assert whole == output
    assert unfolded(text, whole).rstrip("\n") == output.rstrip("\n")


@pytest.mark.parametrize(
    "command",
    [
        "cat src/a.py",
        "cd src && /bin/cat *.py 2>errors.txt",
        "make && nl -ba a.py",
        "jq . package.json",
        "python -m json.tool package.json",
        "cut -c1-80 a.py",
        "sort < names.txt",
        "sed -n 1,400p a.py",
        "pytest 2>&1 | tail -200",
        "make | head -n 300",
        "make | sed -n '100,400p'",
        "make | sed 's/a/b/;400q'",
        "make | awk 'NR < 400'",
        "make | awk '/begin/,/end/'",
        "make | grep -m 300 unit",
        "make | grep unit | tail -300",
        "make | grep unit - a.py",
        "make | grep -e unit a.py",
        "true | grep -rn charge",
        "cat a.py | grep -v '#'",
        "git ls-files | xargs grep charge",
        "rg -n -C5 charge",
        "git -C ../other diff --stat",
        "git show HEAD~2:a.py",
        "git log -p",
        "git blame a.py",
        "gh pr diff 12",
        "find . -name '*.py' | xargs cat",
        "docker exec web cat /etc/nginx.conf",
        "ssh host 'cat app.log'",
        "bash -lc 'cat a.py'",
        "Get-Content a.py",
        'echo "$(<a.py)"',
        "printf '%s' \"$(git diff)\"",
        "echo `cat a.py`",
        "echo $(" * 600 + "cat a.py",
        f"memhooks show {ID}",
        f"'/opt/my tools/memhooks' show {ID}:1-900",
        f"python -P -m memhooks show {ID} | sort",
        "true " * 5000 + "; cat a.py",
    ],
)
def test_what_was_asked_for_is_never_folded(command):
    assert text_asked_for(command)


@pytest.mark.parametrize(
    ("command", "kind"),
    [("git diff | head", DIFF), ("cat a | grep b", READ), ("rg a | head", SEARCH), ("make | grep a | tail", RANGE)],
)
def test_the_kind_is_that_of_the_texts_origin(command, kind):
    assert text_asked_for(command) == kind


@pytest.mark.parametrize(
    "command",
    [
        "make -j4 2>&1",
        "cd web && npm test",
        "go test -v ./... 2>&1 | grep -E '(PASS|FAIL)'",
        "make | grep -v -e warning -e note | rg -A 3 unit",
        "make | sed 's/a/b/; s/c/d/' | awk -F: '{print $2}'",
        "mypy memhooks",
        "pytest tests/cat",
        "gh api repos/a/b/pulls | jq -r '.[]'",
        "git commit -m 'show the diff'",
        "cat > t.sh <<EOF\ntail x\nEOF\nsh t.sh",
        "bash -c 'make all'",
        "go test $(cat packages)",
        'echo "on $(date)"; make',
    ],
)
def test_other_commands_may_be(command):
    assert not text_asked_for(command)
