"""Which model the user chose, and what last went wrong with it."""

from __future__ import annotations

import time

from memhooks.core import state
from memhooks.core.errors import MemHooksError
from memhooks.core.files import remove

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.config import Settings
    from memhooks.core.repo import Repo

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
OLLAMA = "ollama:"
_OLLAMA_URL = "http://127.0.0.1:11434"
_REST_SECONDS = 300


class UnavailableError(MemHooksError):
    """Meaning cannot be used now, so words must do. The text names the cause and the fix."""


class UnbuiltError(UnavailableError):
    """The model works, but the builder has yet to make its vectors."""


class Choice:
    """One repository's model: a hub's `owner/name`, a folder, or `ollama:NAME`."""

    def __init__(self, repo: Repo, settings: Settings) -> None:
        chosen = settings.values["embeddings"]
        self.repo = repo
        self.model: str = DEFAULT_MODEL if chosen is True else chosen
        self.is_in_process = not self.model.startswith(OLLAMA)
        self.url: str = settings.values.get("embeddings_url", _OLLAMA_URL)
        self._key = state.digest(f"{self.model} {self.url}")
        self._trouble_path = repo.state("meaning.trouble")

    def note_trouble(self, cause: str, *, rest: bool) -> None:
        """Keep a hook's failure for `doctor`. With `rest`, hooks leave the model alone for a few minutes."""
        state.save(self._trouble_path, (self._key, time.time() if rest else 0, cause))

    def forget_trouble(self) -> None:
        remove(self._trouble_path)

    def end_rest(self) -> None:
        if self._noted()[0]:
            self.forget_trouble()

    def trouble(self) -> str:
        return self._noted()[1]

    def is_resting(self) -> bool:
        return abs(time.time() - self._noted()[0]) < _REST_SECONDS

    def _noted(self) -> tuple[float, str]:
        key, when, cause = state.load(self._trouble_path) or ("", 0, "")
        return (when, cause) if key == self._key else (0, "")


def warning(cause: object) -> str:
    return f"recalling by words alone: {cause}"
