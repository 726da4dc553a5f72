"""No package holds Honcho's server or the mem0 Platform, so their official SDKs are the oracle.

The SDK and our adapter ask one stand-in the same things. The requests must be equal, and the SDK must accept the
replies that our parsing is tested on.
"""

import json
import os
import subprocess

import pytest

from memhooks_adapters.base import Request
from memhooks_adapters.honcho import Honcho
from memhooks_adapters.mem0 import Mem0
from scripts.memory_servers import install, mem0
from scripts.memory_servers.sample import RETRY, SHOP
from tests.adapters import standins
from tests.adapters.contract import PAYMENTS
from tests.adapters.stub import KEY

pytestmark = pytest.mark.real

CUE = Request(PAYMENTS, kind="cue", terms=["payments"], bank="shop", limit=5)
SETTING_UP = ("/v1/ping/", "/v3/workspaces", "/v3/workspaces/shop/peers", "/v3/workspaces/shop/sessions")


def with_sdk(python, server, script):
    """Run a script that is given URL and KEY, and that sets `result`."""
    script = f"URL, KEY = {server.url!r}, {KEY!r}\n{script}\nimport json; print(json.dumps(result))"
    env = {"HOME": os.environ["HOME"], "MEM0_TELEMETRY": "false"}
    done = subprocess.run([python, "-P", "-c", script], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def take_requests(server):
    calls, server.calls = [call for call in server.calls if call.path not in SETTING_UP], []
    bodies = [{name: value for name, value in (call.body or {}).items() if value is not None} for call in calls]
    return [
        (call.method, call.path, call.params, body, call.headers["Authorization"])
        for call, body in zip(calls, bodies, strict=True)
    ]


def test_mem0_platform():
    with standins.Mem0Platform() as server:
        server.seed("shop", SHOP)
        adapter = Mem0({"url": server.url, "key": KEY, "api": "platform", "scope": "app_id"})
        [hit] = adapter.search(CUE.replace(options={"rerank": True}))
        ours = [hit.text, adapter.get(hit.id, CUE).text, len(adapter.search(Request(bank="shop")))]
        sent = take_requests(server)
        script = f"""
from mem0 import MemoryClient
client = MemoryClient(api_key=KEY, host=URL)
filters = {{"AND": [{{"app_id": "shop"}}]}}
[hit] = client.search({PAYMENTS!r}, filters=filters, top_k=5, threshold=0.3, rerank=True, latest_only=True)["results"]
result = [hit["memory"], client.get(hit["id"])["memory"]]
result.append(len(client.get_all(filters=filters, page=1, page_size=200, latest_only=True)["results"]))
"""
        assert with_sdk(mem0.python(), server, script) == ours == [RETRY.text, RETRY.text, len(SHOP)]
        assert take_requests(server) == sent


@pytest.fixture(scope="module")
def honcho_python():
    return install.environment("honcho-2.7.0", "honcho-ai==2.7.0") / "python"


HONCHO = 'from honcho import Honcho\nclient = Honcho(api_key=KEY, base_url=URL, workspace_id="shop")\n'


def test_honcho_messages(honcho_python):
    with standins.Honcho() as server:
        server.seed("shop", SHOP)
        adapter = Honcho({"url": f"{server.url}/v3", "key": KEY})
        [hit] = adapter.search(CUE)
        ours = [hit.id, hit.date, adapter.get(hit.id, CUE).text]
        sent = take_requests(server)
        script = f"""{HONCHO}
hit = client.search({PAYMENTS!r}, limit=5)[0]
result = [f"{{hit.session_id}}/{{hit.id}}", str(hit.created_at.date()), client.session("s").get_message(hit.id).content]
"""
        assert with_sdk(honcho_python, server, script) == ours
        assert take_requests(server) == sent


def test_honcho_conclusions_and_chat(honcho_python):
    with standins.Honcho("alice") as server:
        server.seed("shop", SHOP)
        adapter = Honcho({"url": server.url, "key": KEY, "peer": "alice"})
        answer, hit = adapter.search(CUE.replace(synthesis=True, options={"messages": False, "reasoning_level": "low"}))
        [newest] = adapter.search(Request(bank="shop", limit=1))
        sent = take_requests(server)
        assert not server.created
        script = f"""{HONCHO}
alice = client.peer("alice")
[hit] = alice.conclusions.query({PAYMENTS!r}, top_k=5, distance=0.7)
client.peers({{"id": "alice"}}, size=1)
result = [hit.content, alice.chat({PAYMENTS!r}, reasoning_level="low"), alice.conclusions.list(size=1).items[0].id]
"""
        assert with_sdk(honcho_python, server, script) == [hit.text, answer.text, newest.id]
        assert take_requests(server) == sent
