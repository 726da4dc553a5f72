"""Read-only files, and checkouts that several users work in."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.users import IS_ROOT, TEAM, User, needs_two_users, open_folder, readable_python

PROMPT, LESSON = "Why do refunds in refunds.py skip the queue?", "billed twice"


@pytest.fixture(scope="module")
def python():
    folder = open_folder()
    yield readable_python(folder) if IS_ROOT else Path(sys.executable)
    shutil.rmtree(folder)


@pytest.fixture
def yard():
    folder = open_folder()
    yield folder
    subprocess.run(["chmod", "-R", "u+w", folder], check=False)
    shutil.rmtree(folder, ignore_errors=True)  # a detached job may still be writing


@pytest.fixture
def owner(yard, python):
    return User(yard, python, TEAM + 1 if IS_ROOT else os.geteuid())


@pytest.fixture
def root(yard, python):
    return User(yard, python, 0)


@pytest.fixture
def shop(owner):
    """A checkout that its owner's team may write in."""
    owner.write("shop/MEMHOOKS.md", "---\nrecall_queries:\n  - Why do refunds skip the queue?\n---\n")
    owner.write("shop/refunds.py", "QUEUE = None\n")
    team = f"chgrp -R {TEAM} . && chmod -R g+w . && chmod g+s . && " if IS_ROOT else ""
    message = "Let refunds skip the queue\n\nThe queue retries, so customers were billed twice when the bank was slow."
    script = f'{team}git init -q --shared=group && git add . && git commit -qm "$0"'
    owner.call("sh", "-c", script, message, cwd=owner.home / "shop")
    return owner.home / "shop"


def owners(*folders):
    return {path.lstat().st_uid for folder in folders for path in folder.rglob("*")}


def test_a_read_only_checkout_is_served_from_the_cache(owner, shop):
    owner.call("chmod", "-R", "a-w", shop)
    assert LESSON in owner.prompt(shop, PROMPT)
    assert not (shop / ".git/memhooks").exists()
    assert "in ~/.cache/memhooks/repos/" in owner.run("doctor", cwd=shop, status=None).stdout


def test_read_only_state_gives_way_to_the_cache(owner, shop):
    owner.run("index", cwd=shop)
    owner.call("chmod", "-R", "a-w", shop / ".git/memhooks")
    assert LESSON in owner.prompt(shop, PROMPT)


def test_doctor_names_state_that_cannot_be_written(owner, shop):
    owner.call("sh", "-c", "chmod -R a-w shop && mkdir -m 500 .cache")
    assert "hooks cannot write to ~/.cache" in owner.run("doctor", cwd=shop, status=1).stdout


def test_writes_that_are_not_allowed_name_their_cause_and_change_nothing(owner, shop):
    owner.call("chmod", "a-w", shop, shop / "MEMHOOKS.md")
    assert "MEMHOOKS.md is read-only" in owner.run("note", "Why?", cwd=shop, status=1).stderr
    assert "Permission denied" in owner.run("remember", "Kiosks drift.", cwd=shop, status=1).stderr
    assert owner.call("git", "status", "--porcelain", cwd=shop).stdout == ""


def test_what_an_earlier_version_left_open_is_closed(owner, shop):
    owner.run("remember", "--personal", "Marzipan ships on Fridays.", cwd=shop)
    folders = [shop / ".git/memhooks", owner.home / ".local/share/memhooks"]
    assert [folder.stat().st_mode & 0o077 for folder in folders] == [0, 0]
    owner.call("chmod", "755", *folders)
    assert "Marzipan" in owner.run("search", "Marzipan", cwd=shop).stdout
    assert LESSON in owner.prompt(shop, PROMPT)
    assert [folder.stat().st_mode & 0o077 for folder in folders] == [0, 0]


@needs_two_users
@pytest.mark.parametrize("guest", ["root", "root in the owner's home", "teammate"])
def test_the_owners_hooks_work_after_another_users(yard, python, owner, root, shop, guest):
    user = User(yard, python, TEAM + 2) if guest == "teammate" else root
    assert LESSON in user.prompt(shop, PROMPT, home=owner.home if "home" in guest else None)
    assert LESSON in owner.prompt(shop, PROMPT)
    owner.run("capture", "off", cwd=shop)
    owner.run("remember", "--personal", "Marzipan ships on Fridays.", cwd=shop)
    assert owners(shop / ".git/memhooks") == {owner.uid}
    assert LESSON in user.prompt(shop, PROMPT)


@needs_two_users
@pytest.mark.parametrize("left", ["", "ledgers", "history.db"])
def test_state_that_root_left_with_an_earlier_version_is_passed_over(owner, shop, left):
    owner.prompt(shop, PROMPT)
    (shop / ".git/memhooks").chmod(0o755)
    os.chown(shop / ".git/memhooks" / left, 0, 0)
    for _ in range(2):
        assert LESSON in owner.prompt(shop, PROMPT)
    report = owner.run("doctor", cwd=shop, status=None).stdout
    assert "not yours alone" in report and "cannot write" not in report


@needs_two_users
def test_no_user_can_read_anothers_words_even_in_a_file_name(yard, python, owner, shop):
    users = {"marzipan": owner, "zanzibar": User(yard, python, TEAM + 2)}
    for word, user in users.items():
        user.run("remember", "--personal", f"Refunds for {word} skip the queue.", cwd=shop)
        assert word in user.prompt(shop, f"Why do {word} refunds skip the queue?")
    for word, user in users.items():
        for other in users:
            seen = user.call("sh", "-c", 'grep -rl "$0" .; find . -name "*$0*"', other, cwd=yard, status=None).stdout
            assert bool(seen) == (other == word), seen


@needs_two_users
def test_what_root_writes_in_a_checkout_stays_the_owners(owner, root, shop):
    owner.write("shop/AGENTS.md", "Mine\n")
    before = (shop / "MEMHOOKS.md").stat()
    for command in (["note", "Why?"], ["remember", "Kiosks drift."], ["pack", "refunds.py", "--into", "AGENTS.md"]):
        root.run(*command, cwd=shop)
    after = (shop / "MEMHOOKS.md").stat()
    assert (after.st_uid, after.st_gid, after.st_mode) == (before.st_uid, before.st_gid, before.st_mode)
    assert owners(shop) == {owner.uid}
