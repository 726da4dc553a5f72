"""The memories of one work tree that get vectors, by names that outlive a rebuilt index."""

from __future__ import annotations

from memhooks.core import state
from memhooks.local import traits
from memhooks.local.embeddings.store import COMMITS
from memhooks.local.records.folders import JOURNAL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.local.sources import Sources

# The newest so many commits, and as many records. This bounds the time to build and to search.
MOST_MEMORIES = 10_000
_PASSAGE_CHARS = 600
_PASSAGES_PER_RECORD = 8


class Corpus:
    """A commit's name is its hash. A record's name changes whenever its file does."""

    def __init__(self, sources: Sources) -> None:
        self.history = sources.history
        self.records = sources.records
        self.owner = state.digest(sources.repo.root)
        # Journals change on every turn, and each change would cost another load of the model.
        query = "SELECT id, file, stamp FROM records WHERE type != ? ORDER BY date DESC, id DESC LIMIT ?"
        rows = self.records.db.execute(query, (JOURNAL, MOST_MEMORIES)) if self.records else ()
        self.record_ids: dict[str, int] = {state.digest(repr(identity)): record for record, *identity in rows}
        self.version = state.digest(f"{sources.head} {self.history and self.history.size} {sorted(self.record_ids)}")

    def wanted(self) -> dict[str, dict[str, int]]:
        """Each owner's names and row ids, in the order to embed them: records first, and newest first."""
        commits: dict[str, int] = {}
        if history := self.history:
            query = "SELECT sha, id FROM commits WHERE traits & ? = ? ORDER BY id DESC"
            for sha, commit in history.db.execute(query, (traits.TELLING | traits.BOT, traits.TELLING)):
                if len(commits) == MOST_MEMORIES:
                    break
                if history.reaches(commit):
                    commits[sha] = commit
        return {self.owner: self.record_ids, COMMITS: commits}

    def ids_of(self, owner: str, names: list[str]) -> dict[str, int]:
        """The row ids of those that this work tree has: records as they are now, and commits that HEAD reaches."""
        if owner != COMMITS:
            return {name: self.record_ids[name] for name in names if name in self.record_ids}
        history = self.history
        return {sha: row for sha, row in history.ids_of(names).items() if history.reaches(row)} if history else {}

    def passages(self, owner: str, row: int) -> list[str]:
        """Small models read only the start of a text, so a record is cut into pieces that each bear its title."""
        from textwrap import wrap

        from memhooks.local.commits.messages import prose_of

        if owner == COMMITS:
            assert self.history
            text = self.history.memory(row).text
            return [" ".join((prose_of(text) or text).split())[:_PASSAGE_CHARS]]
        assert self.records
        record = self.records.memory(row)
        pieces = wrap(" ".join(record.text[: _PASSAGE_CHARS * _PASSAGES_PER_RECORD].split()), _PASSAGE_CHARS)
        first, *rest = pieces[:_PASSAGES_PER_RECORD] or [""]
        titled = first if record.title in first else f"{record.title}: {first}"
        return [titled or record.id, *(f"{record.title}: {piece}" for piece in rest)]
