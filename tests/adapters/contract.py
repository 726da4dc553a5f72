"""What every adapter owes, whatever is behind it. A subclass supplies the `server` fixture, through `seeded`."""

import json
from contextlib import contextmanager

import pytest

from examples.agent import Agent
from memhooks import api
from memhooks.core.config import load_settings
from memhooks.core.repo import find_repo
from memhooks.queries import lookup
from memhooks.remote.inspection import check_backends
from memhooks_adapters.base import Request
from scripts.memory_servers.sample import LEGACY, PAYROLL, PRIVATE, RECENT, REFRESH, RETRY, SHOP, THUMBNAILS
from tests.adapters.stub import hook_file, take_a_hooks_path
from tests.support import write_config

TOKENS = "Why do refresh tokens rotate?"
PAYMENTS = "Why are failed payments retried only once?"


@contextmanager
def seeded(server, more_banks=None):
    """The server with two banks or more. When the tests are over, it must hold just what it held before them."""
    with server:
        for bank, seeds in {"shop": SHOP, "payroll": PAYROLL, **(more_banks or {})}.items():
            server.seed(bank, seeds)
        before = server.contents()
        assert before
        yield server
        assert server.contents() == before, "recall wrote something"


def title(seed):
    return seed.text.split("\n")[0]


def titles(memories):
    return [(memory["text"] if isinstance(memory, dict) else memory.text).split("\n")[0] for memory in memories]


class Connected:
    @pytest.fixture(autouse=True, params=["command", "hook"])
    def connect(self, server, project, monkeypatch, request):
        if request.param == "hook":
            take_a_hooks_path(monkeypatch)
        self.server, self.project = server, project
        monkeypatch.setenv("MEMORY_SERVER_KEY", server.key)
        self.use("shop")
        hook_file(project)

    def table(self, bank):
        return self.server.config(bank)

    def use(self, bank, table="", defaults=""):
        name = self.table(bank).partition("]")[0].removeprefix("[backends.")
        write_config(f'[defaults]\nbackends = ["{name}"]\ndeadline = 60\n{defaults}\n{self.table(bank)}{table}')

    def recall(self, *cues, prompt="", paths=(), **fields):
        hook_file(self.project, recall_queries=cues, **fields)
        return api.recall(prompt, paths, cwd=self.project.root)

    def ask(self, function, *arguments):
        repo = find_repo(str(self.project.root))
        [answer] = function(repo, load_settings(repo), *arguments)
        assert not getattr(answer, "error", "")
        return answer


class Recalls(Connected):
    has_tags = True
    keeps_dates = True  # it takes a seed's date

    def test_a_cue_finds_its_answer_verbatim_and_dated(self):
        pack = self.recall(PAYMENTS)
        best = pack["memories"][0]
        assert (pack["status"], best["text"], best["why"]) == ("ok", RETRY.text, f'cue "{PAYMENTS}"')
        assert best["date"] == RETRY.date if self.keeps_dates else best["date"]
        assert best["score"] is None or 0 < best["score"] <= 1
        assert best["id"] in pack["text"]

    def test_an_unrelated_cue_finds_nothing(self):
        assert self.recall("Who waters the office plants?")["status"] == "empty"

    def test_a_prompt_finds_what_bears_on_it(self):
        assert titles(self.recall(prompt="thumbnails are slow to render")["memories"])[0] == title(THUMBNAILS)

    def test_tags_and_entities_never_empty_a_recall(self):
        pack = self.recall(PAYMENTS, tags=["media", "no-such-tag"], entities=["Zanzibar", "Quokka"])
        assert titles(pack["memories"])[0] == title(RETRY)

    def test_exclude_works_by_text_and_by_tag(self):
        assert {title(REFRESH), title(LEGACY)} <= {*titles(self.recall(TOKENS)["memories"])}
        for entry in ["old gateway", "legacy"][: 1 + self.has_tags]:
            found = titles(self.recall(TOKENS, exclude=[entry])["memories"])
            assert title(REFRESH) in found and title(LEGACY) not in found

    def test_another_bank_is_read_only_if_allowed(self):
        assert "Payroll" not in self.recall(TOKENS)["text"]
        refused = self.recall(TOKENS, bank="payroll")
        assert refused["status"] == "failed" and "`payroll` is not allowed" in refused["warnings"][0]
        self.use("shop", defaults='banks = ["payroll"]')
        assert titles(self.recall(TOKENS, bank="payroll")["memories"]) == [title(PAYROLL[0])]

    def test_private_text_is_left_out(self):
        pack = self.recall("How are invoices rounded?")
        assert title(PRIVATE) in pack["text"] and "9000" not in json.dumps(pack)

    def test_odd_text_is_no_error(self):
        pack = self.recall(
            "???", 'a "quoted" AND (b* OR -c) %_\\', "支払いの再試行", "word " * 300, tags=["a b", "é=", "*"]
        )
        assert not pack["warnings"]

    def test_a_hook_is_silent_off_topic_and_brings_what_bears_on_the_work(self):
        self.project.write("src/media/thumbnails.py", "")
        agent = Agent(self.project.root)
        agent.send("SessionStart", source="startup")
        for prompt in ("write a haiku about autumn", "what is the capital of Peru?", "make the sidebar use bold fonts"):
            assert agent.prompt(prompt) == ""
        if self.keeps_dates:  # or all is recent, and was given at the start
            assert title(THUMBNAILS) in agent.read("src/media/thumbnails.py")
            assert title(RETRY) in agent.prompt("let failed payments be retried three times")

    def test_a_wrong_key_is_named(self, monkeypatch):
        monkeypatch.setenv("MEMORY_SERVER_KEY", "not-the-key")
        pack = self.recall(PAYMENTS)
        assert "HTTP 401" in pack["warnings"][0] if self.server.key else pack["status"] == "ok"


class Browses(Recalls):
    """For a backend that can also be checked and asked by id."""

    def test_the_check_tells_a_wrong_bank(self):
        assert self.ask(check_backends).state == "ok"
        self.use("shpo")
        assert self.ask(check_backends).state != "ok"

    def test_get_keeps_to_the_bank(self):
        best = self.ask(lookup.look_into, Request("refresh tokens rotate")).memories[0]
        assert [memory.text for memory in self.ask(lookup.look_into, Request(), lookup.by_id(best.id)).memories] == [
            best.text
        ]
        for unknown in ("0" * 40, "999999", "../../x", "viking://resources/shop/../payroll"):
            assert not self.ask(lookup.look_into, Request(), lookup.by_id(unknown)).memories
        self.use("payroll")
        assert not self.ask(lookup.look_into, Request(), lookup.by_id(best.id)).memories


class Lists(Browses):
    """For a backend that can also list by date."""

    def test_a_conversation_starts_with_the_last_week(self):
        text = Agent(self.project.root).send("SessionStart", source="startup")
        # Where all of them are new, the five that were written last come.
        assert [seed for seed in SHOP if title(seed) in text] == ([RECENT] if self.keeps_dates else SHOP[-5:])

    def test_around_gives_the_neighbours_in_order(self):
        centre = self.ask(lookup.look_into, Request(title(RETRY))).memories[0]
        found = titles(self.ask(lookup.look_into, Request(limit=1), lookup.around(centre.id)).memories)
        assert found == [title(REFRESH), title(RETRY), title(PRIVATE)]

    def test_a_search_keeps_to_its_dates(self):
        february = 1738368000
        found = titles(self.ask(lookup.look_into, Request("refresh tokens rotate", until=february)).memories)
        assert found == [title(LEGACY)] * self.keeps_dates
