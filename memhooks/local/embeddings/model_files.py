"""Finding an ONNX model in a folder or on the Hugging Face hub."""

from __future__ import annotations

import os
from importlib.util import find_spec
from typing import TYPE_CHECKING

from memhooks.core import state
from memhooks.core.redact import scrub
from memhooks.local.embeddings.choice import UnavailableError

if TYPE_CHECKING:
    from memhooks.local.embeddings.onnx import OnnxModel

TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
# Quantised weights first: they load and run in half the time.
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_PACKAGES = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")
INSTALL = "install MemHooks with its `embeddings` extra"


def load(name: str, *, may_download: bool) -> OnnxModel:
    """Where a download went is noted, so that no later load needs the hub's client, let alone the network."""
    if missing := [package for package in _PACKAGES if not find_spec(package)]:
        raise UnavailableError(f"{missing[0]} is missing; {INSTALL}")
    if os.path.isabs(folder := os.path.expanduser(name)):
        return _from_folder(folder)
    note = os.path.join(state.user_dir("cache"), "models", state.digest(name))
    if not may_download:
        if not os.path.isdir(folder := state.load(note) or ""):
            raise UnavailableError(f"{name} is not downloaded; run `memhooks index`")
        return _from_folder(folder, fix="run `memhooks index`")
    if os.path.isdir(folder := state.load(note) or ""):
        try:
            return _from_folder(folder)
        except UnavailableError:
            pass
    folder = _download(name, again=os.path.isdir(folder))
    state.save(note, folder)
    return _from_folder(folder)


def cause_of(error: BaseException) -> str:
    return scrub(str(error)).strip().partition("\n")[0][:200] or type(error).__name__


def _from_folder(folder: str, fix: str = "check `embeddings` in your config") -> OnnxModel:
    weights = next(filter(os.path.isfile, (os.path.join(folder, name) for name in _WEIGHTS)), None)
    if not (weights and os.path.isfile(os.path.join(folder, TOKENIZER))):
        raise UnavailableError(f"{folder} does not hold both {TOKENIZER} and model.onnx; {fix}")
    # Both are read on import. ONNX Runtime would report to its maker, and NumPy would start a thread per core.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        from memhooks.local.embeddings.onnx import OnnxModel

        return OnnxModel(folder, weights)
    except ImportError as error:
        raise UnavailableError(f"{cause_of(error)}; {INSTALL}") from None
    except Exception as error:  # neither library has a base class for its errors
        raise UnavailableError(f"cannot load the model in {folder}: {cause_of(error)}; {fix}") from None


def _download(name: str, *, again: bool) -> str:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    def has(file: str) -> bool:
        try:
            return bool(hf_hub_download(name, file))
        except EntryNotFoundError:
            return False

    try:
        folder = os.path.dirname(hf_hub_download(name, TOKENIZER, force_download=again))
        weights = next(filter(has, _WEIGHTS), "")
        for file in (weights, POOLING if has(POOLING) else ""):
            if file and again:
                hf_hub_download(name, file, force_download=True)
    except Exception as error:  # the client passes on those of its HTTP library
        cause = cause_of(error.__cause__ or error)
        raise UnavailableError(f"cannot download {name}: {cause}; check the name and the network") from None
    if not weights:
        raise UnavailableError(f"{name} has no model.onnx; choose an ONNX export")
    return folder
