"""Recall by meaning, through the real command and hook, with a toy model in place of a real one."""

import os
import sqlite3
import time
from contextlib import closing

import pytest

from examples.agent import Agent
from memhooks.core.config import load_settings
from memhooks.core.repo import find_repo
from memhooks.local.backend import LocalBackend
from memhooks.local.embeddings import building, corpus
from memhooks.local.embeddings.choice import Choice
from memhooks_adapters.base import Request
from tests.local.toy_model import ToyModel
from tests.support import write_config

QUESTION = "shoppers charged double"
LONG_AGO = "2024-03-01T12:00:00Z"
SAMPLE = "Close the socket when the handshake times out"  # embedded once by each load of the model


@pytest.fixture
def model():
    with ToyModel() as server:
        write_config(f'[defaults]\nembeddings = "ollama:toy"\nembeddings_url = "{server.url}"\ndeadline = 30\n')
        yield server
        server.shutdown()


@pytest.fixture
def answer(project, model):
    """The commit that answers QUESTION, in an indexed project."""
    commit = project.commit("Customers were billed twice", {"pay/charge.py": "x = 1\n", "MEMHOOKS.md": ""}, LONG_AGO)
    project.commit("Tune the pool for slow disks", {"pool.py": "y = 1\n"}, LONG_AGO)
    project.run("index")
    model.texts.clear()
    return commit


def recalled(project, prompt=QUESTION):
    pack = project.json("recall", "--prompt", prompt)
    return [memory["id"] for memory in pack["memories"]], pack["warnings"]


def checked(project):
    return next(check for check in project.json("doctor", status=None)["checks"] if check["topic"] == "embeddings")


def eventually(condition):
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.2)


def store_of(project):
    return project.root / ".git/memhooks/meaning.db"


@pytest.mark.parametrize("offset", [0, 2])
def test_a_question_finds_an_answer_that_shares_no_word_and_nothing_else(project, model, answer, offset):
    model.offset = offset
    project.run("index")
    assert recalled(project) == ([answer], [])
    assert answer[:8] in Agent(project.root).prompt(QUESTION)
    assert Agent(project.root).prompt("Suggest a recipe for lentil soup") == ""
    assert checked(project)["status"] == "ok"


