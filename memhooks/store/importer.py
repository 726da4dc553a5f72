"""Keeping this project's transcripts as conversations. Only what changed is read, and nothing kept before is lost."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from memhooks.core import state
from memhooks.core.errors import MemHooksError
from memhooks.core.files import remove
from memhooks.core.repo import Repo
from memhooks.core.scanner import PostponedScan, load_scanner, scrub_for_storage
from memhooks.local.conversations import kept
from memhooks.local.conversations.kept import Conversation, Turn
from memhooks.transcripts.checkouts import Checkouts
from memhooks.transcripts.reader import Transcript, reader_for
from memhooks.transcripts.turns import Scrub, turns_of

MANY = 20  # conversations that are worth a second core


@dataclass
class Tally:
    """Of one agent's conversations, without their subagents."""

    new: int = 0
    updated: int = 0
    unchanged: int = 0
    forgotten: int = 0


@dataclass
class Importer:
    repo: Repo
    former_folders: Sequence[str] = ()
    is_dry_run: bool = False
    tallies: dict[str, Tally] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    gone_folders: set[str] = field(default_factory=set)  # where other conversations were held

    def __post_init__(self) -> None:
        self._checkouts = Checkouts(self.repo, self.former_folders)
        self._paths = {os.path.basename(path): path for path in kept.stamps(self.repo)}
        self._folders = kept.folders(self.repo)
        self._seen = state.load(_seen_path(self.repo)) or {}
        self._by_start: dict[int, set[str]] | None = None
        self._ahead: dict[tuple[str, str], Conversation] = {}

    def find(self, runtimes: Iterable[str], since: float = 0) -> list[tuple[str, Transcript]]:
        """This project's transcripts, oldest first. Of two copies of one, the longer counts."""
        found: dict[tuple[str, str], Transcript] = {}
        for runtime in runtimes:
            try:
                transcripts = sorted(reader_for(runtime).find(since, self.problems), key=lambda one: one.size)
            except OSError as error:
                self.problems.append(f"{error.filename}: {error.strerror}; passed over")
                continue
            for one in transcripts:
                if self._checkouts.root_of(one.cwd) or self._checkouts.root_of(one.resumed_in):
                    found[runtime, one.kept_id] = one
                elif one.cwd and not os.path.exists(one.cwd):
                    self.gone_folders.add(one.cwd)
                elif one.size and not (one.cwd or one.is_blank):
                    self.problems.append(f"{one.path}: damaged, or in an unknown format; passed over")
        return sorted(((runtime, one) for (runtime, _), one in found.items()), key=lambda pair: pair[1].changed)

    def keep(self, found: list[tuple[str, Transcript]], progress: Callable[[int, int], None] | None = None) -> set[str]:
        """Returns the ids of the transcripts that are now kept, or hold nothing to keep."""
        settled = set()
        if len(changed := [pair for pair in found if self._has_changed(*pair)]) >= MANY:
            self._read_ahead(changed)
        for done, (runtime, transcript) in enumerate(found, 1):
            try:
                outcome = self._keep(runtime, transcript)
            except _Unreadable as error:
                self.problems.append(f"{transcript.path}: {error}; passed over")
            else:
                settled.add(transcript.id)
                if outcome and not transcript.parent:
                    vars(self.tallies.setdefault(runtime, Tally()))[outcome] += 1
            if progress:
                progress(done, len(found))
        if found and not self.is_dry_run:
            state.save(_seen_path(self.repo), self._seen)
        return settled

    def is_new(self, runtime: str, transcript: Transcript) -> bool:
        """Whether it is a conversation, and no subagent's part in one, that was never read."""
        is_known = kept.digest_of(runtime, transcript.id) in self._seen
        is_known = is_known or kept.file_name(runtime, transcript.id) in self._paths
        return not (transcript.parent or is_known or self._is_forgotten(runtime, transcript))

    def _keep(self, runtime: str, transcript: Transcript) -> str:
        """Returns the name of the count that it adds to, if any."""
        name, key = kept.file_name(runtime, transcript.kept_id), kept.digest_of(runtime, transcript.kept_id)
        if not self._has_changed(runtime, transcript):
            return "unchanged" if name in self._paths else ""
        if self._is_forgotten(runtime, transcript):
            return "forgotten"
        conversation = self._ahead.pop((runtime, transcript.kept_id), None) or self._read(runtime, transcript)
        if transcript.damaged_rows:
            self.problems.append(f"{transcript.path}: passed over {transcript.damaged_rows} damaged line(s)")
        if self.is_dry_run:
            return self._merge(conversation, transcript, name)
        with kept.lock(self.repo):
            if self._is_forgotten(runtime, transcript):  # while we were reading
                return "forgotten"
            outcome = self._merge(conversation, transcript, name)
            if outcome in ("new", "updated"):
                self._save(conversation, transcript, name)
            self._seen[key] = self._version(transcript, name)
        return outcome

    def _read_ahead(self, changed: list[tuple[str, Transcript]]) -> None:
        """The scanner's rules take seconds to compile on a new machine, which another core does meanwhile."""
        drafts = []
        with ThreadPoolExecutor(1) as thread:
            loading = thread.submit(load_scanner)
            for runtime, transcript in changed:
                if loading.done():
                    break
                scan = PostponedScan()
                with suppress(_Unreadable):
                    drafts.append(((runtime, transcript.kept_id), self._read(runtime, transcript, scan.scrub), scan))
        self._ahead = {key: conversation for key, conversation, scan in drafts if scan.finds_nothing()}

    def _has_changed(self, runtime: str, transcript: Transcript) -> bool:
        version = self._version(transcript, kept.file_name(runtime, transcript.kept_id))
        return bool(self._seen.get(kept.digest_of(runtime, transcript.kept_id)) != version)

    def _version(self, transcript: Transcript, name: str) -> object:
        return transcript.size, transcript.changed, state.stamp(self._paths.get(name, ""))

    def _is_forgotten(self, runtime: str, transcript: Transcript) -> bool:
        return any(kept.is_forgotten(self.repo, runtime, id) for id in (transcript.id, transcript.parent) if id)

    def _read(self, runtime: str, transcript: Transcript, scrub: Scrub = scrub_for_storage) -> Conversation:
        transcript.damaged_rows = 0
        try:
            steps = [*reader_for(runtime).read(transcript)]
        except (OSError, sqlite3.Error, ValueError, TypeError) as error:
            raise _Unreadable(getattr(error, "strerror", None) or error) from None
        if not (steps or transcript.parent):
            raise _Unreadable("no turn could be read from it")
        turns = turns_of(transcript, steps, self._checkouts_of(transcript), scrub)
        return Conversation(
            runtime,
            transcript.kept_id,
            turns,
            started=turns[0].time if turns else 0,
            branch=transcript.branch,
            parent=transcript.parent,
            alias="" if transcript.parent else kept.alias_of(runtime, transcript.id),
        )

    def _checkouts_of(self, transcript: Transcript) -> Checkouts:
        """One that was resumed here after a move, or on another machine, began in a checkout that only it tells of."""
        if self._checkouts.root_of(transcript.cwd) or not (root := self._checkouts.root_of(transcript.resumed_in)):
            return self._checkouts
        former = transcript.cwd.removesuffix(transcript.resumed_in.removeprefix(root))
        return Checkouts(self.repo, [*self.former_folders, former])

    def _merge(self, conversation: Conversation, transcript: Transcript, name: str) -> str:
        """Take out what other conversations hold, and put in what only the kept one does."""
        self._drop_copied_past(conversation, name)
        path, is_whole = kept.path_of(self.repo, conversation.runtime, conversation.id), True
        try:
            try:
                before = kept.load(path, strict=True)
            except kept.DamagedError:
                before, is_whole = kept.load(path), False
        except FileNotFoundError:
            return "new" if conversation.turns else ""
        except kept.DamagedError:
            return "updated" if conversation.turns else ""
        except MemHooksError as error:
            raise _Unreadable(error) from None
        if before.turns and not (before.from_hooks and conversation.turns):
            conversation.turns = _joined(before.turns, conversation.turns, bool(transcript.damaged_rows))
            conversation.started = conversation.turns[0].time
        return "unchanged" if is_whole and conversation.turns == before.turns else "updated"

    def _drop_copied_past(self, conversation: Conversation, name: str) -> None:
        """A fork opens with the turns of the conversation that it came from."""
        while conversation.turns and (copied := max(self._shared_openings(conversation, name), default=0)):
            del conversation.turns[:copied]
            conversation.started = conversation.turns[0].time if conversation.turns else 0

    def _shared_openings(self, conversation: Conversation, name: str) -> Iterable[int]:
        """How many turns it starts with that are another's, be that one kept or forgotten."""
        others = []
        for other in self._starts().get(conversation.started, set()) - {name}:
            with suppress(OSError, MemHooksError):
                others.append([*map(kept.fingerprint, kept.load(self._paths[other]).turns)])
        for folder in self._folders:
            with suppress(OSError):
                others.append(Path(folder, kept.FORGOTTEN, kept.fingerprint(conversation.turns[0])).read_text().split())
        first = kept.fingerprint(conversation.turns[0])
        return (_copied(conversation.turns, set(other)) for other in others if first in other[:1])

    def _starts(self) -> dict[int, set[str]]:
        if self._by_start is None:
            self._by_start = {}
            for name, path in self._paths.items():
                with suppress(OSError, MemHooksError):
                    self._by_start.setdefault(kept.load(path, with_turns=False).started, set()).add(name)
        return self._by_start

    def _save(self, conversation: Conversation, transcript: Transcript, name: str) -> None:
        """It takes the place of what hooks made of the same conversation under another name."""
        replaced = {name, kept.file_name(conversation.runtime, transcript.id), f"{conversation.alias}.md"}
        earlier = {self._paths[one] for one in replaced if one in self._paths}
        self._paths[name] = kept.save(self.repo, conversation)
        self._starts().setdefault(conversation.started, set()).add(name)
        for path in earlier - {self._paths[name]}:
            remove(path)


