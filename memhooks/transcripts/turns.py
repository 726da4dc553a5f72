"""From what a reader gives to the turns that are kept: who really spoke, and nothing that must not be stored."""

import os
import re
from collections.abc import Callable, Iterable

from memhooks.core.authorship import typed_by_person
from memhooks.core.quoting import CUT
from memhooks.local.conversations.kept import AGENT, APPLIED, INTERRUPTED, PARENT, REFUSED, USER, Edit, Run, Turn
from memhooks.recall.render import HEADER
from memhooks.transcripts import tools
from memhooks.transcripts.checkouts import Checkouts
from memhooks.transcripts.reader import HOST, Call, Interruption, Speech, Step, Transcript

Scrub = Callable[[str], str]

_LONGEST_TEXT, _LONGEST_COMMAND, _LONGEST_LINE = 32_000, 500, 300
_MOST_LINES, _FAILURE_LINES = 3000, 6
_FATES = {"done": APPLIED, "unknown": APPLIED, "refused": REFUSED, "interrupted": INTERRUPTED}
_PACK = re.compile(rf"(?s){re.escape(HEADER)}(?:.*\n>[^\n]*|.*)")  # to the last line that it quotes
# What we print of a conversation or a personal memory would outlive `forget` as part of another conversation.
_PERSONAL_QUOTE = re.compile(
    r"(?m)^[ \t]*(?:Warning: \S+ has what the user rejected|\d+\. (?:\S+ \S+, )?personal/).*(?:\n[ \t]*>.*)+"
)
_OUR_LISTING = re.compile(
    r"\bmemhooks +(?:(?:doctor|pack|recall|search|share|show|suggest|timeline|why)\b|check .*json)"
)
_REASONING = re.compile(r"(?s)\A\s*<(think|thinking)>.*?</\1>")  # some models open their prose with it
_BARE_COMMAND = re.compile(r"/[\w:-]+")
_TELLING = re.compile(r"(?i)error|fail|fatal|panic|exception|cannot|denied|not found|no such|undefined|:\d+:")
_SECRET_FILE = re.compile(
    r"(?i)(?:^|/)(?:\.env(?:rc|[._-][^/]*)?|\.dev\.vars|\.(?:netrc|npmrc|pypirc|pgpass|htpasswd)|id_(?:rsa|ecdsa|ed25519)"
    r"|\.?(?:secrets?|credentials)(?:\.(?:json|ya?ml|toml|ini))?|[^/]*\.(?:env|pem|key|tfvars))$"
)


def turns_of(transcript: Transcript, steps: Iterable[Step], checkouts: Checkouts, scrub: Scrub) -> list[Turn]:
    draft = _Draft(transcript, checkouts, scrub)
    for step in steps:
        if isinstance(step, Speech):
            draft.hear(step)
        elif isinstance(step, Interruption):
            draft.interrupt()
        else:
            draft.follow(step)
    return draft.turns


def storable(text: str, scrub: Scrub, longest: int = _LONGEST_TEXT) -> str:
    """It is cut last, since half a key would not be known for one."""
    text = scrub(_PERSONAL_QUOTE.sub(CUT, _PACK.sub("", text))).strip()
    return text if len(text) <= longest else text[:longest] + CUT


class _Draft:
    def __init__(self, transcript: Transcript, checkouts: Checkouts, scrub: Scrub) -> None:
        self.turns: list[Turn] = []
        self._transcript = transcript
        self._checkouts = checkouts
        self._scrub = scrub
        self._is_interrupted = False
        self._unsettled: list[Edit] = []  # since the last words, with no result
        self._failing: set[str] = set()

    def hear(self, speech: Speech) -> None:
        speaker = PARENT if speech.speaker == USER and self._transcript.parent else speech.speaker
        text = _REASONING.sub("", speech.text) if speaker == AGENT else typed_by_person(speech.text)
        if speaker == HOST or not text or _BARE_COMMAND.fullmatch(text) or not (text := storable(text, self._scrub)):
            return
        last = self.turns[-1] if self.turns else None
        if last and (last.speaker, last.text) == (speaker, text) and not (last.read or last.edits or last.runs):
            return  # recorded in two ways
        interrupts = speaker == USER and bool(last) and (speech.interrupts or self._is_interrupted)
        self.turns.append(Turn(speaker, self._time(speech.time), text, interrupts=interrupts))
        self._is_interrupted, self._unsettled = False, []

    def interrupt(self) -> None:
        self._is_interrupted = True
        for edit in self._unsettled:
            edit.fate = INTERRUPTED

    def follow(self, call: Call) -> None:
        folder = tools.folder_of(call, self._transcript.cwd)
        self._is_interrupted |= call.outcome in ("refused", "interrupted")
        if call.outcome != "failed":
            for path in filter(None, (self._name(typed, folder) for typed in tools.reads(call, folder))):
                if path not in (read := self._acting(call).read):
                    read.append(path)
            for change in tools.changes(call):
                if path := self._name(change.path, folder):
                    edit = self._edit(path, change, _FATES[call.outcome])
                    self._acting(call, is_edit=True).edits.append(edit)
                    self._unsettled += [edit] * (call.outcome == "unknown")
        command = tools.command_of(call)
        if not command or _OUR_LISTING.search(command):
            return
        if call.outcome == "failed" and (failure := _failure(call.output, self._scrub)):
            self._failing.add(command)
            self._acting(call).runs.append(Run(storable(command, self._scrub, _LONGEST_COMMAND), failure))
        elif call.outcome == "done" and command in self._failing:
            self._failing.remove(command)
            self._acting(call).runs.append(Run(storable(command, self._scrub, _LONGEST_COMMAND)))

    def _acting(self, call: Call, *, is_edit: bool = False) -> Turn:
        """The agent's turn that the call belongs to. An edit after a run opens a new one, to keep them in order."""
        if not self.turns or self.turns[-1].speaker != AGENT or (is_edit and self.turns[-1].runs):
            self.turns.append(Turn(AGENT, self._time(call.time)))
        return self.turns[-1]

    def _name(self, typed: str, folder: str) -> str:
        return typed and self._checkouts.relative(os.path.normpath(os.path.join(folder, os.path.expanduser(typed))))

    def _time(self, time: int) -> int:
        return time or (self.turns[-1].time if self.turns else int(self._transcript.changed))

    def _edit(self, path: str, change: tools.Change, fate: str) -> Edit:
        if _SECRET_FILE.search(path):
            return Edit(path, fate=fate)
        old, new = (_lines(self._scrub(text)) for text in (change.old, change.new))
        if self._checkouts.holds_private(path, old + new):  # an edit inside a span holds neither tag
            return Edit(path, fate=fate)
        unchanged = set(old).intersection(new)
        added, removed = ([line for line in lines if line not in unchanged][:_MOST_LINES] for lines in (new, old))
        return Edit(path, added, removed, fate)


def _failure(output: str, scrub: Scrub) -> str:
    """The first lines that sound like the cause, and the last ones, where most programs sum up."""
    lines = [line for line in _lines(storable(output, scrub, len(output))) if not line.startswith("Exit code ")]
    telling = [number for number, line in enumerate(lines) if _TELLING.search(line)] or range(len(lines))
    half = _FAILURE_LINES // 2
    return "\n".join(lines[number] for number in sorted({*telling[:half], *telling[-half:]}))


def _lines(text: str) -> list[str]:
    return [line[:_LONGEST_LINE] for line in map(str.strip, text.split("\n")) if line]
