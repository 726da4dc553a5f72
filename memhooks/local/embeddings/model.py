"""The chosen model, and how to tell it from any other."""

from collections.abc import Callable, Sequence
from itertools import combinations

from memhooks.local.embeddings import vectors
from memhooks.local.embeddings.choice import OLLAMA, Choice, UnavailableError, UnbuiltError
from memhooks.local.embeddings.store import Store

_BATCH = 32
_MAX_CHARS = 2000
_SAME_MODEL = 0.99
# Models differ widely in how alike they find unrelated texts. These measure that; the first is also the sample.
_UNRELATED = (
    "Close the socket when the handshake times out",
    "My aunt grows tomatoes on her balcony",
    "Who won the cup final in extra time?",
    "The invoice total is rounded to whole cents",
    "Glaciers carved these valleys long ago",
    "Tune the violin before the second movement",
    "Draw the sidebar icons in a darker shade",
    "Is a fever dangerous for a small child?",
)


class Model:
    """Loads at once, or raises UnavailableError. `seconds` limits each call to a server."""

    def __init__(self, choice: Choice, *, may_download: bool = False, seconds: float = 120) -> None:
        self._name = choice.model
        self._embed = _load(choice, may_download, seconds)
        self.sample = self.embed(_UNRELATED[:1])[0]

    def embed(self, texts: Sequence[str]) -> list[bytes]:
        cut = [text[:_MAX_CHARS] for text in texts]
        batches = (cut[start : start + _BATCH] for start in range(0, len(cut), _BATCH))
        return [vectors.packed(values) for batch in batches for values in self._embed(batch)]

    def baseline(self) -> float:
        cosines = [vectors.cosine(*pair) for pair in combinations(self.embed(_UNRELATED), 2)]
        if (mean := sum(cosines) / len(cosines)) > _SAME_MODEL:
            raise UnavailableError(f"{self._name} finds all texts alike; choose an embedding model")
        return mean

    def has_made(self, store: Store) -> bool:
        """A name is not enough: a folder can be refilled, and Ollama can pull other weights under the same tag."""
        return vectors.cosine(self.sample, store.sample) > _SAME_MODEL

    def must_have_made(self, store: Store) -> None:
        if not self.has_made(store):
            store.disown()
            raise UnbuiltError("the model has changed, so its vectors are being built again")

    def embed_questions(self, store: Store, texts: Sequence[str]) -> None:
        self.must_have_made(store)
        store.keep_questions([*zip(texts, self.embed(texts), strict=True)])


def _load(choice: Choice, may_download: bool, seconds: float) -> Callable[[Sequence[str]], list[list[float]]]:
    if not choice.is_in_process:
        from memhooks.local.embeddings.ollama import Ollama

        return Ollama(choice.url, choice.model.removeprefix(OLLAMA), seconds).embed
    from memhooks.local.embeddings.onnx import load

    return load(choice.model, may_download=may_download).embed
