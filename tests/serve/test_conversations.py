"""Kept conversations through the MCP server and the viewer."""

import httpx

from examples.talk import conversation_of
from memhooks.core.repo import find_repo
from memhooks.local.conversations import kept
from tests.serve import viewer, with_client

SCRIPT = "U: tidy up\nedit a.py: import threading\nU: no, never use threads\nA: Understood.\nU: commit this"


def test_both_find_an_excerpt_and_open_it_or_its_whole_conversation(project, tmp_path):
    project.commit("wip", {"a.py": "", "MEMHOOKS.md": ""})
    kept.save(find_repo(str(project.root)), conversation_of(SCRIPT, "talk"))

    async def talk(client):
        async def call(tool, **arguments):
            return (await client.call_tool(tool, arguments)).content[0].text

        ref = (await call("search", query="threads", detail="ids_only")).split()[-1]
        assert "> User: no, never use threads" in await call("get", ids=ref)
        assert "> User: commit this" in await call("get", ids="talk")
        assert "> User: no, never use threads" in await call("recall", paths=["a.py"])

    with_client(tmp_path, talk, str(project.root))
    with viewer(project) as address, httpx.Client(base_url=address, trust_env=False, timeout=60) as web:
        [found] = web.get("api/search", params={"query": "threads", "type": "conversation"}).json()["memories"]
        assert "User: no, never use threads" in web.get("api/memory", params={"ref": found["ref"]}).text
