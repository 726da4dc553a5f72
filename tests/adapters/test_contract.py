"""The contract, for the services that have only a stand-in. tests/real/backends runs it on the real servers."""

import pytest

from memhooks.queries import lookup
from memhooks_adapters.base import Request
from scripts.memory_servers.sample import RECENT, RETRY, SHOP, THUMBNAILS
from tests.adapters import contract
from tests.adapters.standins import Honcho, Mem0Platform


class TestMem0Platform(contract.Lists):
    @pytest.fixture(scope="class")
    @classmethod
    def server(cls):
        with contract.seeded(Mem0Platform()) as server:
            yield server

    def test_a_memory_that_opens_with_the_name_serves_as_a_page(self):
        pack = self.recall(knowledge_pages=["Thumbnails are rendered", "Payments retried"])
        assert [memory["text"] for memory in pack["memories"]] == [THUMBNAILS.text]

    def test_a_superseded_fact_is_left_out_or_marked(self, monkeypatch):
        old = self.server.stored[SHOP.index(RECENT)]
        monkeypatch.setitem(old, "replaced_by", "m2")
        assert self.recall(contract.title(RECENT))["status"] == "empty"
        assert RECENT.text not in [memory.text for memory in self.ask(lookup.look_into, Request()).memories]
        assert self.ask(lookup.look_into, Request(), lookup.by_id(old["id"])).memories[0].status == "superseded by m2"


class TestHonchoMessages(contract.Browses):
    @pytest.fixture(scope="class")
    @classmethod
    def server(cls):
        with contract.seeded(Honcho()) as server:
            yield server


class TestHonchoConclusions(contract.Lists):
    has_tags = False

    @pytest.fixture(scope="class")
    @classmethod
    def server(cls):
        with contract.seeded(Honcho("alice")) as server:
            yield server

    def test_chat_is_marked_as_a_models_words(self):
        self.use("shop", "synthesis = true")
        pack = self.recall(contract.PAYMENTS, backends={"honcho": {"synthesis": True}})
        assert [memory["text"] for memory in pack["memories"]] == ["A model's answer.", RETRY.text]
        assert "[written just now by the backend's model]" in pack["text"]

    def test_chat_never_creates_a_peer(self):
        self.use("shop", 'synthesis = true\nobserver = "nobody"')
        self.recall(contract.PAYMENTS, backends={"honcho": {"synthesis": True}})
        assert not self.server.created
