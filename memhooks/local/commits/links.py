"""Recording which earlier commits a new one cites, reverts, or explains as their merge."""

from sqlite3 import Connection

from memhooks.local import database
from memhooks.local.commits import history
from memhooks.local.commits.branches import Branches
from memhooks.local.commits.history import BUMP, REASON, TELLING
from memhooks.local.commits.messages import Message

_MAX_LINKS = 20
_REVERT_REACH = 5000
# A merge of more commits is a release, and says little of any one of them.
_MOST_EXPLAINED, _STEPS_TO_FORK = 50, 1000
_MOST_REVERTED, _STEPS_TO_REVERTED_FORK = 1000, 20_000
_SUBJECT_CHARS, _SHORT_CHARS = 80, 600


class Links:
    def __init__(self, db: Connection) -> None:
        self._db = db
        self.branches = Branches(db)

    def add(self, commit: int, message: Message) -> None:
        """The commit and those before it are in the index."""
        is_merge = bool(self.branches.parents[commit][1])
        if is_merge and message.traits & (TELLING | BUMP) == TELLING:
            self._add_merge(commit, message)
        if not (message.cites or message.reverts_subject or message.reverts_numbers):
            return
        links = {}
        for abbreviation in message.cites[:_MAX_LINKS]:
            found = history.starting_with(self._db, abbreviation)
            if len(found) == 1 and found[0] < commit:
                links[found[0]] = abbreviation in message.reverts
        if not any(links.values()):  # after a rebase or a squash the hash is gone
            links |= dict.fromkeys(self._by_number(commit, message) or self._by_subject(commit, message), True)
        for reverted in [earlier for earlier, reverts in links.items() if reverts]:
            links |= dict.fromkeys(self.branches.merged_by(reverted, _MOST_REVERTED, _STEPS_TO_REVERTED_FORK), True)
        rows = [(earlier, commit, reverts) for earlier, reverts in links.items()]
        self._db.executemany("INSERT INTO links VALUES (?, ?, ?)", rows)

    def _add_merge(self, merge: int, message: Message) -> None:
        """It speaks for the commits that say nothing and, with a short body, for those that are only a subject."""
        branch = database.id_list(self.branches.merged_by(merge, _MOST_EXPLAINED, _STEPS_TO_FORK))
        has_body = bool(message.body_words or message.traits & REASON)
        self._db.execute(
            f"""INSERT OR IGNORE INTO merges SELECT id, ? FROM commits WHERE id IN {branch} AND NOT merged
            AND (NOT traits & {TELLING} OR ? AND length <= {_SUBJECT_CHARS} AND NOT traits & {REASON})""",
            (merge, has_body and message.prose_length <= _SHORT_CHARS),
        )

    def _by_number(self, commit: int, message: Message) -> list[int]:
        """The number may be another project's, so the subject or a file must agree too."""
        query = "SELECT id, title_fingerprint FROM commits WHERE number = ? AND number AND id < ? ORDER BY id DESC"
        return [
            earlier
            for number in message.reverts_numbers[:_MAX_LINKS]
            for earlier, subject in self._db.execute(query, (number, commit)).fetchmany(_MAX_LINKS)
            if subject == message.reverts_subject or not self._files_of(earlier).isdisjoint(self._files_of(commit))
        ]

    def _by_subject(self, commit: int, message: Message) -> list[int]:
        if not message.reverts_subject:
            return []
        query = "SELECT id FROM commits WHERE id BETWEEN ? AND ? AND title_fingerprint = ? ORDER BY id DESC LIMIT 1"
        return [
            row[0] for row in self._db.execute(query, (commit - _REVERT_REACH, commit - 1, message.reverts_subject))
        ]

    def _files_of(self, commit: int) -> set[bytes]:
        """The first few of each commit that it stands for."""
        listed = database.id_list([commit, *self.branches.merged_by(commit, _MOST_REVERTED, _STEPS_TO_REVERTED_FORK)])
        rows = self._db.execute(f"SELECT first_files FROM messages WHERE id IN {listed}")
        return {name for (names,) in rows for name in names.split(b"\0") if name}
