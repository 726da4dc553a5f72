"""The history behind one commit, as the guard needs it: the reverts and fixes of a file, and their diffs."""

from __future__ import annotations

import marshal
import os
import time

from memhooks.core import jobs, words
from memhooks.core.errors import MemHooksError
from memhooks.core.locks import Lock
from memhooks.guard import diffs, dossier
from memhooks.guard.dossier import REVERTED, UNDONE, Dossier
from memhooks.guard.shapes import Shape, names_in
from memhooks.local import database
from memhooks.local.commits.history import BOT, COSMETIC, REASON, TELLING
from memhooks.local.commits.line_map import MAX_FILE_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from memhooks.core.repo import Repo
    from memhooks.guard.diffs import FileDiff
    from memhooks.guard.dossier import Precedent
    from memhooks.guard.hunks import Hunk
    from memhooks.local.commits.history import History

_MOST_REVERTS, _MOST_FIXES = 60, 80
_MOST_RENAMES = 3
_MOST_FILES_IN_FIX = 12
_MOST_LINES = {REVERTED: 1500, UNDONE: 150}
_FIX_WORDS = """fix fixes fixed bug bugfix hotfix regression crash crashes panic leak leaks race deadlock hang overflow
avoid prevent don't workaround security vulnerability cve broke broken breaks incorrect wrong correctly properly"""
_LETTERS_ONLY = str.maketrans(dict.fromkeys('.,:;()[]!?-/`"#', " "))
_ASIDE_FOLDERS = {"testdata", "fixtures", "doc", "docs", "examples", "playground"}
_ASIDE_ENDINGS = (".lock", ".sum", ".snap", "-lock.json", "-lock.yaml")
_ASIDE_MARKS = ("/changelog", "/release-notes")


