"""`memhooks view`, over HTTP. tests/real/test_viewer.py drives its page."""

import json
import socket
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import httpx
import pytest

from examples.agent import Agent
from examples.talk import conversation_of
from memhooks.core.repo import find_repo
from memhooks.local.conversations import kept
from memhooks.queries import names
from memhooks.serve import views
from tests.forges.github import comment, pull, thread, write_backup
from tests.serve import serving, viewer
from tests.store import remember
from tests.support import write_config


@pytest.fixture
def web(example):
    with viewer(example) as address, httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        yield client


def test_it_shows_what_the_commands_show_and_changes_nothing(example, web):
    injected = Agent(example.root).read("auth/tokens.py")
    preview = web.get("api/preview", params={"path": "billing/charge.py:1-9", "prompt": "retry"}).json()
    assert preview["route"] == example.json("explain", "billing/charge.py")
    assert preview["pack"]["text"] == example.json("recall", "--prompt", "retry", "billing/charge.py:1-9")["text"]
    assert preview["tokens"] == pytest.approx(len(preview["pack"]["text"].encode()) / 4, abs=1)
    assert len(web.get("api/project").json()["hook_files"]) == 3
    assert web.get("api/hooks").json()["hooks"][0]["text"] == injected
    assert example.git("status", "--porcelain") == ""


def test_it_answers_only_its_own_page(web):
    assert web.base_url.host == "127.0.0.1"
    assert "default-src 'none'" in web.get("", headers={"Host": "localhost:1234"}).headers["Content-Security-Policy"]
    for host in ("example.invalid", "127.0.0.1.example.invalid", ""):
        assert web.get("api/project", headers={"Host": host}).status_code == 400
    assert web.get("api/search", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert {web.request(method, "api/search").status_code for method in ("POST", "PUT", "DELETE")} == {405}
    assert web.get("viewer.py").status_code == 404


def test_bad_input_gets_its_cause(web):
    for view, parameters, cause in [
        ("preview", {"path": "../elsewhere"}, "not in the work tree"),
        ("preview", {"path": "a\0b"}, "not in the work tree"),
        ("preview", {"path": "a.py:9-2"}, "cannot end before"),
        ("search", {"since": "soon"}, "not a date"),
        ("search", {"page": "0"}, "must be a number"),
        ("search", {"source": "mail"}, "choose from commits"),
        ("search", {"importance": "vast"}, "choose from critical"),
        ("search", {"path": "a\0b"}, "not in the work tree"),
        ("search", {"path": "billing/charge.py:90"}, "has 16 lines"),
        ("hooks", {"page": "last"}, "must be a number"),
        ("graph", {"limit": "5000"}, "from 1 to 1000"),
        ("memory", {"ref": "../../outside.md"}, "no memory"),
    ]:
        reply = web.get(f"api/{view}", params=parameters)
        assert reply.is_client_error
        assert cause in reply.json()["error"]


def test_only_a_post_from_its_own_page_mutes(example, web):
    ref, own = example.git("rev-parse", "--short=8", "HEAD"), {"Origin": str(web.base_url).rstrip("/")}
    assert web.get("api/mute", params={"ref": ref}, headers=own).status_code == 405
    for headers in ({}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}, own | {"Sec-Fetch-Site": "same-site"}):
        for action in ("mute", "unmute"):
            assert web.post(f"api/{action}", params={"ref": ref}, headers=headers).status_code == 403
    rebound = {"Host": "example.invalid", "Origin": "http://example.invalid"}
    assert web.post("api/mute", params={"ref": ref}, headers=rebound).status_code == 400
    assert "no memory" in web.post("api/mute", params={"ref": "nothing"}, headers=own).json()["error"]
    assert "Nothing is muted" in example.run("mute").stdout
    assert web.post("api/mute", params={"ref": ref}, headers=own).json() == {"ref": ref, "muted": True}
    assert ref in example.run("mute").stdout


