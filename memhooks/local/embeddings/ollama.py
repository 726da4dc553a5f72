"""Embeddings from the user's Ollama. This needs nothing from the `embeddings` extra, and never pulls a model."""

from collections.abc import Sequence

from memhooks.local.embeddings.choice import UnavailableError
from memhooks_adapters.base import BackendError
from memhooks_adapters.web import Calls, Server, StatusError


class Ollama:
    def __init__(self, url: str, model: str, seconds: float) -> None:
        self._url = url
        self._model = model
        self._seconds = seconds

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        try:
            reply = self._post({"model": self._model, "input": list(texts), "truncate": True})
        except BackendError as error:
            is_missing = isinstance(error, StatusError) and error.status == 404
            fix = f"run `ollama pull {self._model}`" if is_missing else "check that it runs, and `embeddings_url`"
            raise UnavailableError(f"Ollama: {error}; {fix}") from None
        match reply:
            case {"embeddings": list(rows)} if len(rows) == len(texts) and all(map(_is_vector, rows)):
                return rows
        raise UnavailableError("Ollama's reply has no vector for each text; check `embeddings_url` and the model")

    def _post(self, body: dict[str, object]) -> object:
        server = Server(self._url, key="")
        try:
            return Calls(server, {}, self._seconds).post("/api/embed", body)
        finally:
            server.close()


def _is_vector(row: object) -> bool:
    return isinstance(row, list) and all(isinstance(value, int | float) and abs(value) < 1e30 for value in row)