class Past:
    """With a `deadline` on the monotonic clock, as in a hook, it waits neither for the index nor long for git.

    Nor does it then look for code that was moved.
    """

    def __init__(self, repo: Repo, commit: str, deadline: float | None = None) -> None:
        from memhooks.local.source import Sources

        self.repo, self.commit, self._deadline = repo, commit, deadline
        source = Sources(repo, unasked=True).by_name["commits"]
        source.head = commit
        if deadline is None:
            source.refresh(None, 3600)
        source.open()
        self.history: History | None = source.history
        self._reverts: dict[int, list[int]] = {}
        for earlier, later in self.history.links(reverts=True) if self.history else ():
            self._reverts.setdefault(later, []).append(earlier)

    def dossier(self, path: str) -> Dossier | None:
        """None while the index is being built."""
        if not (self.history and self.history.is_current):
            return None
        commits = self.history.touching(path, database.ALL)
        version = self.history.version_of(commits) if commits else ""
        known = last = dossier.stored(self.repo, path)
        if not (known and known.version == version):
            text = self.text_of(path) if commits else b""
            known = Dossier(path, "", version, text, names_in(text), [], [])
            if commits and _is_code(text):
                known.earlier, lineage = self.lineage(self.history, path, commits)
                known.precedents = self._precedents(self.history, known, [path, *known.earlier], lineage)
                if last and last.moved:
                    _carry_moves(self.history, last, known)
        if known.commit != self.commit:
            known.commit = self.commit
            known.save(self.repo)
        if self._deadline is None and not known.is_whole:
            self._add_moves(self.history, known, commits)
            known.save(self.repo)
        return known

    def lineage(self, history: History, path: str, commits: list[int]) -> tuple[list[str], list[int]]:
        """A file's earlier paths, and these commits of it with those that changed it there."""
        renames = [*self._renames(history, path, commits[-1])]
        return [name for name, _ in renames], commits + [one for _, older in renames for one in older]

    def text_of(self, path: str) -> bytes:
        """Empty if the commit has no such file."""
        return self.git("cat-file", "blob", f"{self.commit}:./{path}", ok=(0, 128))

    def texts_of(self, paths: list[str]) -> dict[str, bytes]:
        """Of those that are small enough, in two calls however many they are."""
        if not paths:
            return {}
        from memhooks.core.git import literal

        rows = self.git("ls-tree", "-l", "-z", self.commit, "--", *map(literal, paths)).split(b"\0")[:-1]
        blobs = {}
        for row in rows:
            _, kind, sha, size = row.partition(b"\t")[0].split()
            if kind == b"blob" and size.isdigit() and int(size) <= MAX_FILE_BYTES:
                blobs[os.fsdecode(row.partition(b"\t")[2])] = sha
        output, end, texts = self.git("cat-file", "--batch", stdin=b"\n".join(blobs.values())), -1, {}
        for path in blobs:
            start = output.index(b"\n", end + 1) + 1
            end = start + int(output[end + 1 : start].split()[2])
            texts[path] = output[start:end]
        return texts

    def shares(self, commit: str) -> dict[str, float]:
        """How much of a commit's change is in each file. Tests and documents count only if there is nothing else."""
        sizes = {}
        listing = self.git("show", "--numstat", "-z", "--format=", "--no-renames", "--relative", commit, "--")
        for row in filter(None, listing.split(b"\0")):
            added, removed, path = row.split(b"\t", 2)
            if added.isdigit():
                sizes[os.fsdecode(path)] = int(added) + int(removed)
        sizes = {path: size for path, size in sizes.items() if not is_aside(path)} or sizes
        return {path: size / (sum(sizes.values()) or 1) for path, size in sizes.items()}

    def is_since(self, commit: str, seconds: int, head: str) -> bool:
        """Whether a commit was made after a moment, at which `head` was checked out."""
        row = self.history and self.history.find(commit)
        if not (self.history and row) or head == self.commit or self.history.time_of(row) < seconds:
            return False
        return not head or bool(self.git("rev-list", "-1", commit, f"^{head}", "--", ok=(0, 128)))

    def diffs(self, hashes: Iterable[str], paths: list[str], *options: str) -> dict[str, list[FileDiff]]:
        """What each commit did to these paths, or with none, to all."""
        from memhooks.core.git import literal

        if not (listed := "\n".join(hashes).encode()):
            return {}
        command = ("log", "--no-walk=unsorted", "--stdin", "-p", "--no-renames", "--relative", "--format=%x00%H")
        log = self.git(*command, *options, "--", *map(literal, paths), stdin=listed)
        entries = (entry.partition(b"\n") for entry in (b"\n" + log).split(b"\n\0")[1:])
        return {sha.decode(): diffs.parse(patch) for sha, _, patch in entries if len(patch) <= MAX_FILE_BYTES}

    def git(self, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        from memhooks.core import git

        seconds = self._deadline and max(self._deadline - time.monotonic(), 0.01)
        return git.run(self.repo, *arguments, stdin=stdin, ok=ok, timeout=seconds)

    def _renames(self, history: History, path: str, first: int) -> Iterator[tuple[str, list[int]]]:
        """Each earlier path of a file that the commit `first` added, with the commits that changed it there."""
        for _ in range(_MOST_RENAMES):
            sha, files = history.db.execute("SELECT sha, files FROM commits WHERE id = ?", (first,)).fetchone()
            command = ("show", "-M", "-l200", "--diff-filter=R", "--name-status", "-z", "--format=", "--relative", sha)
            fields = os.fsdecode(self.git(*command, "--") if files > 1 else b"").split("\0")
            path = dict(zip(fields[2::3], fields[1::3], strict=False)).get(path, "")
            if not (path and (commits := history.touching_before(path, first))):
                return
            yield path, commits
            first = commits[-1]

    def _standing_reverts(self, history: History, commits: list[int]) -> Iterator[tuple[int, int]]:
        """Each revert among these commits, with a commit that it took out and that stayed out."""
        for revert in filter(self._reverts.__contains__, commits):
            for earlier in self._reverts[revert]:
                if history.reverted_by(earlier) == revert and not _is_made_again(history, earlier, revert):
                    yield revert, earlier

    def _add_moves(self, history: History, known: Dossier, commits: list[int]) -> None:
        """The precedents of code that came from other files."""
        from memhooks.guard.moves import sources_of

        known.precedents = [one for one in known.precedents if one[2] not in known.moved]
        known.moved, known.is_whole = {}, True
        if not (known.text and _is_code(known.text)) or is_aside(known.path):
            return
        own = [*commits]
        for path in known.earlier:
            own += history.touching_before(path, own[-1])
        try:
            for source in sources_of(self, history, [known.path, *known.earlier], own, known.text):
                held = {one[2] for one in known.precedents}
                for precedent in self._precedents(history, known, source.paths, source.commits, source.moved):
                    if precedent[2] not in held:
                        known.precedents.append(precedent)
                        known.moved[precedent[2]] = source.paths
        except MemHooksError:
            pass  # a partial clone may lack the other files' past, and still have this one's

    def _precedents(
        self,
        history: History,
        known: Dossier,
        paths: list[str],
        commits: list[int],
        chosen: Callable[[list[Hunk]], list[Hunk]] = list,
    ) -> list[Precedent]:
        """From what these commits did to these paths, as they would look in the file now."""
        reverts = [*self._standing_reverts(history, commits)][:_MOST_REVERTS]
        # A revert is also held by its own diff, since what it took out may be a merge, or may have changed since.
        wanted = [(REVERTED, revert, commit) for revert, earlier in reverts for commit in (earlier, revert)]
        wanted += [(UNDONE, fix, fix) for fix in _fixes(history, commits, reverts) if not is_aside(known.path)]
        if not wanted:
            return []
        listed = database.id_list(commit for *_, commit in wanted)
        hashes = dict(history.db.execute(f"SELECT id, sha FROM commits WHERE id IN {listed}"))
        patches, language = self.diffs(hashes.values(), paths), known.language()
        lines = known.text.splitlines()
        code = b" ".join(language.tokens(lines)) if reverts else b""
        places: dict[bytes, list[int]] = {}
        for number, line in enumerate(lines):
            places.setdefault(line.strip(), []).append(number)
        found = []
        for kind, ground, commit in dict.fromkeys(wanted):
            hunks = [hunk for file in patches.get(hashes[commit], ()) for hunk in file.hunks]
            hunks = [hunk.inverse() for hunk in hunks] if commit == ground else hunks
            if sum(len(hunk.marked(b"+-")) for hunk in hunks) > _MOST_LINES[kind]:
                continue
            hunks = chosen(hunks)
            if kind == REVERTED and all(b" ".join(language.tokens(hunk.marked(b" +"))) in code for hunk in hunks):
                continue  # it is back in the file, by a commit that did not say so
            shape = Shape([hunk.placed_in(lines, places) for hunk in hunks], language)
            if shape.size:
                packed = marshal.dumps((tuple(shape.gained), tuple(shape.lost), tuple(shape.names)))
                found.append((kind, hashes[ground], hashes[commit], shape.size, packed))
        return found


def dossier_job(repo: Repo, path: str) -> None:
    if hasattr(os, "nice"):
        os.nice(5)  # a hook may be waiting for blame, and none waits for this
    with Lock(jobs.lock_path(repo, "dossier", path), wait=0.1):
        if head := repo.head():
            Past(repo, head).dossier(path)


def is_aside(path: str) -> bool:
    """A test, a document or a lock file: it goes with a change, but is not the change."""
    name = "/" + path.lower()
    is_document = words.is_document(path) and not name.endswith(("cmakelists.txt", "requirements.txt"))
    is_listed = name.endswith(_ASIDE_ENDINGS) or any(map(name.__contains__, _ASIDE_MARKS))
    return words.is_test(path) or is_document or is_listed or not _ASIDE_FOLDERS.isdisjoint(name.split("/")[:-1])


def _is_code(text: bytes) -> bool:
    return len(text) <= MAX_FILE_BYTES and b"\0" not in text


def _carry_moves(history: History, last: Dossier, known: Dossier) -> None:
    """A hook does not look for moves, so it keeps what was found before, as far as that stands."""
    for precedent in last.precedents:
        _, ground, commit, _, _ = precedent
        if commit in last.moved and (row := history.find(ground)) and not history.reverted_by(row):
            known.precedents.append(precedent)
            known.moved[commit] = last.moved[commit]


def _is_made_again(history: History, earlier: int, revert: int) -> bool:
    """Whether a later commit with the same message still stands."""
    query = """SELECT again.id FROM commits AS first, commits AS again
        WHERE first.id = ? AND again.id > ? AND again.fingerprint = first.fingerprint AND first.traits & ?"""
    rows = history.db.execute(query, (earlier, revert, TELLING)).fetchall()
    return any(history.reaches(again) and not history.reverted_by(again) for (again,) in rows)


def _fixes(history: History, commits: list[int], reverts: list[tuple[int, int]]) -> list[int]:
    """The newest of these commits that say why they were needed, and that stand."""
    query = f"""SELECT id, traits, text FROM commits JOIN messages USING (id) WHERE id IN {database.id_list(commits)}
        AND traits & {TELLING | COSMETIC | BOT} = {TELLING} AND files <= {_MOST_FILES_IN_FIX} ORDER BY id DESC"""
    fix_words, taken, found = set(_FIX_WORDS.split()), {revert for revert, _ in reverts}, []
    for commit, traits, text in history.db.execute(query):
        has_reason = traits & REASON or not fix_words.isdisjoint(text.lower().translate(_LETTERS_ONLY).split())
        if has_reason and commit not in taken and not history.reverted_by(commit):
            found.append(commit)
            if len(found) == _MOST_FIXES:
                break
    return found
