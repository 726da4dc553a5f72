"""A sentence-embedding model in ONNX, from a folder or the Hugging Face hub, run on one core."""

import json
import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from memhooks.core import state
from memhooks.core.redact import scrub
from memhooks.local.embeddings.choice import UnavailableError

_TOKENIZER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"
# Quantised weights first: they load and run in half the time.
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_PACKAGES = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")
_INSTALL = "install MemHooks with its `embeddings` extra"
_MAX_TOKENS = 128
_FATAL_ONLY = 4


class OnnxModel:
    """It imports its libraries late: they may be missing, and they read the environment as they load."""

    def __init__(self, folder: str, weights: str) -> None:
        import onnxruntime  # type: ignore[import-untyped]
        import tokenizers

        tokenizer = tokenizers.Tokenizer.from_file(str(Path(folder, _TOKENIZER)))
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(max_length=_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _FATAL_ONLY
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        outputs = [entry.name for entry in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        pooling = Path(folder, _POOLING)
        self._takes_first_token = pooling.exists() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """One text at a time: padding wastes work, and a quantised model's result would depend on the batch."""
        try:
            return [self._embed_one(text) for text in texts]
        except Exception as error:  # neither library has a base class for its errors
            raise UnavailableError(f"the model failed: {_cause_of(error)}; choose an embedding model") from None

    def _embed_one(self, text: str) -> list[float]:
        import numpy

        ids = numpy.array([self._tokenizer.encode(text).ids], dtype=numpy.int64)
        known = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        (output,) = self._session.run([self._output], {name: known[name] for name in self._inputs})[0]
        if output.ndim == 2:  # a vector per token
            output = output[0] if self._takes_first_token else output.mean(axis=0)
        return [*map(float, output)]


def load(name: str, *, may_download: bool) -> OnnxModel:
    """Where a download went is noted, so that no later load needs the hub's client, let alone the network."""
    if missing := [package for package in _PACKAGES if not find_spec(package)]:
        raise UnavailableError(f"{missing[0]} is missing; {_INSTALL}")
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


def _cause_of(error: BaseException) -> str:
    return scrub(str(error)).strip().partition("\n")[0][:200] or type(error).__name__


def _from_folder(folder: str, fix: str = "check `embeddings` in your config") -> OnnxModel:
    weights = next(filter(os.path.isfile, (os.path.join(folder, name) for name in _WEIGHTS)), None)
    if not (weights and os.path.isfile(os.path.join(folder, _TOKENIZER))):
        raise UnavailableError(f"{folder} does not hold both {_TOKENIZER} and model.onnx; {fix}")
    # Both are read on import. ONNX Runtime would report to its maker, and NumPy would start a thread per core.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        return OnnxModel(folder, weights)
    except ImportError as error:
        raise UnavailableError(f"{_cause_of(error)}; {_INSTALL}") from None
    except Exception as error:  # neither library has a base class for its errors
        raise UnavailableError(f"cannot load the model in {folder}: {_cause_of(error)}; {fix}") from None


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
        folder = os.path.dirname(hf_hub_download(name, _TOKENIZER, force_download=again))
        weights = next(filter(has, _WEIGHTS), "")
        for file in (weights, _POOLING if has(_POOLING) else ""):
            if file and again:
                hf_hub_download(name, file, force_download=True)
    except Exception as error:  # the client passes on those of its HTTP library
        cause = _cause_of(error.__cause__ or error)
        raise UnavailableError(f"cannot download {name}: {cause}; check the name and the network") from None
    if not weights:
        raise UnavailableError(f"{name} has no model.onnx; choose an ONNX export")
    return folder
