"""The contract on the real servers, and what only one of them can do."""

import json
import re
from dataclasses import replace

import pytest

from examples.agent import Agent
from memhooks import api
from memhooks.queries import lookup
from memhooks_adapters import hindsight as hindsight_adapter
from memhooks_adapters import openviking
from memhooks_adapters.base import Request
from scripts.memory_servers import ClaudeMem, Hindsight, Mem0, OpenViking
from scripts.memory_servers.sample import LEGACY, PAYROLL, RECENT, REFRESH, RETRY, SHOP, THUMBNAILS
from tests.adapters import contract
from tests.adapters.contract import PAYMENTS, TOKENS, title, titles
from tests.adapters.stub import Stub, raw
from tests.support import write_config

pytestmark = pytest.mark.real

JSON = "Content-Type: application/json"


class HindsightWithPages(Hindsight):
    def seed(self, bank, seeds):
        super().seed(bank, seeds)
        if seeds is SHOP:
            self.seed_page(bank, "Login", TOKENS)
            self.seed_mental_models(bank, ["Billing"], PAYMENTS)
            self.seed_old_event("history")
            self.seed_three_models("models")

    def seed_old_event(self, bank):
        super().seed(bank, [RECENT])
        memories = f"/v1/default/banks/{bank}/memories"
        [memory] = self.call("GET", f"{memories}/list")["items"]
        self.call("PATCH", f"{memories}/{memory['id']}", {"occurred_start": "2019-05-01T00:00:00Z"})

    def seed_three_models(self, bank):
        super().seed(bank, [RETRY])
        self.seed_mental_models(bank, [f"Model {number}" for number in range(3)], PAYMENTS)


@pytest.fixture(scope="module")
def hindsight():
    with contract.seeded(HindsightWithPages()) as server:
        yield server


class Native(contract.Lists):
    def test_connect_refuses_a_wrong_bank_and_saves_the_right_one(self):
        write_config("[defaults]\ndeadline = 60\n")
        connect = ["connect", self.server.kind, "--url", self.server.url]
        connect += ["--key-env", "MEMORY_SERVER_KEY"] if self.server.key else []
        assert "shpo" in self.project.run(*connect, "--bank", "shpo", status=1).stderr
        self.project.run(*connect, "--bank", "shop")
        assert self.recall(PAYMENTS)["memories"][0]["backend"] == self.server.kind

    def test_a_tag_raises_what_carries_it(self):
        for seed in (LEGACY, REFRESH):
            assert titles(self.recall("refresh tokens", tags=[*seed.tags])["memories"])[0] == title(seed)


class TestHindsight(Native):
    @pytest.fixture
    def server(self, hindsight):
        return hindsight

    def test_pages_and_mental_models_come_by_name(self):
        pack = self.recall(knowledge_pages=["login", "No such page"], mental_models=["Billing"])
        assert [memory["title"] for memory in pack["memories"]] == ["Login"]  # equal texts count once
        assert self.recall(mental_models=["Billing"])["memories"][0]["title"] == "Billing"
        assert not pack["warnings"]

    def test_a_mental_model_is_found_on_a_later_page(self, monkeypatch):
        monkeypatch.setattr(hindsight_adapter, "_MODELS_PER_PAGE", 2)
        [last] = self.server.call("GET", "/v1/default/banks/models/mental-models", offset=2)["items"]
        self.use("models")
        [page] = self.recall(mental_models=[last["name"]])["memories"]
        assert page["title"] == last["name"] and "mock" in page["text"]

    def test_a_new_memory_of_an_old_event_is_recent(self):
        self.use("history")
        assert title(RECENT) in Agent(self.project.root).send("SessionStart", source="startup")

    def test_a_long_prompt_does_not_push_the_paths_out(self):
        pack = self.recall(prompt="1 2 3 4 5 6 7 8 9 " * 80, paths=[self.project.root / "src/media/thumbnails.py"])
        assert title(THUMBNAILS) in titles(pack["memories"])

    def test_reflect_answers_and_never_creates_a_bank(self):
        options = {"hindsight": {"synthesis": True, "memory_types": ["world"], "budget": "low"}}
        self.use("shop", "synthesis = true")
        assert [memory["type"] for memory in self.recall(PAYMENTS, backends=options)["memories"]][:2] == [
            "synthesis",
            "world",
        ]
        self.use("shpo", "synthesis = true")
        assert "HTTP 404" in self.recall(PAYMENTS, backends=options)["warnings"][0]
        assert "shpo" not in self.server.contents()


