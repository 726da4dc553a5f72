"""`memhooks graph`, on real repositories."""

import os
import sys
import types
from pathlib import Path

import pytest

from memhooks.core.repo import find_repo
from memhooks.local import source
from memhooks.local.entities import index
from memhooks.local.entities.vocabulary import Vocabulary
from memhooks.queries.graph import graph
from memhooks.queries.scenes import scene_at
from memhooks_adapters.base import Memory
from tests.forges.github import comment, pull, thread, write_backup
from tests.store import remember
from tests.support import Project
from tests.transcripts import Claude


def ask(project, entity="", **options):
    return graph(scene_at(str(project.root)), entity, **options)


def neighbours(project, entity):
    return [node["name"] for node in ask(project, entity)["neighbours"]]


@pytest.fixture
def shop(project):
    project.commit("Keep carts in Redis through load_cart()", {"shop/cart.py": "1", "shop/util.py": "1"})
    project.commit("Expire Redis keys after a day", {"shop/cart.py": "2"})
    project.commit("Move orders to postgres", {"orders/store.py": "1", "orders/util.py": "1"})
    return project


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Call `retry_later`, parseURL, HTTPServer and flush().", "retry_later parseURL HTTPServer flush"),
        ("See ./src/cart.py:12-20, cart.py. Not util.py or old_cart.py", "src/cart.py"),
        ("From postgres to Node.js, C++ and k8s/Docker", "PostgreSQL Node.js C++ Kubernetes Docker"),
        ("Go on, and react to rust. Port it to Rust", "Rust"),
        ("Ask McAdams, @some_body or a_b@example.invalid at https://example.invalid/git/a_b", ""),
        ("Run the test on URLs\n\nReported-by: some_body on GitHub", ""),
        ("some_body (member): größe_prüfen is slow", "größe_prüfen"),
    ],
)
def test_what_a_text_names(text, expected):
    vocabulary = Vocabulary(["src/cart.py", "a/util.py", "b/util.py", "bin/test"], (), lambda text: ())
    assert set(vocabulary.named_in(Memory("id", text))) == set(expected.split())


def test_neighbours_come_strongest_first_with_evidence_that_show_opens(shop):
    found = shop.json("graph", "shop/cart.py")
    assert found["entity"] == {"name": "shop/cart.py", "kind": "file", "memories": 2}
    listed = [(node["name"], node["kind"], node["shared"]) for node in found["neighbours"]]
    assert listed == [("Redis", "technology", 2), ("load_cart", "symbol", 1), ("shop/util.py", "file", 1)]
    assert len(found["links"]) == 6
    refs = [one["ref"] for one in found["neighbours"][0]["evidence"]]
    assert len(refs) == 2 and "Expire Redis keys" in shop.run("show", refs[0]).stdout
    text = shop.run("graph", "cart.py", "--limit", "1", cwd=shop.root / "shop").stdout
    assert f"Redis  (technology, 2 shared)\n    {refs[0]}" in text and "2 more" in text
    best = shop.json("graph")["entities"]
    assert [(node["name"], node["neighbours"]) for node in best[:2]] == [("Redis", 3), ("shop/cart.py", 3)]


def test_names_are_taken_as_people_type_them(shop):
    spellings = {"redis": "Redis", "Postgres": "PostgreSQL", "`load_cart()`": "load_cart", "loadCart": "load_cart"}
    spellings |= dict.fromkeys(
        ["Cart.py", "./shop/cart.py", "shop/cart.py:3", f"{shop.root}/shop/cart.py"], "shop/cart.py"
    )
    assert {typed: ask(shop, typed)["entity"]["name"] for typed in spellings} == spellings


def test_an_unknown_or_ambiguous_name_gets_the_likely_ones(shop):
    for typed, status, names in [
        ("util.py", "ambiguous", {"shop/util.py", "orders/util.py"}),
        ("Reddis", "unknown", {"Redis"}),
        ("orders/", "unknown", {"orders/store.py", "orders/util.py"}),
        ("'; DROP TABLE edges --", "unknown", set()),
    ]:
        found = shop.json("graph", typed, status=1)
        assert (found["status"], {node["name"] for node in found["entities"]}) == (status, names)
    refused = shop.run("graph", "Reddis", status=1)
    assert not refused.stdout and "Reddis is not in the graph" in refused.stderr and "Redis  (" in refused.stderr
    assert "`search` finds any word" in shop.run("graph", "carts", "and", "more", status=1).stderr
    assert "limit" in shop.run("graph", "--limit", "0", status=2).stderr


def test_there_may_be_no_commit_and_no_git(project, tmp_path):
    assert "no memory names two" in project.run("graph").stderr
    plain = Project(tmp_path / "plain", init=False)
    plain.write("MEMHOOKS.md", "---\n---\n")
    remember(plain, "Kafka feeds ClickHouse.")
    assert neighbours(plain, "Kafka") == ["ClickHouse"]


def test_a_sweep_links_nothing(shop):
    shop.commit(
        "Reformat for Kafka and Docker", {f"file{number}.py": "" for number in range(30)} | {"shop/cart.py": "3"}
    )
    shop.commit("Rename for Redis\n\n" + " ".join(f"name_{number}" for number in range(50)))
    assert neighbours(shop, "Kafka") == ["Docker"]
    assert set(neighbours(shop, "Redis")) == {"shop/cart.py", "shop/util.py", "load_cart"}
    assert ask(shop, "file1.py")["status"] == "unknown"


