"""A prompt's word matches serve the reads and edits that follow it, and change nothing that is said."""

import pytest

from examples.agent import Agent
from memhooks.core.config import load_settings
from memhooks.core.repo import find_repo
from memhooks.local import database
from memhooks.local.backend import LocalBackend
from memhooks.local.commits import last_task
from memhooks.local.commits.history import index_path
from memhooks.local.matching import WordIndex
from memhooks_adapters.base import Request

PROMPT = "raise the retry attempts when a charge times out"


@pytest.fixture
def offered(example, monkeypatch):
    """Asks as a hook does. Returns the candidates, and whether the index of commits was searched for a word."""
    example.run("recall", "billing/charge.py")
    repo, rows, searched = find_repo(str(example.root)), WordIndex._rows, []

    def counted(index, *arguments):
        searched.append(index._db.execute("PRAGMA database_list").fetchone()[2])
        return rows(index, *arguments)

    def ask(query=PROMPT, conversation="one", **fields):
        searched.clear()
        request = Request(query, kind="task", unasked=True, conversation=conversation, **fields)
        local = LocalBackend(repo, load_settings(repo), unasked=True)
        found = [(one.memory.id, one.evidence) for one in local.offer(request, lambda _: False)[0]]
        local.close()
        return found, index_path(repo) in searched

    monkeypatch.setattr(WordIndex, "_rows", counted)
    return ask


def test_a_read_after_the_prompt_searches_for_no_word_and_finds_the_same(offered):
    read = {"paths": {"billing/charge.py": ()}}
    afresh, was_searched = offered(conversation="another", **read)
    assert afresh
    assert was_searched
    assert offered()[1]
    assert offered(**read) == (afresh, False)


def test_a_new_commit_is_found(offered, example):
    offered()
    example.commit("Raise the retry attempts, because a charge times out at night", {"billing/limits.py": "x = 1\n"})
    example.run("index")
    assert example.git("rev-parse", "HEAD").strip() in dict(offered()[0])


def test_a_rebuilt_index_is_searched_again(offered, example):
    offered()
    database.discard(index_path(find_repo(str(example.root))))
    example.run("index")
    assert offered()[1]


def test_forgetting_wipes_the_words(example):
    example.run("remember", "The zeppelin key is in the shed")
    Agent(example.root).prompt("where is the zeppelin key")
    (kept,) = example.root.glob(f".git/memhooks/worktrees/*/{last_task.FILE}")
    assert b"zeppelin" in kept.read_bytes()
    example.run("forget", example.json("search", "zeppelin")["memories"][0]["id"])
    assert not kept.exists()
