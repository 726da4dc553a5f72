import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memhooks.runtimes import targets
from memhooks.runtimes.patch import patch_targets
from tests.runtimes.support import told

PATCH = """\
*** Begin Patch
*** Add File: billing/new.py
+*** Delete File: only/text.py
*** Update File: auth/token.py
@@
 line 9
-old
+line 10
+line 11
 line 12
@@ line 40
 line 49
-gone
 line 50
*** End of File
*** Update File: src/old.py
*** Move to: src/b.py
@@
-B = 1
+B = 2
*** Move File: x.py -> y.py
*** Delete File: docs/old.md
*** End Patch
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_one_patch_adds_changes_moves_and_deletes(tree, newline):
    assert told(patch_targets(PATCH.replace("\n", newline), str(tree)), tree).split("; ") == [
        "edit billing/new.py",
        "edit auth/token.py:10-11,50-50",
        "edit src/b.py:1-1 from src/old.py",
        "edit y.py from x.py",
        "delete docs/old.md",
    ]


def test_a_hunk_is_found_below_its_scope(project):
    project.write("a.py", "def a():\n    pass\ndef b():\n    pass\n")
    patch = "*** Update File: a.py\n@@ def b():\n-    return\n+    pass\n"
    assert told(patch_targets(patch, str(project.root)), project.root) == "edit a.py:4-4"


def test_new_text_is_found_in_a_windows_file(project):
    project.write("a.py", "\ufeffone\r\ntwo\r\nthree\r\n")
    assert told(targets.edited("a.py", str(project.root), "two\nthree\n"), project.root) == "edit a.py:2-3"


def test_text_that_stands_everywhere_gives_no_lines(tree):
    assert told(targets.edited("auth/token.py", str(tree), "line"), tree) == "edit auth/token.py"


@given(changed=st.sets(st.integers(1, 100), min_size=1, max_size=10))
def test_both_kinds_of_patch_give_exactly_the_changed_lines(tree, changed):
    new = [f"line {number}" for number in range(1, 101)]
    old = [f"old {number}" if number in changed else line for number, line in enumerate(new, 1)]
    diff = list(difflib.unified_diff(old, new, lineterm=""))
    v4a = ["*** Update File: auth/token.py", *("@@" if line.startswith("@@") else line for line in diff[2:])]
    for spans in (targets.diff_spans("\n".join(diff)), patch_targets("\n".join(v4a), str(tree))[0].spans):
        assert {line for first, last in spans for line in range(first, last + 1)} == changed


@given(
    patch=st.lists(
        st.sampled_from(PATCH.splitlines()) | st.text(max_size=8).map("*** Add File: {}".format) | st.text()
    ).map("\n".join)
)
def test_any_patch_gives_sound_targets(tree, patch):
    for target in patch_targets(patch, str(tree)):
        assert target.path.startswith("/")
        assert "\0" not in target.path
        assert all(1 <= first <= last <= 101 for first, last in target.spans)