class _Unreadable(Exception):
    pass


def _seen_path(repo: Repo) -> str:
    """Which transcripts have been read, and how they were then."""
    return repo.state("transcripts")


def _copied(turns: list[Turn], fingerprints: set[str]) -> int:
    """An earlier release may have read a turn differently, so the copy goes on to the last words that both have."""
    count = matches = 0
    for at, turn in enumerate(turns):
        if (turn.text or at == count) and kept.fingerprint(turn) in fingerprints:
            count, matches = at + 1, matches + 1
    return count if matches > 1 else 0


def _joined(before: list[Turn], now: list[Turn], is_damaged: bool) -> list[Turn]:
    """A transcript can lose its start, its end or some lines. Only one that went on has really taken turns back."""
    if is_damaged or not now or now[-1].time < before[-1].time or (len(now) < len(before) and _ends_in(now, before)):
        last = before[-1]
        if last.text and (again := [turn for turn in now if (turn.time, turn.text) == (last.time, last.text)]):
            return [*before[:-1], *now[now.index(again[-1]) :]]
        return [*before, *(turn for turn in now if turn.time >= last.time and turn not in before)]
    return [*(turn for turn in before if turn.time < now[0].time), *now]


def _ends_in(now: list[Turn], before: list[Turn]) -> bool:
    return any((turn.time, turn.text) == (now[-1].time, now[-1].text) for turn in before)
