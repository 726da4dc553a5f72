"""Which commits a merge brought in, from the parents in the index."""

from heapq import heappop, heappush
from sqlite3 import Connection


class Branches:
    def __init__(self, db: Connection) -> None:
        self._db = db
        self.parents: dict[int, tuple[int, int]] = {}  # a cache; 0 stands for none

    def merged_by(self, merge: int, most: int, steps: int) -> list[int]:
        """Newest first. Empty for a plain commit, and if there are over `most` or the fork is over `steps` back."""
        mainline, tip = self._parents_of(merge)
        if not tip:
            return []
        # Ids rise from parents to children, so whether the mainline reaches a commit is settled when its turn comes.
        is_new, waiting = {tip: True, mainline: False}, sorted({-mainline, -tip})
        unsettled = int(is_new[tip])
        found: list[int] = []
        for _ in range(steps):
            if not unsettled or len(found) > most:
                break
            commit = -heappop(waiting)
            if new := is_new[commit]:
                found.append(commit)
                unsettled -= 1
            for parent in filter(None, self._parents_of(commit)):
                if parent not in is_new:
                    is_new[parent] = new
                    unsettled += new
                    heappush(waiting, -parent)
                elif is_new[parent] and not new:
                    is_new[parent] = False
                    unsettled -= 1
        return [] if unsettled or len(found) > most else found

    def _parents_of(self, commit: int) -> tuple[int, int]:
        if commit not in self.parents:
            row = self._db.execute("SELECT parent, merged FROM commits WHERE id = ?", (commit,)).fetchone()
            self.parents[commit] = row or (0, 0)
        return self.parents[commit]
