"""The contract, for the services that have only a stand-in. tests/real/backends runs it on the real servers."""

import pytest

from scripts.memory_servers.sample import RETRY, THUMBNAILS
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
