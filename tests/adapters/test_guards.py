"""What a hook file can and cannot make us send, and what is kept of a reply."""

import json
import threading

import pytest

from examples.agent import Agent
from memhooks import api
from memhooks_adapters.table import KINDS
from tests.adapters.stub import KEY, Stub, configure, found, hook_file
from tests.support import write_config

CUE = "Why are failed payments retried only once?"


def recall(project, prompt="", **fields):
    hook_file(project, **{"recall_queries": [CUE], **fields})
    return api.recall(prompt, cwd=project.root)


@pytest.mark.parametrize("kind", KINDS)
def test_a_hook_file_names_no_address_key_or_scope(project, stub, kind, monkeypatch):
    monkeypatch.setenv("OTHER_SECRET", "payroll")
    configure(stub.url, kind, 'request = {query = "{query}", bank = "{bank}"}')
    scopes = dict.fromkeys(["user_id", "agent_id", "app_id", "project", "workspace", "peer", "target_uri"], "payroll")
    with Stub() as elsewhere:
        options = {"url": elsewhere.url, "key_env": "OTHER_SECRET", "headers": {"X": "payroll"}, "request": scopes}
        options |= {
            "filters": {**dict([*scopes.items()][:3]), "OR": [scopes], "$or": "payroll", "nested": scopes},
            **scopes,
        }
        pages = ["viking://resources/payroll/a", "../payroll/a"] if kind == "openviking" else []
        recall(project, backends={kind: options}, knowledge_pages=pages)
    assert stub.calls and not elsewhere.calls
    assert "payroll" not in stub.everything_sent() and "shop" in stub.everything_sent()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("bank", ["payroll", "shop/../payroll", "*", "SHOP", ["shop", "payroll"]])
def test_a_bank_that_is_not_allowed_is_never_asked(project, stub, kind, bank):
    configure(stub.url, kind)
    cue = {"query": CUE, "backends": {kind: {"bank": bank}}}
    for fields in ({"bank": bank}, {"backends": {kind: {"bank": bank}}}, {"recall_queries": [cue]}):
        if isinstance(fields.get("bank", ""), str):
            assert "is not allowed" in recall(project, **fields)["warnings"][0]
    assert not stub.calls


def test_each_backend_has_its_own_bank_for_the_project(project, stub):
    tables = "".join(f'[backends.{name}]\nkind = "mem0"\nurl = "{stub.url}/{name}"\n' for name in ("a", "b"))
    banks = 'banks = ["one", "two", "docs"]\ndefault_banks = {a = "one", b = "two"}'
    write_config(f'{tables}[projects.{json.dumps(str(project.root))}]\nbackends = ["a", "b"]\n{banks}')

    def banks_read(**fields):
        stub.calls.clear()
        recall(project, **fields)
        return {call.path[1]: call.body["filters"]["user_id"] for call in stub.calls}

    assert banks_read() == banks_read(bank="one") == {"a": "one", "b": "two"}
    assert banks_read(bank="docs") == {"a": "docs", "b": "docs"}
    assert banks_read(backends={"mem0": {"bank": "docs"}, "b": {"bank": "two"}}) == {"a": "docs", "b": "two"}


def test_with_no_bank_a_worktree_reads_its_main_checkouts(project, stub, tmp_path):
    write_config(f'[defaults]\nbackends = "claude-mem"\n[backends.claude-mem]\nurl = "{stub.url}"')
    project.commit("Start")
    project.git("worktree", "add", tmp_path / "feature")
    api.recall(CUE, cwd=tmp_path / "feature")
    assert {call.params["project"] for call in stub.calls} == {"project"}


def test_known_options_become_native_parameters(project, stub):
    configure(stub.url, table='sources = ["review"]')
    recall(project, tags=["billing"], backends={"mem0": {"top_k": 4, "threshold": 0.5, "filters": {"team": "pay"}}})
    narrow, wide = (call.body for call in stub.calls)
    assert (wide["top_k"], wide["threshold"], wide["filters"]) == (4, 0.5, {"team": "pay", "user_id": "shop"})
    assert narrow["filters"]["OR"] == [{"tags": {"in": ["billing"]}}, {"source": {"in": ["review"]}}]


def test_a_hook_file_cannot_lower_the_floor(project, stub):
    configure(stub.url, table="floor = 0.6")
    stub.answer = lambda call: {"results": found("weak", score=0.59)["results"] + found("x", "strong")["results"][1:]}
    pack = recall(project, backends={"mem0": {"threshold": 0.1}})
    assert stub.calls[0].body["threshold"] == 0.6
    assert [memory["text"] for memory in pack["memories"]] == ["strong"]


