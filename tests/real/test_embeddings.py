"""Recall by meaning with a real model: under ONNX Runtime, and in a real Ollama."""

import shutil
import time

import pytest
from huggingface_hub import hf_hub_download

from examples.agent import Agent
from tests.real import model_servers
from tests.real.model_servers import HUB_CACHE
from tests.support import write_config
from tests.transcripts import START, Claude

pytestmark = pytest.mark.real

QUESTION = "Why were people charged two times for one purchase during the incident?"
PARAPHRASE = "duplicate purchases after the processor went down"


@pytest.fixture(autouse=True)
def shared_downloads(monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(HUB_CACHE))


def choose(model, url=None):
    write_config(f"[defaults]\ndeadline = 30\nembeddings = {model}\n" + (f'embeddings_url = "{url}"\n' if url else ""))


def assert_recalls_by_meaning(example):
    done = example.run("index")
    assert "Embedded" in done.stdout, done.stderr
    pack = example.json("recall", "--prompt", PARAPHRASE)
    assert "billed twice" in pack["memories"][0]["text"]
    assert (pack["memories"][0]["why"], pack["warnings"]) == ("meaning of the prompt", [])
    assert "(meaning of the prompt" in Agent(example.root).prompt(QUESTION)
    assert "meaning of the prompt" not in Agent(example.root).prompt("Suggest a recipe for lentil soup")


def test_words_alone_miss_the_paraphrase(example):
    assert example.json("recall", "--prompt", PARAPHRASE)["memories"] == []


def test_the_default_model_from_the_hub_and_no_telemetry(example, home):
    choose("true")
    assert_recalls_by_meaning(example)
    assert not (home / ".cache/Microsoft").exists()


DECISION = "From now on pets on the palliative list never get routine nudges about jabs, because it upsets the family"
CLINIC = {
    "clinic/booster_reminder.py": "def remind(dog):\n    send_text(dog.owner, 'vaccination is due, call the vet')\n",
    "clinic/invoice_pdf.py": "def render(invoice):\n    return layout(invoice.lines, font='serif', margin=12)\n",
}


def reads(example):
    return {path for path in CLINIC if DECISION in Agent(example.root).read(path)}


def wait_until_placed(example):
    give_up = time.monotonic() + 60
    while reads(example) != {"clinic/booster_reminder.py"}:
        assert time.monotonic() < give_up
        time.sleep(0.5)


def test_an_imported_decision_comes_with_a_file_that_shares_no_word_until_it_is_forgotten(example, home):
    example.commit("wip", CLINIC)
    Claude(example.root, "about-pets", int(time.time()) - START - 9 * 86_400).user(DECISION).agent("Understood.").save()
    example.run("import")
    assert reads(example) == set()
    choose("true")
    assert "Placed 1 decision " in example.run("index").stdout
    assert reads(example) == {"clinic/booster_reminder.py"}
    shutil.rmtree(home / ".cache/memhooks/conversations")
    wait_until_placed(example)
    example.run("forget", "about-pets")
    assert reads(example) == set()
    assert not [*home.glob(".cache/memhooks/conversations/*/index.db")]


def test_a_captured_decision_is_placed_in_the_background(example):
    example.commit("wip", CLINIC)
    choose("true")
    example.run("index")
    example.run("capture", "on")
    agent = Agent(example.root)
    agent.prompt(DECISION)
    agent.send("Stop", last_assistant_message="Understood.")
    wait_until_placed(example)


def test_a_model_in_a_folder(example, home):
    (home / "model").mkdir()
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", name, cache_dir=HUB_CACHE), home / "model")
    choose('"~/model"')
    assert_recalls_by_meaning(example)


def test_only_index_downloads_and_it_mends_a_damaged_download(example, home, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(home / "hub"))
    choose("true")
    example.run("explain")  # on a busy machine, a hook may run out of time while it parses a changed config
    Agent(example.root).prompt(QUESTION)
    give_up = time.monotonic() + 60
    while not (example.root / ".git/memhooks/meaning.trouble").exists():  # the hook's builder has given up
        assert time.monotonic() < give_up
        time.sleep(0.1)
    assert "not downloaded" in example.json("recall", "--prompt", PARAPHRASE)["warnings"][0]
    assert not (home / "hub").exists()
    example.run("index")
    next(home.glob("hub/**/model_quantized.onnx")).write_text("junk")
    assert "run `memhooks index`" in example.json("recall", "--prompt", "a new question")["warnings"][0]
    assert_recalls_by_meaning(example)


@pytest.fixture
def ollama():
    files = ["config.json", "1_Pooling/config.json", "model.safetensors", "modules.json"]
    files += ["tokenizer.json", "tokenizer_config.json"]
    with model_servers.ollama("mini", "sentence-transformers/all-MiniLM-L6-v2", files) as url:
        yield url


def test_ollama(example, ollama):
    choose('"ollama:absent"', ollama)
    assert "run `ollama pull absent`" in example.run("index").stderr
    choose('"ollama:mini"', ollama)
    assert_recalls_by_meaning(example)
