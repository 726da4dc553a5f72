"""Each way in which a server can fail costs its own answers, is named, and shows no key."""

import json
import socket
import subprocess
import sys
import time
from importlib import import_module

import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples.agent import Agent
from memhooks import api
from memhooks.remote import outages, plugins
from memhooks_adapters.base import BackendError, Request
from memhooks_adapters.table import KINDS
from memhooks_adapters.web import Calls
from tests.adapters.stub import KEY, Stub, configure, found, hook_file, raw
from tests.support import MEMHOOKS

CUE = "Why are failed payments retried only once?"
CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"


def hang(stub):
    stub.stopping.wait()
    yield b""


def drip(stub, opening):
    yield opening
    while not stub.stopping.wait(0.02):
        yield b" "


FAULTS = {
    "hang": (hang, "timed out"),
    "dripping body": (lambda stub: drip(stub, b"HTTP/1.0 200 OK\r\n\r\n"), "timed out"),
    "dripping header": (lambda stub: drip(stub, b"HTTP/1.0 200 OK\r\nX: x"), "timed out"),
    "401": (lambda stub: (401, {"detail": f"bad key {KEY}"}), "HTTP 401 (the key is missing or wrong): bad key"),
    "404": (lambda stub: (404, {"error": {"message": "no such bank"}}), "HTTP 404 (not found): no such bank"),
    "429": (lambda stub: raw(429, b"", "Retry-After: 120"), "HTTP 429 (rate limited)"),
    "500": (lambda stub: (500, {"detail": "x" * 150 + KEY + "\x1b[2J"}), "HTTP 500"),
    "redirect": (lambda stub: raw(307, b"", f"Location: {stub.url}/elsewhere"), "redirect"),
    "html": (lambda stub: raw(200, b"<!doctype html><p>Sign in"), "HTML"),
    "oversized": (lambda stub: raw(200, b" " * (9 << 20)), "8 MiB"),
    "malformed": (lambda stub: raw(200, b'{"results": ['), "malformed JSON"),
    "too deep": (lambda stub: raw(200, b"[" * 100_000), "malformed JSON"),
    "wrong shape": (lambda stub: {"surprise": 1}, "unexpected shape"),
    "cut short": (lambda stub: iter([b"HTTP/1.0 200 OK\r\nContent-Length: 99\r\n\r\n{"]), "lost the connection"),
    "bad length": (lambda stub: iter([b"HTTP/1.1 200 OK\r\nContent-Length: -1\r\n\r\n{}"]), "lost the connection"),
    "bad chunk": (lambda stub: iter([CHUNKED + b"zz\r\n"]), "lost the connection"),
    "no last chunk": (lambda stub: iter([CHUNKED + b"2\r\n{}\r\n"]), "lost the connection"),
    "not http": (lambda stub: iter([f"{KEY}\r\n\r\n".encode()]), "lost the connection"),
}


@pytest.fixture
def healthy(stub):
    """The table of a second backend, which works."""
    with Stub(lambda call: found("Failed payments are retried once.")) as server:
        yield f'\n[backends.healthy]\nkind = "mem0"\nurl = "{server.url}"'


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_and_spares_the_other_backends(project, stub, healthy, kind, fault, either_path):
    reply, cause = FAULTS[fault]
    stub.answer = lambda call: reply(stub)
    plugins.load(KINDS[kind][0])  # so that the short deadline is not spent on imports
    import_module("memhooks_adapters.httpx_transport")
    configure(stub.url, kind, healthy, f"deadline = {1 if cause == 'timed out' else 30}", others=["healthy"])
    hook_file(project, recall_queries=[CUE])
    pack = api.recall(cwd=project.root)
    assert pack["status"] == "partial"
    assert [memory["backend"] for memory in pack["memories"]] == ["healthy"]
    [warning] = pack["warnings"]
    assert warning.startswith(f"could not ask {kind}: ") and cause in warning
    assert KEY[:8] not in json.dumps(pack) and "\x1b" not in warning
    assert all(call.path != "/elsewhere" for call in stub.calls)