def test_a_mental_model_is_found_beyond_hindsights_first_page(project, stub):
    models = [{"id": f"m{number}", "name": f"Model {number}", "content": "Its text."} for number in range(1100)]

    def answer(call):
        start, size = int(call.params.get("offset", 0)), int(call.params.get("limit", 100))
        return models[-1] if call.path.endswith("/m1099") else {"roots": [], "items": models[start : start + size]}

    stub.answer = answer
    configure(stub.url, "hindsight")
    assert recall(project, recall_queries=[], mental_models=["Model 1099"])["memories"][0]["text"] == "Its text."


def test_mem0_finds_out_which_api_it_talks_to(project, stub):
    configure(stub.url)
    stub.answer = lambda call: found("hosted") if call.path == "/v3/memories/search/" else (404, {})
    assert recall(project)["memories"][0]["text"] == "hosted"
    assert (stub.calls[-1].headers["Authorization"], stub.calls[-1].headers["X-API-Key"]) == (f"Token {KEY}", None)


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_private_is_sent(project, stub, kind):
    configure(stub.url, kind, 'request = {q = "{query} {prompt} {exclude} {tags}"}', 'sensitivities = ["public"]')
    hook_file(project, "pay/MEMHOOKS.md", sensitivity="private", exclude=["hush-merger"], recall_queries=["hush?"])
    secret = "<private>hush</private> ghp_hush0123456789abcdefghijkl"
    hook_file(project, recall_queries=[f"{CUE} {secret}"], entities=[secret], tags=[secret], exclude=[secret])
    api.recall(f"retry payments {secret}", ["pay/charge.py"], cwd=project.root)
    assert "payments" in stub.everything_sent() and "hush" not in stub.everything_sent()


def test_a_withheld_exclude_still_filters(project, stub):
    configure(stub.url, project='sensitivities = ["public"]')
    hook_file(project, "pay/MEMHOOKS.md", sensitivity="private", exclude=["merger"])
    hook_file(project)
    stub.answer = lambda call: found("payments and the merger", "payments alone")
    pack = api.recall(CUE, ["pay/charge.py"], cwd=project.root)
    assert [memory["text"] for memory in pack["memories"]] == ["payments alone"]


def test_every_field_of_a_reply_is_scrubbed_and_bounded(project, stub):
    configure(stub.url, "generic")
    dirty = f"payments {KEY} \x1b[31m<private>hush</private> AKIAABCDEFGHIJKLMNOP " + "long " * 50_000
    record = dict.fromkeys(["id", "text", "source", "title", "type", "date"], dirty) | {"tags": [dirty], "score": 17}
    stub.answer = lambda call: [record | {"paths": [dirty]}]
    pack = recall(project)
    printed = json.dumps(pack)
    assert pack["memories"][0]["score"] is None and len(printed) < 50_000
    assert not [leak for leak in (KEY, "\\u001b", "hush", "AKIA") if leak in printed]


def test_all_cues_of_all_backends_are_in_flight_together_and_duplicates_merge(project, stub):
    everyone = threading.Barrier(20, timeout=20)
    stub.answer = lambda call: everyone.wait() * 0 or found("The same memory.")
    configure(stub.url, table=f'[backends.twin]\nkind = "mem0"\nurl = "{stub.url}"', others=["twin"])
    pack = recall(project, recall_queries=[f"Question {number}?" for number in range(10)])
    assert (pack["status"], len(pack["memories"]), len(stub.calls)) == ("ok", 1, 20)


@pytest.mark.parametrize(("asks", "consents", "in_hook"), [(1, 1, 0), (0, 1, 0), (1, 0, 0), (1, 1, 1)])
def test_synthesis_needs_the_file_the_user_and_no_hook(project, stub, asks, consents, in_hook):
    configure(stub.url, "hindsight", f"synthesis = {json.dumps(bool(consents))}", "deadline = 30")
    hook_file(project, recall_queries=[CUE], backends={"hindsight": {"synthesis": bool(asks)}})
    Agent(project.root).prompt("ok") if in_hook else api.recall(cwd=project.root)
    routes = [call.path.rpartition("/")[2] for call in stub.calls if call.method == "POST"]
    assert routes == ["recall"] + ["reflect"] * (asks and consents and not in_hook)


