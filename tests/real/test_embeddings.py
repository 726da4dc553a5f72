"""Recall by meaning with a real model: under ONNX Runtime, and in a real Ollama."""

import hashlib
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import httpx
import pytest
from huggingface_hub import hf_hub_download

from examples.agent import Agent
from tests.support import write_config

pytestmark = pytest.mark.real

CACHE = Path.home() / ".cache/memhooks-tests"
HUB_CACHE = CACHE / "huggingface"
OLLAMA_VERSION = "0.24.0"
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


def test_a_model_in_a_folder(example, home):
    (home / "model").mkdir()
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", name, cache_dir=HUB_CACHE), home / "model")
    choose('"~/model"')
    assert_recalls_by_meaning(example)


def test_only_index_downloads_and_it_mends_a_damaged_download(example, home, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(home / "hub"))
    choose("true")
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
    """The address of an Ollama of our own that holds one model, `mini`."""
    program = CACHE / f"ollama-{OLLAMA_VERSION}/bin/ollama"
    if not program.exists():
        install = ["micromamba", "create", "-qy", "-p", program.parent.parent, "-c", "conda-forge"]
        subprocess.run([*install, f"ollama={OLLAMA_VERSION}=cpu*"], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        url = f"http://127.0.0.1:{probe.getsockname()[1]}"
    env = {**os.environ, "OLLAMA_HOST": url, "OLLAMA_NO_CLOUD": "1"}
    with subprocess.Popen([program, "serve"], env=env, stdout=subprocess.DEVNULL) as server:
        try:
            wait_until_up(server, url)
            create_model(url)
            yield url
        finally:
            server.terminate()


def create_model(url):
    """Through the API, since `ollama create` would put both files named config.json in one folder."""
    names = ["config.json", "1_Pooling/config.json", "model.safetensors", "modules.json", "tokenizer.json"]
    digests = {}
    with httpx.Client(base_url=url, trust_env=False, timeout=120) as client:
        for name in [*names, "tokenizer_config.json"]:
            file = hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", name, cache_dir=HUB_CACHE)
            content = Path(file).read_bytes()
            digests[name] = f"sha256:{hashlib.sha256(content).hexdigest()}"
            client.post(f"/api/blobs/{digests[name]}", content=content).raise_for_status()
        client.post("/api/create", json={"model": "mini", "files": digests, "stream": False}).raise_for_status()


def wait_until_up(server, url):
    give_up = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < give_up:
        try:
            httpx.get(url, trust_env=False, timeout=60)
        except httpx.TransportError:
            time.sleep(0.1)
        else:
            return
    pytest.fail("Ollama did not start")


def test_ollama(example, ollama):
    choose('"ollama:absent"', ollama)
    assert "run `ollama pull absent`" in example.run("index").stderr
    choose('"ollama:mini"', ollama)
    assert_recalls_by_meaning(example)