def test_every_id_in_a_pack_is_found_by_search_and_opens(example, web):
    remember(example, "Refunds are never retried.", "--path", "billing/charge.py", "--personal")
    example.commit("Decide", {"docs/adr/0002 no retries.md": "# No retries\n\nSee `billing/charge.py`.\n"})
    talk = "U: tidy up\nedit billing/charge.py: import threading\nU: no, never use threads\nA: Understood."
    kept.save(find_repo(str(example.root)), conversation_of(talk, "talk"))
    preview = web.get("api/preview", params={"path": "billing/charge.py:5"}).json()
    memories = preview["pack"]["memories"]
    assert {"commit", "conversation", "decision", "context"} <= {memory["type"] for memory in memories}
    for memory, card in zip(memories, preview["cited"], strict=True):
        for spelling in (card["cited"], card["ref"], memory["id"]):
            assert web.get("api/search", params={"query": spelling}).json()["memories"][0]["id"] == memory["id"]
            assert web.get("api/memory", params={"ref": spelling}).json()["memory"]["id"] == memory["id"]


def test_a_pull_request_is_found_by_its_number_and_lists_all_of_its_files(example, web, tmp_path):
    files = [f"tariffs/{number:02}.csv" for number in range(30)]
    threads = [thread(file, "1", 1, comment("Is this rate current?")) for file in files]
    tariffs = pull(41, "Add tariffs", comment("Each country needs its own, because customs differ."), threads=threads)
    example.run("import", "github", "--from", write_backup(tmp_path / "backup", tariffs))
    found = web.get("api/search", params={"query": "#41"}).json()["memories"][0]
    assert sorted(web.get("api/memory", params={"ref": found["ref"]}).json()["memory"]["paths"]) == files
    assert web.get("api/search", params={"source": "reviews"}).json()["total"] == 1


def test_the_newest_are_counted_as_they_are_listed(project):
    for number in range(130):
        project.git("commit", "-q", "--allow-empty", "-m", f"Step {number}")
    remember(project, "Refunds are never retried.")
    counted, read = (
        [views.search(str(project.root), {"page": page} | filters) for page in ("1", "2", "3", "9")]
        for filters in ({}, {"since": "2001-01-01"})
    )
    assert counted == read and [one["total"] for one in counted] == [131] * 4
    assert len({memory["id"] for one in counted for memory in one["memories"]}) == 131


def test_a_warning_names_its_memory_and_a_quoted_line_names_none():
    warning = "Warning: a.py:3 undoes commit 1a2b3c4d of 2025-03-14, which gave this reason:"
    pack = f"{warning}\n> 1. commit ffffffff, 2025-01-01\n1. team 7f9c2e, 2025-01-02 (cue)"
    assert names.cited_in(pack) == ["commit 1a2b3c4d", "team 7f9c2e"]


def test_a_server_that_only_searches_has_an_open_ended_total_and_memories_that_open(web):
    class Wiki(BaseHTTPRequestHandler):
        def do_POST(self):
            size = int(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["size"])
            self.send_response(200)
            self.end_headers()
            self.wfile.write(
                json.dumps({"hits": [{"id": f"w{n}", "text": f"Zebra {n}"} for n in range(size)]}).encode()
            )

    with serving(Wiki) as url:
        write_config(f"""[defaults]\nbackends = ["local", "wiki"]\n[backends.wiki]\nkind = "generic"\nurl = "{url}"
            request = {{ q = "{{query}}", size = "{{limit}}" }}
            reply = {{ items = "hits", id = "id", text = "text" }}""")
        found = web.get("api/search", params={"query": "zebra", "page": 9}).json()
        assert (found["total"], found["has_more"], found["page"]) == (100, True, 2)
        assert (
            web.get("api/memory", params={"ref": "wiki:w70", "query": "zebra"}).json()["memory"]["text"] == "Zebra 70"
        )


def test_the_log_keeps_a_prompt_only_under_capture_and_until_it_is_forgotten(example, web):
    log, agent = Path(example.root, ".git/memhooks/hooks.log"), Agent(example.root)
    agent.prompt("quokka rules for docs/runbook.md")
    assert "quokka" not in log.read_text() and web.get("api/hooks").json()["hooks"][0]["trigger"] == ""
    example.run("capture", "on")
    agent.prompt("quokka rules <private>wombat</private>")
    assert web.get("api/hooks").json()["hooks"][0]["prompt"].startswith("quokka rules")
    assert "wombat" not in log.read_text()
    assert "quokka" not in example.run("doctor", "--format", "json", status=None).stdout
    example.run("forget", agent.fields["session_id"])
    agent.prompt("more quokka rules")
    assert "quokka" not in log.read_text()


def test_a_port_in_use_is_named(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in project.run("view", "--port", taken.getsockname()[1], status=1).stderr
