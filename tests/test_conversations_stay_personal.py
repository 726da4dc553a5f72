"""What was said in a conversation reaches the user's own agent, and nowhere else. `forget` leaves none of it."""

import os
import time

import pytest

from examples.agent import Agent
from memhooks.serve.tools import Tools
from tests.adapters.stub import KEY, Stub, configure
from tests.local.toy_model import ToyModel
from tests.store import kept_files, settle
from tests.support import write_config
from tests.transcripts import START, Claude

POOL = "with ThreadPoolExecutor(8) as pool:"
OUTPUT = "ConnectionError: the quokka gateway refused our licence at fetch.py:2:"
ID = "earlier-talk"


def talk_in(project, id, days_ago):
    return Claude(project.root, id, int(time.time()) - START - days_ago * 86_400)


@pytest.fixture
def shop(project):
    """Each kind of thing that is kept holds the word "quokka"."""
    write_config("[defaults]\ndeadline = 30\n")
    project.write("MEMHOOKS.md", "---\nrecall_queries:\n  - Why does the supplier sync avoid threads?\n---\n")
    project.commit("Fetch the supplier's catalogue", {"fetch.py": "def fetch(ids):\n    return [*map(get, ids)]\n"})
    talk = talk_in(project, ID, 2).user("Speed up the supplier sync for quokka").agent("A quokka pool will do.")
    talk.call("Edit", file_path="fetch.py", old_string="return", new_string=f"{POOL}\n    quokka = pool.map(get, ids)")
    talk.user("No, never use threads here, because the supplier revokes our quokka licence").agent("Understood.")
    talk.call("Bash", OUTPUT, is_error=True, command="make quokka").agent("The quokka licence needs a renewal.")
    talk.call("Bash", command="make quokka").save()
    project.run("import")
    return project


def work(agent):
    """Returns what the agent was given when it read the file, edited it and saw a command fail."""
    given = agent.send("SessionStart", source="startup") + agent.prompt("the supplier sync is slow, try threads")
    given += agent.read("fetch.py") + agent.edit("fetch.py", 2, 0, [f"    {POOL}\n".encode()])
    given += agent.send("PostToolUseFailure", tool_name="Bash", tool_input={"command": "make"}, error=OUTPUT)
    given += agent.send("SessionStart", source="compact") + agent.prompt("continue")
    agent.send("Stop", last_assistant_message="I leave the quokka licence alone.")
    return given


def holding_it(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file() and ".claude" not in path.parts)
    return [path for path in files if b"quokka" in path.read_bytes()]


def test_no_server_is_sent_any_of_it(shop, monkeypatch):
    monkeypatch.setenv("MEMORY_SERVER_KEY", KEY)
    with Stub() as server, ToyModel() as model:
        settings = f'deadline = 30\ncapture = true\nembeddings = "ollama:toy"\nembeddings_url = "{model.url}"'
        configure(server.url, project=settings, others=["local"])
        shop.run("index")
        given = work(Agent(shop.root))
        assert "revokes our quokka licence" in given and "needs a renewal" in given
        settle(shop)
        tools = Tools(str(shop.root))
        assert "quokka" in tools.recall(["fetch.py"], "threads") and "quokka" in tools.search("supplier")
        assert "quokka" in tools.timeline(f"{ID}#1") and "quokka" in tools.check()
        shop.run("index")
        model.shutdown()
    for sent in (server.everything_sent(), "\n".join(model.texts)):
        assert "supplier sync is slow" in sent and "quokka" not in sent


def test_nothing_that_may_be_committed_or_published_holds_it(shop):
    assert "quokka" in work(Agent(shop.root)) and "quokka" in shop.run("pack", "fetch.py").stdout
    shop.run("pack", "fetch.py", "--prompt", "threads for the supplier sync", "--into", "CLAUDE.md")
    shop.run("suggest", "--write")
    assert "ruled out for fetch.py" in (shop.root / "MEMHOOKS.md").read_text()
    assert "quokka" not in shop.run("check", "--format", "github").stdout
    assert "quokka" not in shop.run("doctor", "--format", "json", status=None).stdout
    assert not holding_it(shop.root)


def test_forget_leaves_none_even_where_a_later_conversation_saw_us_print_it(shop, home):
    work(Agent(shop.root))
    later = talk_in(shop, "later-talk", 1).user("Commit the work")
    warned = shop.run("check", status=1).stdout + shop.run("recall", "fetch.py").stdout.partition("\n")[2]
    later.call("Bash", warned, is_error=True, command="git commit -am pool")
    later.call("Bash", shop.run("show", ID).stdout, is_error=True, command=f"memhooks show {ID} && make").save()
    shop.run("import")
    first = kept_files()[0]
    first.with_name(".memhooks-00000000.tmp").write_bytes(first.read_bytes())  # as a killed import leaves it
    shop.run("forget", ID)
    assert not holding_it(home, shop.root) and "Commit the work" in shop.run("show", "later-talk").stdout


def test_doctor_names_a_kept_file_that_is_passed_over(shop):
    [file] = kept_files()
    os.truncate(file, file.stat().st_size - 9)
    assert f"{file.name} is damaged" in shop.run("doctor", status=1).stdout
