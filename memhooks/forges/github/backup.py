"""A folder that github-metadata-backup wrote: `pulls/NUMBER.json`, each with its timeline and its review comments."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path

from memhooks.core.errors import MemHooksError, UsageError
from memhooks.core.files import read_bytes
from memhooks.forges.github import shapes
from memhooks.forges.table import Entry, Notify
from memhooks.local.reviews.kept import PullRequest

_MAX_BYTES = 256 * 1024 * 1024


class Backup:
    def __init__(self, folder: str, notify: Notify) -> None:
        self.name = folder
        self._notify = notify
        self._files = sorted(Path(folder, "pulls").glob("*.json"))
        self.total = len(self._files)
        if not Path(folder, "pulls").is_dir():
            cause = "it has no folder `pulls`" if Path(folder).is_dir() else "there is no such folder"
            raise UsageError(f"{folder} is not a backup of GitHub: {cause}")

    def entries(self, since: int) -> Iterator[Entry]:
        for file in self._files:
            try:
                yield _entry(file)
            except shapes.ShapeError as error:
                self._notify(str(error))
            except (OSError, MemHooksError) as error:
                self._notify(f"cannot read {file}: {getattr(error, 'strerror', error)}")


def _entry(file: Path) -> Entry:
    data = read_bytes(str(file), _MAX_BYTES)
    with shapes.expected(str(file)):
        pull = _pull_request(json.loads(data))
        address, number = pull.description.address, int(pull.number)
    return Entry(address, number, pull.updated, f"{zlib.crc32(data):08x}", lambda: pull)


def _pull_request(whole: shapes.Json) -> PullRequest:
    def events(*kinds: str) -> list[shapes.Json]:
        return [event for event in whole.get("events") or () if event.get("event") in kinds]

    commits = [shapes.commit(event["sha"], event) for event in events("committed")]
    pull = shapes.pull_request(whole["pull"], events("commented", "reviewed"), whole.get("comments") or [], commits)
    # For an old pull request, only the event names the commit that merged it.
    endings = [event["commit_id"] for event in events("merged", "closed") if event.get("commit_id")]
    pull.landed_as = endings[0] if endings else pull.landed_as
    return pull
