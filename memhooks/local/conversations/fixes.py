"""The commands that failed in a conversation, each with what was done about it."""

from collections.abc import Iterator

from memhooks.core import words
from memhooks.core.quoting import cut
from memhooks.local.conversations import kept, marks, quotes
from memhooks.local.conversations.excerpts import MAX_BYTES, Excerpt
from memhooks.local.conversations.kept import Conversation, Run

# A pass that comes later than this many turns has other causes too.
_FURTHEST_PASS = 12
_TURNS_WITHOUT_PASS = 3
_TURNS_QUOTED = 5
_TURN_BYTES = 350


def fixes_of(conversation: Conversation) -> Iterator[tuple[Excerpt, Run, bool]]:
    """For the last time that each failure was seen: what followed, the run, and whether the command then passed."""
    runs = [(number, run) for number, turn in enumerate(conversation.turns, 1) for run in turn.runs]
    last_seen = {frozenset(marks.of_output(run.failure)): at for at, (_, run) in enumerate(runs) if run.failure}
    for at in {runs[at][0]: at for lines, at in last_seen.items() if lines}.values():
        start, run = runs[at]
        passes = (number for number, later in runs[at:] if later.command == run.command and not later.failure)
        passed = next((number for number in passes if number - start <= _FURTHEST_PASS), 0)
        if excerpt := _what_followed(conversation, start, run, passed):
            yield excerpt, run, bool(passed)


def _what_followed(conversation: Conversation, start: int, run: Run, passed: int) -> Excerpt | None:
    # The turn after the pass often sums up the cause.
    last = min(passed + 1 if passed else start + _TURNS_WITHOUT_PASS, len(conversation.turns))
    turns = {number: conversation.turns[number - 1] for number in range(start + 1, last + 1)}
    if passed and last > passed and turns[last].speaker != kept.AGENT:
        del turns[last]
    if passed == start:  # all in one turn, with nothing said between
        turns = {start: kept.Turn(kept.AGENT, 0, edits=conversation.turns[start - 1].edits), **turns}
    telling = [number for number, turn in turns.items() if turn.text or turn.edits]
    if not telling:
        return None
    quoted = telling if len(telling) <= _TURNS_QUOTED else telling[:2] + telling[2 - _TURNS_QUOTED :]
    topic = set(words.terms(run.failure))
    texts = {number: quotes.abridged(turns[number].text, _TURN_BYTES, topic) for number in quoted}
    edits = {number: turns[number].edits[:2] for number in quoted if not passed or number <= passed}
    notes = {
        number: [quotes.written(edit) for edit in own if edit.fate == kept.APPLIED] for number, own in edits.items()
    }
    notes.setdefault(start, []).insert(0, quotes.ran(run))
    if passed:
        notes.setdefault(passed, []).append(quotes.ran(Run(run.command)))
    text = quotes.dialogue(conversation, texts, {number: "\n".join(lines) for number, lines in notes.items()})
    paths = {edit.path: 0.0 for own in edits.values() for edit in own}
    return Excerpt(start, conversation.turns[start - 1].time, cut(text, MAX_BYTES), run.command, [], paths=paths)
