"""The turns that a summary cites, by ids such as `CONVERSATION#t3,7` and `CONVERSATION#t1-12`."""

import re
from collections.abc import Sequence

from memhooks.core.quoting import size
from memhooks.local.conversations import kept, quotes
from memhooks.local.conversations.exchanges import terms_in
from memhooks.local.conversations.kept import Conversation
from memhooks.local.conversations.summaries.kept import Fact

_LISTED = re.compile(r"t\d{1,9}(-\d{1,9})?(,\d{1,9}(-\d{1,9})?)*")
_CITED_BYTES, _TURN_BYTES = 3000, 900


def numbers_in(name: str, count: int) -> list[int]:
    """What a name such as `t3,7-9` lists of a conversation's `count` turns."""
    spans = (span.split("-") for span in name[1:].split(",")) if _LISTED.fullmatch(name) else ()
    return sorted({at for span in spans for at in range(max(int(span[0]), 1), min(int(span[-1]), count) + 1)})


def cited(conversation: Conversation, facts: Sequence[Fact]) -> tuple[str, str]:
    """The name and the text of the facts' turns, cut to the size of an excerpt.

    The user's answer to the last is among them, or an approach could be shown without its rejection.
    """
    numbers = sorted({fact.turn for fact in facts})
    if conversation.turns[numbers[-1] - 1].speaker == kept.AGENT:
        later = enumerate(conversation.turns[numbers[-1] :], numbers[-1] + 1)
        numbers += [number for number, turn in later if turn.speaker != kept.AGENT][:1]
    room, texts, notes = min(_CITED_BYTES // len(numbers), _TURN_BYTES), {}, {}
    for number in numbers:
        turn, evidence = conversation.turns[number - 1], [fact.quote for fact in facts if fact.turn == number]
        notes[number] = _around(quotes.deeds(turn), evidence, room // 3)
        texts[number] = _around(turn.text, evidence, room - size(notes[number]))
    return f"t{','.join(map(str, numbers))}", quotes.dialogue(conversation, texts, notes)


def _around(text: str, evidence: Sequence[str], room: int) -> str:
    """Its weightiest sentences if the evidence is among them, and else the evidence alone."""
    own = sorted({quote for quote in evidence if quote in text}, key=text.index)
    brief = quotes.abridged(text, room, terms_in(" ".join(own)), keeps=own)
    return brief if all(quote in brief for quote in own) else f" {quotes.GAP} ".join(["", *own, ""]).strip()
