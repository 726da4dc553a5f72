"""`memhooks view`, over HTTP. tests/real/test_viewer.py drives its page."""

import socket

import httpx
import pytest

from examples.agent import Agent
from tests.serve import viewer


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


def test_it_answers_only_its_own_page_and_only_reads(web):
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
        ("memory", {"ref": "../../outside.md"}, "no memory"),
    ]:
        reply = web.get(f"api/{view}", params=parameters)
        assert reply.is_client_error
        assert cause in reply.json()["error"]


def test_a_port_in_use_is_named(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in project.run("view", "--port", taken.getsockname()[1], status=1).stderr