def test_only_the_users_config_turns_it_on(project, model, answer):
    write_config("")
    project.write("MEMHOOKS.md", "---\nembeddings: ollama:toy\nbackends:\n  local:\n    embeddings: true\n---\n")
    done = project.run("recall", "--prompt", QUESTION, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "memhooks.local.backend" in done.stderr
    assert "memhooks.local.embeddings" not in done.stderr
    assert answer[:8] not in done.stdout


def test_an_idle_hook_imports_nothing_more(project, answer):
    agent = Agent(project.root)
    eventually(lambda: agent.read("pool.py") == "")
    payload = agent.payload("PostToolUse", tool_name="Read", tool_input={"file_path": str(project.root / "pool.py")})

    def imports():
        done = project.run("hook", "claude", stdin=payload.decode(), env={"PYTHONPROFILEIMPORTTIME": "1"})
        return "memhooks.hook.lifecycle" in done.stderr, "memhooks.local" in done.stderr

    eventually(lambda: imports() == (True, False))


def test_a_long_record_is_found_by_a_late_passage_until_it_is_deleted(project, model, answer):
    filler = " ".join(f"word{number}" for number in range(300))
    record = project.write("docs/adr/0001-clock.md", f"# Clock\n\n{filler}\n\n" + "The token expires. " * 70)
    assert recalled(project, "credential lapses") == (["docs/adr/0001-clock.md"], [])
    record.unlink()
    assert recalled(project, "credential lapses") == ([], [])
    assert checked(project)["message"].startswith("2 with")


def test_commits_that_head_does_not_reach_stay_out(project, answer):
    project.git("switch", "-qc", "side")
    side = project.commit("The token expires by the clock", date=LONG_AGO)
    assert recalled(project, "credential lapses time")[0] == [side]
    project.git("switch", "-q", "main")
    assert recalled(project, "credential lapses time")[0] == []


def test_only_what_is_new_is_embedded_without_secrets_or_trailers(project, model, answer):
    project.commit("wip")
    project.commit("The token expires early <private>hunter2</private>\n\nSigned-off-by: Test <test@example.invalid>")
    assert "Embedded 3 of them (1 new)" in project.run("index").stdout
    recalled(project, "credential <private>hunter2</private>")
    assert model.texts == [SAMPLE, "The token expires early […]", SAMPLE, "credential […]"]


def test_a_huge_history_is_embedded_newest_first_up_to_the_bound(project, model, answer, monkeypatch):
    monkeypatch.setattr(corpus, "MOST_MEMORIES", 2)
    for name in ("alpha", "beta", "gamma"):
        project.commit(f"Cache the {name} lookups")
    repo = find_repo(str(project.root))
    assert building.build(Choice(repo, load_settings(repo))) == (2, 2, 0)
    assert model.texts[1:] == ["Cache the gamma lookups", "Cache the beta lookups"]
    assert checked(project)["message"].startswith("2 with")


def test_a_search_keeps_to_its_paths_and_dates(project, answer):
    repo = find_repo(str(project.root))
    with closing(LocalBackend(repo, load_settings(repo))) as backend:

        def found(**filters):
            return [one.memory.id for one in backend.offer(Request(QUESTION, **filters), lambda memory: False)[0]]

        assert found() == found(paths={"pay": ()}) == found(until=time.time()) == [answer]
        assert found(paths={"pool.py": ()}) == found(since=time.time()) == []


def test_an_exclude_holds_for_what_meaning_finds(project, answer):
    project.write("MEMHOOKS.md", "---\nexclude: [billed twice]\n---\n")
    assert recalled(project) == ([], [])


def test_the_model_loads_at_most_once_a_turn(project, model, answer):
    project.write("MEMHOOKS.md", "---\nrecall_queries: [First riddle, Second riddle]\n---\n")
    project.write("ui/MEMHOOKS.md", f"---\nrecall_queries: [{QUESTION}]\n---\n")
    agent = Agent(project.root)
    agent.prompt("Paint the sidebar green")
    assert answer[:8] not in agent.read("ui/page.py")
    assert model.texts == [SAMPLE, "Paint the sidebar green", "First riddle", "Second riddle"]
    agent.prompt("Paint the footer blue")
    model.texts.clear()
    later = Agent(project.root)
    later.prompt("Paint the footer blue")
    assert answer[:8] in later.read("ui/page.py")
    assert model.texts == []


def test_index_embeds_the_cues_so_that_no_hook_has_to(project, model, answer):
    project.write("ui/MEMHOOKS.md", f"---\nrecall_queries: [{QUESTION}]\n---\n")
    project.run("index")
    model.texts.clear()
    assert answer[:8] in Agent(project.root).read("ui/page.py")
    assert model.texts == []


def test_a_hook_starts_the_builder_and_answers_by_words_meanwhile(project, answer):
    store_of(project).unlink()
    assert "slow disks" in Agent(project.root).prompt("Tune the pool for slow disks again")
    eventually(lambda: answer[:8] in Agent(project.root).prompt(QUESTION))
    newer = project.commit("The token expires by the clock", date=LONG_AGO)
    eventually(lambda: newer[:8] in Agent(project.root).prompt("credential lapses time"))


def test_a_late_model_leaves_the_words_answer_and_serves_the_next_hook(project, model, answer):
    write_config(f'[defaults]\nembeddings = "ollama:toy"\nembeddings_url = "{model.url}"\ndeadline = 4\n')
    model.delay = 5
    assert "slow disks" in Agent(project.root).prompt("Tune the pool for slow disks again")
    model.delay = 0
    assert "raise `deadline`" in checked(project)["fix"]
    eventually(lambda: "Tune the pool for slow disks again" in model.texts)


def test_a_dead_server_is_reported_once_by_commands_and_never_by_hooks(project, model, answer):
    project.write("MEMHOOKS.md", "---\nrecall_queries: [First riddle, Second riddle]\n---\n")
    model.shutdown()
    model.server_close()
    found, (warning,) = recalled(project, "pool for slow disks")
    assert len(found) == 1
    assert warning.startswith("recalling by words alone: Ollama: cannot connect")
    assert project.run("index").stderr == f"memhooks: {warning}\n"
    assert "cannot connect" in checked(project)["message"]
    text = Agent(project.root).prompt("Tune the pool for slow disks again")
    assert "slow disks" in text
    assert "Ollama" not in text


@pytest.mark.parametrize(
    "reply",
    [b"<html>", b"[]", b'{"embeddings": []}', *(b'{"embeddings": [%s]}' % row for row in (b"[]", b'["a"]', b"[NaN]"))],
)
def test_a_senseless_reply_costs_only_a_warning(project, model, answer, reply):
    model.reply = reply
    found, (warning,) = recalled(project, "pool for slow disks")
    assert len(found) == 1
    assert warning.startswith("recalling by words alone: ")


def overwrite(path):
    path.write_bytes(b"junk" * 5000)


def cut_short(path):
    os.truncate(path, path.stat().st_size // 2)


def shorten_vectors(path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE passages SET vector = x'00'")


@pytest.mark.parametrize("damage", [overwrite, cut_short, shorten_vectors])
def test_damaged_vectors_heal(project, answer, damage):
    damage(store_of(project))
    assert checked(project)["status"] == "problem"
    found, (warning,) = recalled(project)
    assert (found, "being built" in warning) == ([], True)
    eventually(lambda: recalled(project) == ([answer], []))


def test_other_weights_under_the_same_name_heal_from_a_hook(project, model, answer):
    model.seed = 1
    assert "has changed" in checked(project)["message"]
    assert Agent(project.root).prompt("Paint the sidebar green") == ""
    eventually(lambda: checked(project)["status"] == "ok")
    assert recalled(project) == ([answer], [])


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("true", "is not downloaded; run `memhooks index`"),
        ('"~/nowhere"', "does not hold both tokenizer.json and model.onnx"),
        ('"~/broken"', "cannot load the model"),
        ('"./model"', "a folder's absolute path"),
    ],
)
def test_a_model_that_cannot_load_is_named_and_costs_no_vectors(project, home, answer, setting, cause):
    (home / "broken").mkdir()
    for name in ("tokenizer.json", "model.onnx"):
        (home / "broken" / name).write_text("junk")
    config = (home / ".config/memhooks/config.toml").read_text()
    write_config(f"[defaults]\nembeddings = {setting}\n")
    (warning,) = recalled(project)[1]
    assert cause in warning
    write_config(config)
    assert recalled(project) == ([answer], [])


def test_without_the_extra_onnx_says_so_and_ollama_still_works(project, answer, tmp_path, monkeypatch):
    hidden = "import sys\nsys.modules.update(dict.fromkeys(['numpy', 'onnxruntime', 'tokenizers', 'huggingface_hub']))"
    (tmp_path / "sitecustomize.py").write_text(hidden)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert recalled(project) == ([answer], [])
    write_config("[defaults]\nembeddings = true\n")
    assert "its `embeddings` extra" in project.run("index").stderr
