"""Summaries from a real llama.cpp server. The model is tiny, so this tests the protocol and not the quality."""

import json
import subprocess
from pathlib import Path

import httpx
import pytest

from examples.talk import conversation_of
from memhooks.core.repo import find_repo
from memhooks.local.conversations import kept
from tests.real import model_servers
from tests.support import MEMHOOKS, write_config

pytestmark = pytest.mark.real

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "open-sesame"
TALK = """
U: Make the download step faster
A: I'll run the requests in a pool of eight workers.
edit app/fetch.py: with ThreadPoolExecutor(8) as pool:
U: no, never use threads here, because the vendor bans our key
A: Understood. One request at a time, over one connection.
"""


@pytest.fixture
def gguf():
    """The hub has it as safetensors. Ollama converts those, and needs no PyTorch for it."""
    file = model_servers.CACHE / f"{MODEL.partition('/')[2]}-Q8_0.gguf"
    if not file.exists():
        files = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
        with model_servers.ollama("smol", MODEL, files) as url:
            recipe = httpx.post(f"{url}/api/show", json={"model": "smol"}, trust_env=False).json()["modelfile"]
        blob = next(line.removeprefix("FROM ") for line in recipe.split("\n") if line.startswith("FROM "))
        model_servers.quantise(blob, draft := file.with_suffix(".part"))
        draft.rename(file)
    return file


def test_llama_cpp(project, gguf, monkeypatch):
    file = kept.save(find_repo(str(project.root)), conversation_of(TALK, "talk-one"))
    options = ("--ctx-size", "1024", "--parallel", "1", "--threads", "1", "--api-key", KEY)
    with model_servers.llama_cpp(gguf, *options) as url:
        # So small a context bounds the reply, and with it this test's time.
        write_config(f'[summaries]\nurl = "{url}"\nmodel = "smol"\nkey_env = "CHAT_KEY"\ncontext_tokens = 1024\n')
        monkeypatch.setenv("CHAT_KEY", "wrong")
        assert "HTTP 401" in project.run("summarise", status=1).stderr
        assert not project.json("show", "talk-one#summary")["memories"][0]["status"]
        monkeypatch.setenv("CHAT_KEY", KEY)
        assert "the server of smol answers" in project.run("doctor", status=None).stdout
        # Under the model's own `timeout`, since a busy machine needs longer than other commands get.
        done = subprocess.run([MEMHOOKS, "summarise"], cwd=project.root, capture_output=True, text=True, check=False)
        assert (done.returncode, done.stderr) == (0, "")
    summary = project.json("show", "talk-one#summary")["memories"][0]
    assert summary["status"] == "model-written by smol"
    assert "the vendor bans our key" in project.run("show", summary["text"].split()[-1]).stdout
    (part,) = json.loads(Path(file + kept.SUMMARY).read_text())["parts"]
    assert part["headline"] in summary["text"]
