"""The contract on the real servers, and what only one of them can do."""

import pytest

from examples.agent import Agent
from scripts.memory_servers import ClaudeMem, Hindsight, Mem0, OpenViking
from scripts.memory_servers.sample import LEGACY, REFRESH, SHOP, THUMBNAILS
from tests.adapters import contract
from tests.adapters.contract import PAYMENTS, TOKENS, title, titles
from tests.support import write_config

pytestmark = pytest.mark.real


class HindsightWithPages(Hindsight):
    def seed(self, bank, seeds):
        super().seed(bank, seeds)
        if seeds is SHOP:
            self.seed_page(bank, "Login", TOKENS)
            self.seed_mental_model(bank, "Billing", PAYMENTS)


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
        with contract.seeded(Mem0()) as server:
            yield server

    def test_a_named_source_is_preferred_and_a_filter_binds(self):
        both = "What made uploads slow, and what starved the checkout of memory?"
        self.use("shop", 'floor = 0.2\nsources = ["design-review"]')
        found = titles(self.recall(both)["memories"])
        assert found[0] == title(THUMBNAILS) and len(found) > 1
        options = {"mem0": {"filters": {"source": "design-review"}}}
        assert titles(self.recall(both, backends=options)["memories"]) == [title(THUMBNAILS)]


class TestOpenViking(Native):
    keeps_dates = False

    @pytest.fixture(scope="class")
    @classmethod
    def server(cls):
        with contract.seeded(OpenViking()) as server:
            yield server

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
