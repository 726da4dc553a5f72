"""A commit that a server holds too takes one place, and a page that nobody has is listed."""

import pytest

from examples.agent import Agent
from memhooks import api
from tests.adapters.stub import configure, hook_file

CUE = "Why are failed payments retried only once?"
MESSAGE = "Retry failed payments only once\n\nA second retry charged customers twice."


@pytest.mark.parametrize(
    ("copy", "is_copy"),
    [
        ({"text": f"{MESSAGE}\n\nFiles: pay.py"}, True),
        ({"text": "Payments get one retry.", "document_id": "git:SHA"}, True),
        ({"text": "Payments get one retry.", "context": "https://example.invalid/commit/SHA"}, True),
        ({"text": "Retry failed payments only once\n\nThe bank's contract demands it."}, False),
        ({"text": "SHA was a mistake: payments need two retries."}, False),
    ],
)
def test_a_servers_copy_of_a_commit_counts_once(project, stub, copy, is_copy):
    project.commit(MESSAGE, {"pay.py": ""})
    sha = project.git("rev-parse", "HEAD").strip()
    configure(stub.url, "hindsight", others=["local"])
    hook_file(project, recall_queries=[CUE])
    stub.answer = lambda call: {"results": [{"id": "m1"} | {key: copy[key].replace("SHA", sha) for key in copy}]}
    assert [memory["id"] for memory in api.recall(cwd=project.root)["memories"]] == [sha, "m1"][: 2 - is_copy]


def test_a_copy_of_a_reverted_commit_is_not_shown_as_current(project, stub):
    project.commit(MESSAGE, {"pay.py": "once"})
    project.git("revert", "--no-edit", "HEAD")
    configure(stub.url, "hindsight", others=["local"])
    hook_file(project, recall_queries=[CUE])
    stub.answer = lambda call: {"results": [{"id": "m1", "text": MESSAGE}]}
    [memory] = [memory for memory in api.recall(cwd=project.root)["memories"] if memory["text"] == MESSAGE]
    assert memory["status"].startswith("reverted")


def test_a_page_that_finds_nothing_is_listed_once(project, stub):
    configure(stub.url, "hindsight", project="deadline = 30")
    hook_file(project, knowledge_pages=["Login flow"])
    listing = "Knowledge pages of MEMHOOKS.md that found nothing (other memory tools may answer them):\n> Login flow"
    assert listing in api.recall(cwd=project.root)["text"]
    agent = Agent(project.root)
    assert listing in agent.prompt("ok")
    assert agent.prompt("rename the basket module") == ""
