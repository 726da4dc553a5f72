"""Which commits hold the words of the task in hand. Its prompt looks them up, and each read and edit needs the same."""

from __future__ import annotations

from memhooks.core import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.repo import Repo
    from memhooks.local.commits.history import History
    from memhooks.local.matching import WordIndex
    from memhooks_adapters.base import Request

FILE = "task-matches"


class LastTask:
    """One for each work tree, kept until the prompt, the conversation or the history is another."""

    def __init__(self, repo: Repo, history: History, index: WordIndex, request: Request) -> None:
        self._path, self._index = repo.worktree_state(FILE), index
        self._subject = (history.identity(), history.newest_id, request.conversation, state.digest(request.query))
        stored = state.load(self._path)
        self._is_kept = bool(stored and stored[0] == self._subject)
        if self._is_kept:
            index.restore(stored[1])

    def keep(self) -> None:
        if not self._is_kept and self._subject[0]:
            self._is_kept = state.save(self._path, (self._subject, self._index.fetched()))