@pytest.mark.parametrize("kind", KINDS)
def test_a_refused_connection_is_named(project, stub, kind, either_path):
    with socket.socket() as held:  # bound, so that the port is ours, but not listening
        held.bind(("127.0.0.1", 0))
        configure(f"http://127.0.0.1:{held.getsockname()[1]}", kind)
        pack = api.recall(CUE, cwd=project.root)
    assert pack["status"] == "failed" and "connection refused" in pack["warnings"][0]


@pytest.mark.parametrize("fault", ["hang", "dripping header"])
def test_the_process_ends_while_the_server_still_drips(project, stub, fault):
    stub.answer = lambda call: FAULTS[fault][0](stub)
    configure(stub.url, project="deadline = 2", others=["local"])
    project.commit("Retry failed payments only once\n\nA second retry charged customers twice.", {"pay.py": ""})
    pack = project.json("recall", "--prompt", CUE)
    assert (pack["status"], pack["memories"][0]["backend"]) == ("partial", "local")


def test_a_backend_that_is_down_is_reported_once_and_left_alone(project, stub):
    stub.answer = lambda call: (503, {})
    configure(stub.url, project="deadline = 30")
    hook_file(project, recall_queries=[CUE])
    agent = Agent(project.root)
    assert "could not ask mem0: HTTP 503" in agent.prompt("speed up the checkout")
    asked = len(stub.calls)
    assert agent.prompt("rename the basket module") == ""
    payload = Agent(project.root).payload("UserPromptSubmit", prompt="rename the basket module")
    done = subprocess.run([sys.executable, "-v", MEMHOOKS, "hook", "claude"], input=payload, capture_output=True)
    assert b"HTTP 503" in done.stdout
    assert b"import 'memhooks.remote'" in done.stderr and b"import 'memhooks_adapters.web'" not in done.stderr
    assert len(stub.calls) == asked

    stub.answer = lambda call: found("Failed payments are retried once.")
    assert api.recall(cwd=project.root)["status"] == "ok"  # a command always tries, and its success ends the pause
    assert "retried once" in Agent(project.root).prompt("rename the basket module")


def test_one_refused_request_does_not_pause_the_backend(project, stub):
    stub.answer = lambda call: (422, {"detail": [{"msg": "query too long"}]})
    configure(stub.url, project="deadline = 30")
    hook_file(project, recall_queries=[CUE])
    assert "query too long" in api.recall(cwd=project.root)["warnings"][0]
    stub.answer = lambda call: found("Failed payments are retried once.")
    assert "retried once" in Agent(project.root).prompt("rename the basket module")


@pytest.mark.parametrize(("failures", "retry_after", "pause"), [(1, 0, 30), (3, 0, 120), (9, 0, 600), (1, 90, 90)])
def test_the_pause_grows_and_ends(monkeypatch, failures, retry_after, pause):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    for _ in range(failures):
        outages.Outage("mem0").note("down", retry_after)
    now += pause - 1
    assert outages.Outage("mem0").cause() == "down"
    now += 2
    assert outages.Outage("mem0").cause() == ""


FIELDS = """results result items observations roots children memories resources id text memory content body score scores
semantic metadata tags categories created_at modTime uri kind name title facts concepts peer_id project""".split()  # noqa: SIM905
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "page", "2025-13-45", "[1]"])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=2), max_leaves=3)
RECORDS = st.lists(st.dictionaries(st.sampled_from(FIELDS), VALUES, max_size=12) | LEAVES, max_size=3)


@given(RECORDS, st.sampled_from(["cue", "page", "recent"]))
def test_no_reply_breaks_an_adapter(records, kind):
    wrapped = dict.fromkeys(["results", "items", "observations", "roots"], records)
    request = Request("" if kind == "recent" else "page", kind=kind, terms=["page"], bank="shop")
    for reply in (records, wrapped | {"result": records}, {"result": {"memories": records}}):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Calls, "json", lambda *arguments, reply=reply, **options: reply)
            for reference, _ in KINDS.values():
                try:
                    memories = plugins.load(reference)({"url": "http://unused.invalid"}).search(request)
                except BackendError:
                    continue
                assert all(isinstance(memory.id + memory.text, str) for memory in memories)
