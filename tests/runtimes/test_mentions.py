import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memhooks.runtimes.mentions import paths_in
from tests.runtimes.support import told


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Fix @auth/token.py.", "auth/token.py"),
        ("look in @auth, then `src`", "src; auth"),
        ("see auth/token.py:10-20, please", "auth/token.py:10-20"),
        ("@auth/token.py#L10-20 and (src/a.py:5:1)", "auth/token.py:10-20; src/a.py:5-5"),
        ("[the code](src/a.py#L5-L6)", "src/a.py:5-6"),
        ("src/a.py::test_two fails", "src/a.py"),
        ('open @"auth/my file.py"', "auth/my file.py"),
        (r"open @auth/my\ file.py", "auth/my file.py"),
        ("add auth/refresh.py", "auth/refresh.py"),
        ("修复src/a.py的问题", "src/a.py"),
        ("the auth and src code, and/or node.js, e.g. 1/2.5 ... a / b, auth/login flow", ""),
        ("https://example.invalid/src/a.py, mail me@example.invalid", ""),
        ("nowhere/new.py", ""),
        ("<private>src/a.py</private>", ""),
    ],
)
def test_prompts(tree, prompt, expected):
    assert told(paths_in(prompt, str(tree)), tree).replace("mention ", "") == expected


def test_paths_count_from_the_directory_and_then_from_the_root(tree):
    assert (
        told(paths_in("token.py and src/a.py", str(tree / "auth")), tree) == "mention auth/token.py; mention src/a.py"
    )


def test_brackets_can_be_part_of_a_path(project):
    project.write("app/(shop)/[id]/page.tsx", "")
    found = paths_in("fix app/(shop)/[id]/page.tsx", str(project.root))
    assert told(found, project.root) == "mention app/(shop)/[id]/page.tsx"


@given(prompt=st.text() | st.text('@`"/.:#L-1\0 ~srca.py\ud800'))
def test_any_prompt_names_only_places_that_could_be(tree, prompt):
    assert all(os.path.isdir(os.path.dirname(target.path)) for target in paths_in(prompt, str(tree)))