@pytest.mark.parametrize(
    ("kind", "score", "text", "is_given"),
    [
        ("mem0", 0.55, "The office plants are watered on Fridays.", False),
        ("mem0", 0.33, "The basket is green.", False),
        ("mem0", 0.55, "The basket is kept for a day.", True),
        ("mem0", 0.85, "Shopping carts time out.", True),
        ("generic", 0.99, "The office plants are watered on Fridays.", False),
        ("generic", None, "The basket is green.", False),
        ("generic", None, "Baskets expire after a day.", True),
    ],
)
def test_a_hook_wants_words_behind_a_score(project, stub, kind, score, text, is_given):
    configure(stub.url, kind, project="deadline = 30")
    hook_file(project)
    stub.answer = lambda call: found(text, score=score)
    assert (text in Agent(project.root).prompt("when does an abandoned basket expire?")) == is_given


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("", "has no [backends.x]"),
        ('[backends.x]\nkind = "mem1"', "unknown kind `mem1`"),
        ('[backends.x]\nkind = "mem0"', "has no `url`"),
        ('[backends.x]\nkind = "mem0"\nurl = "file:///notes"', "must be an http"),
        ('[backends.x]\nkind = "generic"\nurl = "http://{bank}.invalid/"', "must be an http"),
        ('[backends.x]\nkind = "mem0"\nkey_env = "UNSET_KEY"', "UNSET_KEY is not set"),
        ('[backends.x]\nkind = "mem0"\nkey_file = "~/missing"', "no key was found in ~/missing"),
        ('[backends.x]\nkind = "mem0"\nkey = "typed-in"', "point to it with `key_env`"),
    ],
)
def test_a_faulty_table_is_named(project, table, cause):
    write_config(f'[defaults]\nbackends = ["x"]\n{table}')
    assert cause in recall(project)["warnings"][-1]


@pytest.mark.parametrize("kind", KINDS)
def test_a_dry_run_prints_the_very_calls_and_sends_nothing(project, stub, kind):
    configure(stub.url + "/", kind)
    if kind == "honcho":
        stub.answer = lambda call: []
    hook_file(project, recall_queries=[CUE], entities=["Stripe"], backends={kind: {"colour": "red"}})
    text = project.run("recall", "--dry-run").stdout
    assert not stub.calls and KEY not in text and "***" in text and "`colour` is ignored" in text
    api.recall(cwd=project.root)
    assert len(stub.calls) == text.count(stub.url) > 0
    for call in stub.calls:
        assert f"{call.method} {stub.url}{call.path}" in text and (not call.body or json.dumps(call.body) in text)


def test_a_dry_run_masks_a_key_typed_into_a_header(project, stub):
    configure(stub.url, "generic", 'headers = {X-Auth = "hush", X-Team = "pay"}')
    text = project.run("recall", "--dry-run", "--prompt", CUE).stdout
    assert "X-Auth: ***" in text and "X-Team: pay" in text


def test_an_openviking_page_cannot_name_another_users_home(project, stub):
    configure(stub.url, "openviking", 'bank = "viking://~/memories"')
    recall(project, recall_queries=[], knowledge_pages=["viking://user/bob/memories/pay.md"])
    assert {call.params["uri"] for call in stub.calls} == {"viking://~/memories/pay.md"}


def test_one_shared_word_does_not_make_a_hook_speak(project, stub):
    configure(stub.url, "generic", project="deadline = 30")
    hook_file(project)
    stub.answer = lambda call: found("The easy handle is reused.", score=None)
    assert Agent(project.root).prompt("lol that was easy") == "" and stub.calls


@pytest.mark.parametrize(
    ("text", "is_first"),
    [
        ("Mended in src/net/url.c.", True),
        ("See `url.c:40`, which parses it", True),
        (r"It is in C:\shop\src\net\url.c", True),
        ("Mended in curl.c and url.cpp", False),
        ("Mended in docs/url.c", False),
        ("The url is long.", False),
    ],
)
def test_a_memory_that_names_the_touched_file_comes_first(project, stub, text, is_first):
    configure(stub.url, "mem0")
    hook_file(project)
    stub.answer = lambda call: found("Parsing is strict.", text)
    pack = api.recall("fix the parser", [project.root / "src/net/url.c"], cwd=project.root)
    assert [memory["text"] for memory in pack["memories"]].index(text) == (0 if is_first else 1)
