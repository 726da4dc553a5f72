"""Keeping what a forge lists. Each pull request is saved as soon as it is read, so an import that stops loses none."""

import os
from collections import Counter
from collections.abc import Callable

from memhooks.core import state
from memhooks.core.errors import MemHooksError
from memhooks.core.locks import Lock
from memhooks.core.quoting import cut
from memhooks.core.redact import printable
from memhooks.core.repo import Repo
from memhooks.core.scanner import scrub_for_storage
from memhooks.forges.table import Entry, Listing, Notify, OutageError
from memhooks.local.reviews import index, kept

_LONGEST_TEXT = 16_000
_LONGEST_LINE = 400


class Keeper:
    def __init__(self, repo: Repo, listing: Listing, notify: Notify, *, is_dry_run: bool) -> None:
        self.folders = index.kept_folders(repo)
        self.tally: Counter[str] = Counter()  # new, updated and unchanged
        self._listing = listing
        self._notify = notify
        self._is_dry_run = is_dry_run
        self._files: dict[str, str] = {}
        # How far the last whole import got. Without it, everything is listed again.
        self._bookmark = os.path.join(state.user_dir("cache"), "reviews", state.digest(self.folders[0] + listing.name))

    def keep(self, progress: Callable[[int, int], None]) -> None:
        with Lock(os.path.join(os.path.dirname(self._bookmark), f"{state.digest(self.folders[0])}.lock"), wait=0):
            self._files = kept.files_in(self.folders)
            since, stamps = state.load(self._bookmark) or (0, {})
            if any(state.stamp(path) != stamp for path, stamp in stamps.items()):  # one was lost or damaged
                since = 0
            newest = self._keep_since(since, progress)
            if not self._is_dry_run:
                state.save(self._bookmark, (newest, {path: state.stamp(path) for path in self._files.values()}))

    def _keep_since(self, since: int, progress: Callable[[int, int], None]) -> int:
        """Returns the time of the newest. One that the forge cannot give holds up no others, but two in a row do."""
        self.tally["unchanged"] = len(self._files)
        newest, failed_at, outage = 0, None, None
        for done, entry in enumerate(self._listing.entries(since)):
            newest = newest or entry.updated
            progress(done, max(self._listing.total, done + 1))
            if not (change := self._change(entry)):
                continue
            try:
                if not self._is_dry_run:
                    self._save(entry)
            except OutageError as error:
                outage = OutageError(f"pull request {entry.number}: {error}")
                if failed_at == done - 1:
                    break
                failed_at = done
            else:
                self.tally[change] += 1
                self.tally["unchanged"] -= change == "updated"
        if outage:
            raise outage
        return newest

    def _change(self, entry: Entry) -> str:
        """Empty if what is kept is as new, as it is when somebody imports an old backup."""
        if not (path := self._files.get(kept.file_name(entry.address, entry.number))):
            return "new"
        try:
            old = kept.load(path)
        except kept.LaterVersionError as error:
            self._notify(str(error))
            return ""
        except MemHooksError:
            return "updated"
        return "" if old.revision == entry.revision or old.updated > entry.updated else "updated"

    def _save(self, entry: Entry) -> None:
        pull, name = entry.read(), kept.file_name(entry.address, entry.number)
        pull.revision, pull.title = entry.revision, _scrubbed(pull.title)
        for comment in pull.comments():
            comment.text, comment.address = _scrubbed(comment.text), printable(comment.address)
        for commit in pull.commits:
            commit.subject = _scrubbed(commit.subject)
        for thread in pull.threads:
            lines = scrub_for_storage("\n".join(thread.code)).split("\n") if thread.code else []
            thread.code = [cut(line, _LONGEST_LINE) for line in lines]
        kept.save(self._files.setdefault(name, os.path.join(self.folders[0], name)), pull)


def _scrubbed(text: str) -> str:
    """It is cut generously first, so that no key is cut in two."""
    return cut(scrub_for_storage(cut(text, 2 * _LONGEST_TEXT)), _LONGEST_TEXT)
