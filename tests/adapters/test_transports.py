"""A hook's plain socket and a command's httpx send the same calls, and read the same replies."""

import json
import ssl
import subprocess
import sys

import pytest

from examples.agent import Agent
from memhooks_adapters.base import BackendError
from memhooks_adapters.table import KINDS
from memhooks_adapters.web import Calls, Server
from tests.adapters.stub import Stub, configure, hook_file
from tests.support import MEMHOOKS

both = pytest.mark.parametrize("in_hook", [False, True])


def calls_to(url, in_hook):
    return Calls(Server(url, ""), {"X-Team": "pay", "Accept": "*/*"}, 30, in_hook=in_hook)


def test_both_send_the_same(stub):
    for in_hook in (False, True):
        calls_to(stub.url, in_hook).post("/é b/a%2Fb?kept=1&q=old", {"text": "支払い\n"}, q="a&b c", on=True, no=None)
    usual, light = map(vars, stub.calls)
    for call in (usual, light):
        call["headers"] = {name.lower(): value for name, value in call["headers"].items()} | {"connection": ""}
    assert usual == light
    assert (light["path"], light["params"]) == ("/%C3%A9%20b/a%2Fb", {"kept": "1", "q": "a&b c", "on": "true"})


@both
@pytest.mark.parametrize(
    "reply",
    [
        b'HTTP/1.1 200 OK\r\ncontent-length: 8\r\n\r\n{"a": 1}',
        b'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3;x=y\r\n{"a\r\n5\r\n": 1}\r\n0\r\n\r\n',
        b'HTTP/1.1 103 Early Hints\r\nLink: </>\r\n\r\nHTTP/1.1 200\r\nContent-Length: 8\r\n\r\n{"a": 1}',
    ],
)
def test_a_reply_ends_where_it_says_while_the_connection_stays_open(stub, reply, in_hook):
    def byte_by_byte(call):
        yield from (bytes([byte]) for byte in reply)
        stub.stopping.wait()

    stub.answer = byte_by_byte
    assert calls_to(stub.url, in_hook).get("/") == {"a": 1}


@both
def test_https_is_verified(tmp_path, monkeypatch, in_hook):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext"
    name = "subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), name, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server = Stub(lambda call: "secret")
    server.socket = context.wrap_socket(server.socket, server_side=True)
    with server:
        url = server.url.replace("http:", "https:")
        with pytest.raises(BackendError, match=r"cannot connect.*certificate verify failed"):
            calls_to(url, in_hook).get("/")
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        with pytest.raises(BackendError, match="mismatch"):
            calls_to(url.replace("127.0.0.1", "localhost"), in_hook).get("/")
        assert not server.calls
        assert calls_to(url, in_hook).get("/") == "secret"


@both
def test_a_proxy_and_a_password_are_honoured(stub, monkeypatch, in_hook):
    monkeypatch.setenv("http_proxy", stub.url)
    calls_to("http://memory.invalid", in_hook).get("/")
    calls_to(stub.url.replace("//", "//me:pw@"), in_hook).get("/")
    assert stub.calls[0].headers["Host"] == "memory.invalid"
    assert stub.calls[1].headers["Authorization"] == "Basic bWU6cHc="


@pytest.mark.parametrize("kind", KINDS)
def test_a_hook_asks_without_the_slow_libraries(project, stub, kind):
    configure(stub.url, kind, project="deadline = 30")
    hook_file(project)
    project.run("recall", "--dry-run")  # parses the files
    payload = Agent(project.root).payload("UserPromptSubmit", prompt="retry the failed payments")
    done = subprocess.run([sys.executable, "-v", MEMHOOKS, "hook", "claude"], input=payload, capture_output=True)
    assert "payments" in json.dumps([[call.body, call.params] for call in stub.calls])
    assert not [name for name in ("httpx", "ssl", "socket", "mcp") if f"import '{name}'".encode() in done.stderr]
