"""Ollama and llama.cpp from conda-forge, installed on first use, and models for them from Hugging Face."""

import hashlib
import os
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from huggingface_hub import hf_hub_download

CACHE = Path.home() / ".cache/memhooks-tests"
HUB_CACHE = CACHE / "huggingface"
VERSIONS = {"ollama": "0.24.0", "llama.cpp": "9222"}


@contextmanager
def ollama(name, repository, files):
    """The address of an Ollama of our own, which has made the model `name` of these files of a hub's repository."""
    url = _free_address()
    with _serving([_program("ollama", "ollama"), "serve"], url, OLLAMA_HOST=url, OLLAMA_NO_CLOUD="1"):
        digests = {}
        # Through the API, since `ollama create` would put two files named config.json in one folder.
        with httpx.Client(base_url=url, trust_env=False, timeout=300) as client:
            for file in files:
                content = Path(hf_hub_download(repository, file, cache_dir=HUB_CACHE)).read_bytes()
                digests[file] = f"sha256:{hashlib.sha256(content).hexdigest()}"
                client.post(f"/api/blobs/{digests[file]}", content=content).raise_for_status()
            client.post("/api/create", json={"model": name, "files": digests, "stream": False}).raise_for_status()
        yield url


@contextmanager
def llama_cpp(model, *options):
    """The address of a llama.cpp server of our own for this GGUF file."""
    url = _free_address()
    command = [_program("llama.cpp", "llama-server"), "-m", model, "--port", url.rpartition(":")[2], *options]
    with _serving(command, f"{url}/health"):
        yield url


def quantise(model, target):
    """To 8 bits, in which a model runs several times faster on a CPU."""
    subprocess.run([_program("llama.cpp", "llama-quantize"), model, target, "Q8_0"], check=True)


def _program(package, name):
    folder = CACHE / f"{package}-{VERSIONS[package]}"
    if not (folder / "bin" / name).exists():
        install = ["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge"]
        subprocess.run([*install, f"{package}={VERSIONS[package]}=cpu*"], check=True)
    return folder / "bin" / name


def _free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"http://127.0.0.1:{probe.getsockname()[1]}"


@contextmanager
def _serving(command, url, **variables):
    with subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.DEVNULL) as server:
        try:
            give_up = time.monotonic() + 120
            while not _is_up(url):
                if server.poll() is not None or time.monotonic() > give_up:
                    pytest.fail(f"{command[0].name} did not start")
                time.sleep(0.1)
            yield
        finally:
            server.terminate()


def _is_up(url):
    try:
        return httpx.get(url, trust_env=False, timeout=60).is_success
    except httpx.TransportError:
        return False
