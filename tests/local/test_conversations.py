"""Recalling kept conversations, through the real hook and commands."""

import os
import stat
from pathlib import Path

import pytest

from examples.agent import Agent
from examples.talk import conversation_of
from memhooks.core.repo import find_repo
from memhooks.local.conversations import kept
from tests.support import write_config

FETCH = (
    "def fetch_all(urls):\n    pages = [download(url) for url in urls]\n    return [parse(page) for page in pages]\n"
)
THREADS = """
U: Make the download step faster
A: I'll run the requests in a pool of eight workers.
edit app/fetch.py: with ThreadPoolExecutor(8) as pool: | pages = list(pool.map(download, urls))
U: no, never use threads here, because the vendor bans our key
A: Understood. One request at a time, over one connection.
edit app/fetch.py: -with ThreadPoolExecutor(8) as pool: | -pages = list(pool.map(download, urls)) | pages = [download(url) for url in urls] | return [parse(page) for page in pages]
U: commit this
A: Committed.
"""  # noqa: E501
REJECTION = "> User: no, never use threads here, because the vendor bans our key"
CHORES = "".join(
    f"U: add a docstring to helper number {number}\nA: Added it.\nedit app/util.py: the docstring {'x' * number}\n"
    for number in range(1, 13)
)


@pytest.fixture
def app(project):
    write_config("[defaults]\ndeadline = 30\n")
    files = {"app/fetch.py": FETCH, "app/util.py": "def slugify(text): ...\n", "app/db.py": "import sqlite3\n"}
    project.commit("wip", files | {"MEMHOOKS.md": "---\n---\n"}, date="2020-01-01T00:00:00Z")
    return project


def keep(project, script, id="talk-one", days_ago=9):
    return kept.save(find_repo(str(project.root)), conversation_of(script, id, days_ago))


def said(project, *arguments):
    return [one for one in project.json("recall", *arguments)["memories"] if one["type"] == "conversation"]


def test_a_correction_comes_once_when_its_file_is_read_whatever_the_prompt(app):
    keep(app, THREADS)
    agent = Agent(app.root)
    assert "vendor" not in agent.prompt("the nightly import is slow")
    assert "vendor" not in agent.read("app/util.py")
    given = agent.read("app/fetch.py")
    assert REJECTION in given
    assert "> Agent: I'll run the requests in a pool of eight workers." in given
    assert "[later undone: an edit of app/fetch.py: with ThreadPoolExecutor(8)" in given
    assert "commit this" not in given
    agent.prompt("now speed up the parser")
    assert "vendor" not in agent.read("app/fetch.py")


def test_a_start_never_shows_an_approach_without_its_rejection(app):
    keep(app, THREADS, days_ago=1)
    agent = Agent(app.root)
    given = agent.send("SessionStart", source="startup")
    assert REJECTION in given
    assert "pool" not in given
    assert "pool" in agent.read("app/fetch.py")


def test_a_routine_conversation_is_found_by_a_search_but_never_injected(app):
    keep(app, CHORES, days_ago=1)
    agent = Agent(app.root)
    given = agent.send("SessionStart") + agent.prompt("add a docstring to helper number 3") + agent.read("app/util.py")
    assert "docstring" not in given
    assert not said(app, "app/util.py")
    assert app.json("search", "docstring")["memories"][0]["type"] == "conversation"


def test_its_own_rule_comes_only_after_a_compaction_however_long_ago_it_was_said(app):
    agent = Agent(app.root)
    script = "U: Store the orders. And never use SQLAlchemy\nA: Plain sqlite3, then.\nedit app/db.py: import sqlite3\n"
    keep(app, script + CHORES, agent.fields["session_id"], days_ago=0.01)
    assert "SQLAlchemy" not in agent.prompt("add an index to the orders") + agent.read("app/db.py")
    assert "never use SQLAlchemy" in agent.send("SessionStart", source="compact")
    assert "never use SQLAlchemy" in Agent(app.root).read("app/db.py")
    assert "never use SQLAlchemy" in Agent(app.root).prompt("switch to SQLAlchemy")


def test_the_lines_name_the_conversation_that_wrote_them_and_not_the_last_editor(app):
    keep(app, THREADS)
    keep(app, "U: add a comment\nedit app/fetch.py: # fetches every page of the feed", "talk-two", days_ago=2)
    first, *rest = said(app, "app/fetch.py:2-3")
    assert first["id"].startswith("talk-one#")
    assert first["why"] == "wrote app/fetch.py:2-3"
    assert not rest
    assert not any(one["why"].startswith("wrote") for one in said(app, "app/fetch.py:1"))


def test_a_kept_file_that_is_gone_leaves_no_trace_and_none_is_ever_in_the_repository(app):
    file = keep(app, THREADS)
    keep(app, CHORES, "talk-two")
    assert REJECTION in Agent(app.root).read("app/fetch.py")
    cache = Path(os.environ["HOME"], ".cache/memhooks/conversations")

    def holders(folder):
        return [path for path in folder.rglob("*") if path.is_file() and b"vendor" in path.read_bytes()]

    assert not holders(app.root)
    assert [stat.S_IMODE(path.stat().st_mode) for path in holders(cache)] == [0o600]
    os.remove(file)
    assert "vendor" not in Agent(app.root).read("app/fetch.py")
    assert not holders(cache)
    assert app.json("search", "docstring")["memories"]


def test_conversations_stay_out_of_a_pack_that_is_written_to_a_file(app):
    keep(app, THREADS)
    assert "vendor" in app.run("pack", "app/fetch.py").stdout
    app.run("pack", "app/fetch.py", "--into", "CLAUDE.md")
    assert "vendor" not in (app.root / "CLAUDE.md").read_text()
