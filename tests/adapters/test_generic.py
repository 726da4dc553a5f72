"""Backends that need no code of ours: a described endpoint, and another package's adapter."""

from memhooks import api
from memhooks.core.config import load_settings
from memhooks.core.repo import find_repo
from memhooks.queries import lookup
from memhooks_adapters.base import Request
from tests.adapters.stub import KEY, configure, hook_file


def test_a_template_and_a_mapping_describe_an_endpoint(project, stub):
    table = """headers = {X-Token = "key {key}"}
request = {q = {text = "{query}", labels = "{tags}"}, size = "{limit}", after = "{since}", fixed = []}
reply = {items = "data.hits", id = "_id", text = "doc.body", date = "doc.at", score = "s", source = "links.0"}"""
    configure(stub.url + "/spaces/{bank}/find", "generic", table)
    hit = {"_id": 7, "doc": {"body": "Retry once.", "at": 1743595200000}, "s": 0.8, "links": ["wiki/7"]}
    stub.answer = lambda call: {"data": {"hits": [] if "labels" in call.body["q"] else [hit]}}
    hook_file(project, recall_queries=['Why "{key}" twice?'], tags=["pay"])
    [memory] = api.recall(cwd=project.root)["memories"]
    expected = {"id": "7", "text": "Retry once.", "date": "2025-04-02", "score": 0.8, "source": "wiki/7"}
    assert expected.items() <= memory.items()
    first = stub.calls[0]
    assert (first.path, first.headers["X-Token"]) == ("/spaces/shop/find", f"key {KEY}")
    assert first.body == {"q": {"text": 'Why "{key}" twice?', "labels": ["pay"]}, "size": 8, "fixed": []}


def test_a_query_in_the_address_stays_one_value(project, stub):
    configure(stub.url + "/find/{query}?token={key}", "generic")
    stub.answer = lambda call: ["A bare string."]
    assert api.recall("../a?b=c#d", cwd=project.root)["memories"][0]["text"] == "A bare string."
    [call] = stub.calls
    assert (call.method, call.path, call.params) == ("GET", "/find/..%2Fa%3Fb%3Dc%23d", {"token": KEY})


def test_get_has_a_table_of_its_own(project, stub):
    configure(stub.url + "/find", "generic", f'get = {{url = "{stub.url}/notes/{{id}}"}}')
    stub.answer = lambda call: {"id": "n1", "text": "Whole."} if call.path == "/notes/n1" else (404, {})
    repo = find_repo(str(project.root))
    assert lookup.look_into(repo, load_settings(repo), Request(), lookup.by_id("n1"))[0].memories[0].text == "Whole."
    assert not lookup.look_into(repo, load_settings(repo), Request(), lookup.by_id("n2"))[0].error


def test_an_unknown_placeholder_is_named(project, stub):
    configure(stub.url, "generic", 'request = {q = "{qeury}"}')
    assert "{qeury}" in api.recall("retries", cwd=project.root)["warnings"][0]


def test_another_packages_adapter_loads_by_entry_point(project, tmp_path):
    site = tmp_path / "site"
    (site / "notes-1.dist-info").mkdir(parents=True)
    env = {"PYTHONPATH": str(site)}
    assert "unknown kind `notes`" in project.run("connect", "notes", env=env, status=2).stderr
    (site / "notes-1.dist-info/METADATA").write_text("Name: notes\nVersion: 1\n")
    (site / "notes-1.dist-info/entry_points.txt").write_text("[memhooks.backends]\nnotes = notes:Notes\n")
    (site / "notes.py").write_text("""
from memhooks.api import Memory
class Notes:
    OPTIONS = {"depth": int}
    def __init__(self, config): self.name = config["name"]
    def search(self, request):
        assert request.query != "break"
        return [Memory("n1", f"{self.name} {request.bank} {request.options}")]
""")
    project.run("connect", "notes", "--bank", "shop", env=env)
    hook_file(project, recall_queries=["retries", "break"], backends={"notes": {"depth": 2, "url": "x"}})
    pack = project.json("recall", env=env)
    assert pack["memories"][0]["text"] == "notes shop {'depth': 2}"
    assert pack["warnings"] == ["could not ask notes: its adapter failed: AssertionError:"]
