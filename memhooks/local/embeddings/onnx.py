"""Running a sentence-embedding model that was exported to ONNX, on one core."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy
import onnxruntime  # type: ignore[import-untyped]
import tokenizers

from memhooks.local.embeddings.choice import UnavailableError
from memhooks.local.embeddings.model_files import POOLING, TOKENIZER, cause_of

_MAX_TOKENS = 128
_FATAL_ONLY = 4


class OnnxModel:
    def __init__(self, folder: str, weights: str) -> None:
        tokenizer = tokenizers.Tokenizer.from_file(str(Path(folder, TOKENIZER)))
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
        pooling = Path(folder, POOLING)
        self._takes_first_token = pooling.exists() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """One text at a time: padding wastes work, and a quantised model's result would depend on the batch."""
        try:
            return [self._embed_one(text) for text in texts]
        except Exception as error:  # neither library has a base class for its errors
            raise UnavailableError(f"the model failed: {cause_of(error)}; choose an embedding model") from None

    def _embed_one(self, text: str) -> list[float]:
        ids = numpy.array([self._tokenizer.encode(text).ids], dtype=numpy.int64)
        known = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        (output,) = self._session.run([self._output], {name: known[name] for name in self._inputs})[0]
        if output.ndim == 2:  # a vector per token
            output = output[0] if self._takes_first_token else output.mean(axis=0)
        return [*map(float, output)]