def test_hook_files_add_entities_and_exclude_memories(shop):
    assert "PostgreSQL" in neighbours(shop, "store.py")
    shop.write("orders/MEMHOOKS.md", "---\nentities: [Postgres, {name: Redis keys}]\n---\n")
    assert ask(shop, "redis keys")["entity"] == {"name": "Redis keys", "kind": "entity", "memories": 1}
    assert set(neighbours(shop, "store.py")) == {"Postgres", "orders/util.py"}
    shop.write("shop/MEMHOOKS.md", "---\nexclude: [after a day]\n---\n")
    assert neighbours(shop, "Redis keys") == ["Redis"]
    shop.write("MEMHOOKS.md", "---\nexclude: [after a day]\n---\n")
    assert ask(shop, "Redis keys")["status"] == "unknown"


def test_it_follows_commits_branches_edits_and_deleted_files_and_reads_only_what_is_new(shop, monkeypatch):
    record = shop.write("docs/adr/1-queue.md", "# Queue\n\nstore.py writes to Kafka.\n")
    assert neighbours(shop, "Kafka") == ["orders/store.py"]
    read, named_in = [], Vocabulary.named_in
    monkeypatch.setattr(Vocabulary, "named_in", lambda self, one: read.append(one.title) or named_in(self, one))
    record.write_text("# Queue\n\ncart.py writes to Kafka, too.\n")
    assert neighbours(shop, "Kafka") == ["shop/cart.py"] and read == ["Queue"]
    record.unlink()
    shop.git("rm", "-q", "shop/util.py")
    shop.commit("Try Kafka", {"orders/store.py": "2"})
    assert neighbours(shop, "Kafka") == ["orders/store.py"] and read == ["Queue", "Try Kafka"]
    assert "Redis" in neighbours(shop, "shop/util.py")
    shop.git("checkout", "-q", "HEAD~")
    assert ask(shop, "Kafka")["status"] == "unknown"


def test_evidence_that_was_reverted_says_so(shop):
    shop.git("revert", "--no-edit", "HEAD~")
    assert "[reverted by " in shop.run("graph", "Redis").stdout


def test_a_muted_memory_links_nothing_until_it_is_unmuted(shop):
    first = shop.git("rev-parse", "HEAD~2")
    shop.run("mute", first)
    [only] = ask(shop, "Redis")["neighbours"]
    assert (only["name"], only["shared"], len(only["evidence"])) == ("shop/cart.py", 1, 1)
    assert "load_cart" not in str([ask(shop), ask(shop, "load")])
    shop.run("unmute", first)
    assert "load_cart" in neighbours(shop, "Redis")


@pytest.mark.parametrize("kind", ["memory", "conversation"])
def test_what_is_personal_is_the_users_alone_and_forget_wipes_it_from_every_work_tree(shop, home, tmp_path, kind):
    said = "No, never put quokka_token in Redis, because it leaks"
    if kind == "memory":
        name = remember(shop, said, "--personal")
    else:
        Claude(shop.root, name := "earlier-talk").user(said).agent("Understood.").save()
        shop.run("import")
    shop.git("worktree", "add", "-q", tmp_path / "second")
    for tree in (shop, Project(tmp_path / "second", init=False)):
        [evidence] = ask(tree, "quokka_token")["neighbours"][0]["evidence"]
        assert evidence["personal"] and said in tree.run("show", evidence["ref"]).stdout
    path = Path(index.index_path(find_repo(str(shop.root))))
    assert path.is_relative_to(home) and not (path.stat().st_mode | path.parent.stat().st_mode) & 0o077
    shop.run("forget", name)
    files = [file for folder in (home / ".cache", shop.root) for file in folder.rglob("*") if file.is_file()]
    assert not [file for file in files if b"quokka" in file.read_bytes()]
    assert "quokka_token" not in neighbours(shop, "Redis")


def test_a_review_links_its_file_with_what_was_said(shop, tmp_path):
    said = comment("Keep this out of Memcached, because an eviction would lose the cart.", "some_body")
    threads = [thread("shop/cart.py", "2\n", 1, said)]
    shop.run(
        "import", "github", "--from", write_backup(tmp_path / "backup", pull(1, "Carts", comment(""), threads=threads))
    )
    [cart] = ask(shop, "Memcached")["neighbours"]
    assert cart["name"] == "shop/cart.py" and "an eviction" in shop.run("show", cart["evidence"][0]["ref"]).stdout


def test_a_damaged_index_is_made_anew(shop):
    expected = ask(shop, "Redis")
    path = Path(index.index_path(find_repo(str(shop.root))))
    for kept in (0, 4096):
        path.write_bytes(path.read_bytes()[:kept] + os.urandom(20_000))
        assert ask(shop, "Redis") == expected


def test_a_new_source_joins_by_its_row_in_the_table(shop, monkeypatch):
    ticket = Memory("T-1", "Redis ran out of memory in Docker", backend="local", type="ticket", date="2025-01-01")

    class Tickets(source.Source):
        def __init__(self, sources):
            pass

        def between(self, request, *, oldest_first=False):
            return [(0, ticket)]

        def get(self, id):
            return ticket

    monkeypatch.setitem(sys.modules, "tickets", types.SimpleNamespace(Tickets=Tickets))
    monkeypatch.setitem(source.SOURCES, "tickets", ("tickets:Tickets", None))
    [redis] = ask(shop, "Docker")["neighbours"]
    assert (redis["name"], redis["evidence"][0]["ref"]) == ("Redis", "T-1")
