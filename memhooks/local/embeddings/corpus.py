"""The memories of one work tree that get vectors: those of every source that is Embeddable."""

from __future__ import annotations

from memhooks.core import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.local.source import Embeddable, Sources

# The newest so many of each source. This bounds the time to build and to search.
MOST_MEMORIES = 10_000
_PASSAGE_CHARS = 600  # small models read only the start of a text


class Corpus:
    def __init__(self, sources: Sources) -> None:
        self.owner = state.digest(sources.repo.root)
        self.sources: dict[str, Embeddable] = {
            source.owner: source for source in sources.by_name.values() if hasattr(source, "passages")
        }
        self.version = state.digest(" ".join(source.version() for source in self.sources.values()))

    def wanted(self) -> dict[str, dict[str, int]]:
        """Each owner's names and rows, in the order to embed them."""
        return {owner: source.names(MOST_MEMORIES) for owner, source in self.sources.items()}

    def ids_of(self, owner: str, names: list[str]) -> dict[str, int]:
        return self.sources[owner].rows_of(names)

    def passages(self, owner: str, row: int) -> list[str]:
        return self.sources[owner].passages(row, _PASSAGE_CHARS)
