"""Chosen turns as text: verbatim, each behind who spoke, with every cut marked."""

import re
from collections.abc import Collection, Iterable, Mapping
from math import inf

from memhooks.core import prompts, words
from memhooks.core.quoting import CUT, cut, inline, size
from memhooks.local.conversations import kept, stances
from memhooks.local.conversations.exchanges import terms_in
from memhooks.local.conversations.kept import Conversation, Edit, Turn

GAP = CUT.strip()
_SPEAKERS = {kept.USER: "User", kept.AGENT: "Agent", kept.PARENT: "Parent agent"}
_TELLING = re.compile(
    r"\b(?:never|always|must|only|because|since|otherwise|instead|rather|would|could|option|recommend|propos|suggest|not?\b)"
)
_IN_ANOTHERS_NAME = re.compile(rf"(?i)\n(?=\W{{0,8}}(?:{'|'.join(_SPEAKERS.values())})\W{{0,3}}:)")
_MOST_READ = 4000
_EDIT_BYTES = 160
_FILES_NAMED = 4


def abridged(
    text: str, limit: int, topic: Collection[str] = (), *, keeps_end: bool = False, keeps: Iterable[str] = ()
) -> str:
    """The sentences that fit: those with part of a quote in `keeps`, then those with a rule, a reason or the topic."""
    text = text.strip()
    if size(text) <= limit:
        return text
    found = stances.sentences(text)
    spans = [(start, start + len(quote)) for quote in keeps if (start := text.find(quote)) >= 0]
    if len(text) > _MOST_READ and not spans:  # the middle of a long text seldom holds its point
        found = [one for one in found if one.start() < _MOST_READ / 2 or one.end() > len(text) - _MOST_READ / 2]

    def worth(at: int) -> float:
        if any(start < found[at].end() and found[at].start() < end for start, end in spans):
            return inf
        sentence = found[at][0].lower()
        signs = min(len(_TELLING.findall(sentence)), 2)
        shared = len(terms_in(sentence).intersection(topic))
        place = 1.5 * (at == 0) + 2 * (keeps_end and at == len(found) - 1)
        return signs + min(shared, 4) / 2 + place - 2 * (len(sentence.split()) < 3 and sentence.isascii())

    chosen, room = [], limit - size(CUT)
    for at in sorted(range(len(found)), key=worth, reverse=True):
        if (needed := size(found[at][0]) + size(CUT) + 1) <= room:
            chosen.append(at)
            room -= needed
        elif not chosen:
            return (f"{GAP} " if at else "") + cut(text[found[at].start() :], room)
    quoted, end = "", 0
    for at in sorted(chosen):
        between = text[end : found[at].start()]
        quoted += (f"{CUT} " if between.strip() else between[:1]) + found[at][0]
        end = found[at].end()
    return (quoted + (CUT if text[end:].strip() else "")).strip()


def dialogue(conversation: Conversation, texts: Mapping[int, str], notes: Mapping[int, str]) -> str:
    """The turns at these places, each with its text and then our note on what it did."""
    lines, last = [], 0
    for number in sorted({*texts, *notes}):
        if last and any(turn.text for turn in conversation.turns[last : number - 1]):
            lines.append(GAP)
        if texts.get(number):
            turn = conversation.turns[number - 1]
            lines.append(f"{_SPEAKERS.get(turn.speaker, turn.speaker)}: {texts[number]}")
        if notes.get(number):
            lines.append(notes[number])
        last = number
    # A reply, a paste or a command's output may have a line that starts like a turn, and must not pass for one.
    lines = [_IN_ANOTHERS_NAME.sub(" ⏎ ", line) for line in lines]
    return "\n".join(line for line in "\n".join(lines).split("\n") if line.strip())


def whole(conversation: Conversation, numbers: Collection[int] = ()) -> str:
    """The turns at these places, or else all; uncut."""
    turns = {number: conversation.turns[number - 1] for number in numbers or range(1, len(conversation.turns) + 1)}
    texts = {number: turn.text for number, turn in turns.items()}
    return dialogue(conversation, texts, {number: deeds(turn) for number, turn in turns.items()})


def recap(conversation: Conversation) -> str:
    """The first real prompt, the files edited last, and the agent's last words."""
    asked, replied = (
        [turn.text for turn in conversation.turns if turn.speaker == who and turn.text]
        for who in (kept.USER, kept.AGENT)
    )
    edits = [edit for turn in conversation.turns for edit in turn.edits if edit.fate == kept.APPLIED]
    parts = {
        "Task": inline(next(filter(prompts.has_subject, asked), ""), 90),
        "Files": inline(", ".join(words.unique(edit.path for edit in reversed(edits))), 60),
        "Outcome": inline("".join(replied[-1:]), 95),
    }
    return "\n".join(f"{label}: {text}" for label, text in parts.items() if text) if parts["Task"] or edits else ""


def deeds(turn: Turn) -> str:
    """What a turn's tools did. Brackets set it apart from what was said."""
    notes = [edited(edit for edit in turn.edits if edit.fate == kept.APPLIED)]
    notes += [rejected(edit) for edit in turn.edits if edit.fate != kept.APPLIED]
    notes += [ran(run) for run in turn.runs]
    return "\n".join(filter(None, notes))


def edited(edits: Iterable[Edit]) -> str:
    paths = words.unique(edit.path for edit in edits)
    more = f" and {len(paths) - _FILES_NAMED} more" if len(paths) > _FILES_NAMED else ""
    return f"[edited {', '.join(paths[:_FILES_NAMED])}{more}]" if paths else ""


def rejected(edit: Edit) -> str:
    return f"[{edit.fate or 'later undone'}: an edit of {edit.path}{_lines(edit)}]"


def written(edit: Edit) -> str:
    return f"[edited {edit.path}{_lines(edit)}]"


def ran(run: kept.Run) -> str:
    command = cut(" ".join(run.command.split()), _EDIT_BYTES)
    return f"[`{command}` failed: {cut(run.failure, 3 * _EDIT_BYTES)}]" if run.failure else f"[`{command}` passed]"


def _lines(edit: Edit) -> str:
    return f": {cut(' ⏎ '.join(edit.added), _EDIT_BYTES)}" if edit.added else ""