class TestGenericOverHttp(contract.Recalls):
    """Hindsight again, as if we had no adapter for it."""

    @pytest.fixture
    def server(self, hindsight):
        return hindsight

    def table(self, bank):
        return f"""[backends.generic]
url = "{self.server.url}/v1/default/banks/{{bank}}/memories/recall"
bank = "{bank}"
key_env = "MEMORY_SERVER_KEY"
floor = 0.3
request = {{query = "{{query}}", tags = "{{tags}}"}}
reply = {{items = "results", date = "mentioned_at", score = "scores.semantic"}}
"""


class TestGenericOverMcp(TestGenericOverHttp):
    def table(self, bank):
        return f"""[backends.generic]
url = "{self.server.url}/mcp/"
tool = "recall"
bank = "{bank}"
key_env = "MEMORY_SERVER_KEY"
floor = 0.3
request = {{query = "{{query}}", bank_id = "{{bank}}"}}
reply = {{items = "results", date = "mentioned_at", score = "scores.semantic"}}
"""


class TestMem0(Native):
    @pytest.fixture(scope="class")
    @classmethod
    def server(cls):
        with contract.seeded(Mem0(), {"my-shop": [RETRY]}) as server:
            yield server

    def test_a_folder_with_a_space_names_a_bank(self):
        folder = self.project.root.with_name("my shop")
        folder.mkdir()
        self.use("")
        assert titles(api.recall(PAYMENTS, cwd=folder)["memories"]) == [title(RETRY)]

    def test_a_named_source_is_preferred_and_a_filter_binds(self):
        both = "What made uploads slow, and what starved the checkout of memory?"
        self.use("shop", 'floor = 0.2\nsources = ["design-review"]')
        found = titles(self.recall(both)["memories"])
        assert found[0] == title(THUMBNAILS) and len(found) > 1
        options = {"mem0": {"filters": {"source": "design-review"}}}
        assert titles(self.recall(both, backends=options)["memories"]) == [title(THUMBNAILS)]


def cite_every_file(call):
    """A language model that retells each file that it was shown."""
    shown = re.findall(r'<memory uri="(viking://[^"]+)"[^>]*>\n(.*)', call.body["messages"][-1]["content"])
    message = {"role": "assistant", "content": "\n".join(f"- {line} {uri}" for uri, line in shown)}
    return {"id": "1", "model": "stand-in", "choices": [{"index": 0, "finish_reason": "stop", "message": message}]}


class TestOpenViking(Native):
    keeps_dates = False

    @pytest.fixture(scope="class")
    @classmethod
    def server(cls):
        event = replace(RECENT, source="events/2026/01/31/search")
        with Stub(lambda call: raw(200, json.dumps(cite_every_file(call)).encode(), JSON)) as model:
            server = OpenViking()
            server.model_url = model.url
            with contract.seeded(server, {"viking://~/memories": [event]}):
                yield server

    @pytest.mark.parametrize("per_page", [1000, 2])
    def test_an_event_is_listed_however_deep_and_late(self, monkeypatch, per_page):
        monkeypatch.setattr(openviking, "_ENTRIES_PER_PAGE", per_page)
        self.use("")
        assert title(RECENT) in titles(self.ask(lookup.look_into, Request()).memories)

    def test_a_digest_is_marked_and_draws_only_on_what_may_be_shown(self):
        self.use("shop", "synthesis = true")
        pack = self.recall(TOKENS, exclude=["old gateway"], backends={"openviking": {"synthesis": True}})
        digest = pack["memories"][0]
        assert digest["type"] == "synthesis" and "[written just now by the backend's model]" in pack["text"]
        assert [seed for seed in (REFRESH, LEGACY, *PAYROLL) if title(seed) in digest["text"]] == [REFRESH]

    @pytest.mark.parametrize("name", ["design-review", "viking://resources/shop/design-review.md"])
    def test_a_page_is_a_file_in_the_bank(self, name):
        pack = self.recall(knowledge_pages=[name, "missing"])
        assert (pack["status"], titles(pack["memories"])) == ("ok", [title(THUMBNAILS)])


class TestClaudeMem(Native):
    @pytest.fixture(scope="class")
    @classmethod
    def server(cls):
        with contract.seeded(ClaudeMem()) as server:
            yield server

    def test_a_touched_path_is_a_native_filter(self):
        self.project.write("gateway/tokens.py", "")
        text = Agent(self.project.root).read("gateway/tokens.py")
        assert title(LEGACY) in text and title(REFRESH) not in text
