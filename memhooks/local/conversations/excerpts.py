"""Dividing a conversation into excerpts, so that the pieces of one decision stay together however far apart they lie.

Every exchange belongs to one excerpt. One that decides nothing is an excerpt of its own, which only a search finds.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from math import log, prod, sqrt

from memhooks.core import prompts, words
from memhooks.core.quoting import share_out, size
from memhooks.local.conversations import kept, quotes, themes
from memhooks.local.conversations.exchanges import Exchange, exchanges_of, terms_in
from memhooks.local.conversations.kept import Conversation, Edit
from memhooks.local.conversations.stances import CHOICE, Stance, may_amend, plain, reacts, stance_of
from memhooks.local.conversations.summaries.kept import Observation

# With its citation and quoting an excerpt stays within 1,000 tokens, and two fit one reply.
MAX_BYTES = 3500
_USER_BYTES, _PROPOSAL_BYTES, _REJECTED_BYTES, _REPLY_BYTES, _LEAST_REPLY_BYTES = 1200, 800, 300, 450, 90
_ROUTINE_BYTES = 500
_GIST_BYTES = 260
_LABEL_BYTES = 16
# How strong a stance must be to start an excerpt, to bring in what led up to it, and to join.
_SEED, _FIRM, _PIECE = 0.4, 0.25, 0.12
_NOTED = 0.55  # the strength of a message that a model took for part of a decision
_RELATED, _SAME_NOTE = 0.12, 2.0
_REPLY, _OCCASION, _AMENDING_REPLY = 0.7, 0.5, 0.3  # what the agent's words weigh in a theme, beside the user's
_FILES_IN_FOCUS = 3
_MOST_CITED = 3  # of the agent's turns, beside one message
_OPENING_EXCHANGES = 8
_CORRECTION_REACH = 2
_BRIEF_STEMS = 30
_FILE_NAME = re.compile(r"(?<![\w/.-])[\w./-]*\w(?:\.[A-Za-z]\w{0,5}(?![\w(])|/(?!\w))")
_CODE_NAME = re.compile(r"`(\w{4,})(?:\(\))?`|\b(\w{4,})\(|(?<=[a-z])\.([A-Z][a-z]{3,})\b")


@dataclass
class Excerpt:
    number: int  # the place of its first turn
    time: int
    text: str
    gist: str  # the user's words that weigh most
    exchanges: list[Exchange]
    decides: float = 0.0
    revises: bool = False
    passages: list[tuple[str, str]] = field(default_factory=list)  # what the user said or agreed to, and the reply
    theme: dict[str, float] = field(default_factory=dict)
    amendments: list[dict[str, float]] = field(default_factory=list)  # the stems of each remark that may be one
    paths: dict[str, float] = field(default_factory=dict)  # the files in play, and how surely it is about each
    corrected: dict[str, float] = field(default_factory=dict)  # the files of its corrections, and how firm each is
    names: dict[str, float] = field(default_factory=dict)  # likewise the files, folders and identifiers that it names
    noted: list[Observation] = field(default_factory=list)  # the decisions that a model found in it
    rejected: list[tuple[Edit, str]] = field(default_factory=list)  # each with the words that rejected it


class _Piece:
    """An exchange, with what it takes from the one before it."""

    def __init__(
        self, place: int, exchanges: Sequence[Exchange], noted: Sequence[Observation], *, is_isolated: bool
    ) -> None:
        exchange, before = exchanges[place], exchanges[place - 1] if place else None
        self.place, self.exchange, self.before = place, exchange, before
        self.stance: Stance = stance_of(exchange, before, is_isolated=is_isolated)
        # What a model quotes of the agent goes with the user's answer to it, if there is one.
        heard = {*(before.spoken if before else ()), *(exchange.spoken if exchange is exchanges[-1] else ())}
        turns = {exchange.number, *heard} if exchange.is_users else set()
        self.noted = {at: one for at, one in enumerate(noted) if any(fact.turn in turns for fact in one.facts)}
        self.evidence = [fact for one in self.noted.values() for fact in one.facts if fact.turn in turns]
        self.cited = sorted({fact.turn for fact in self.evidence} & heard)[-_MOST_CITED:]
        if self.noted:
            replies = self.stance.replies or bool(before and before.spoken and max(before.spoken) in self.cited)
            self.stance = self.stance._replace(strength=max(self.stance.strength, _NOTED), replies=replies)
        self.reacts = bool(before and reacts(exchange, before))
        self.lead = before.last_words if before and (self.stance.replies or self.reacts) else ""
        self.rejected = (before.refused or exchange.undoes(before)) if before and self.stance.corrects else []
        last_edited = words.unique(edit.path for edit in before.edits)[-_FILES_IN_FOCUS:] if before else []
        self.objected_to = self.rejected or [Edit(path) for path in last_edited if self.stance.corrects]
        self.terms = exchange.stems | (before.stems if before and self.stance.replies else set())
        ending = exchange.last_words[-_PROPOSAL_BYTES:]
        self.opens = bool(
            CHOICE.search(plain(ending)) or _named(f"{exchange.said[:_GIST_BYTES]} {ending[-_GIST_BYTES:]}")
        )
        self.edited = {edit.path for edit in (*exchange.edits, *self.rejected)}
        is_agreed = self.stance.replies and not self.stance.corrects
        self.lead_bytes = min(size(self.lead), _PROPOSAL_BYTES if is_agreed else _REJECTED_BYTES)
        notes = sum(size(quotes.rejected(edit)) for edit in self.rejected[:2])
        self.said_bytes = (
            _USER_BYTES if self.stance.strength >= _SEED else _ROUTINE_BYTES if self.stance.strength else _GIST_BYTES
        )
        self.least_bytes = min(size(exchange.said), self.said_bytes) + self.lead_bytes + notes + 2 * _LABEL_BYTES
        self.least_bytes += len(self.cited) * (_GIST_BYTES + _LABEL_BYTES)


def excerpts_of(conversation: Conversation, noted: Sequence[Observation] = ()) -> Iterator[Excerpt]:
    """`noted` are the decisions in a model's summary of it. The messages that they cite count as firm."""
    exchanges = exchanges_of(conversation)
    counts = Counter(stem for exchange in exchanges for stem in exchange.stems)
    rarity = {stem: log(1 + len(exchanges) / count) for stem, count in counts.items()}
    free = {}
    for place, exchange in enumerate(exchanges):
        is_isolated = sum(counts[stem] > 1 for stem in exchange.stems) < max(len(exchange.stems) / 5, 1)
        free[place] = _Piece(place, exchanges, noted, is_isolated=is_isolated)
    for seed in sorted(free.values(), key=lambda piece: (not piece.noted, -piece.stance.strength)):
        if seed.place in free and seed.stance.strength >= _SEED:
            group = _gathered(seed, [*free.values()], rarity)
            for piece in group:
                del free[piece.place]
            yield _deciding(conversation, group, exchanges)
    for piece in free.values():
        yield _routine(conversation, piece)


def _gathered(seed: _Piece, free: list[_Piece], rarity: dict[str, float]) -> list[_Piece]:
    """The seed and what may be part of its decision, the likeliest first while there is room. In doubt, it stays."""
    group, room = [seed], MAX_BYTES - min(size(seed.exchange.last_words), _REPLY_BYTES) - seed.least_bytes
    closeness = {piece: _closeness(piece, seed, rarity) for piece in free if piece is not seed}

    def belongs(piece: _Piece) -> bool:
        if piece.stance.strength < _PIECE:
            said = piece.exchange.said
            is_detail = len(said) < _GIST_BYTES and (said.lower().startswith("why") or piece.edited & seed.edited)
            least = _PIECE if piece.opens and len(piece.exchange.stems) < _BRIEF_STEMS else _FIRM
            leads_up = any(_leads_up(piece, later) for later in group if later.stance.strength >= least)
            follows = len(said) < _GIST_BYTES and any(_follows(piece, earlier) for earlier in group)
            return leads_up or follows or bool(is_detail and closeness[piece] >= 1.5 * _RELATED)
        is_elsewhere = piece.edited and seed.edited and piece.edited.isdisjoint(seed.edited)
        return closeness[piece] >= _RELATED or not (is_elsewhere and piece.stance.corrects)

    while fitting := [piece for piece in closeness if piece.least_bytes <= room and belongs(piece)]:
        nearest = max(fitting, key=lambda piece: closeness[piece] + piece.stance.strength / 2)
        group.append(nearest)
        room -= nearest.least_bytes + min(size(nearest.exchange.last_words), _LEAST_REPLY_BYTES) // 2
        if closeness.pop(nearest) >= _RELATED and nearest.stance.strength >= _FIRM:
            closeness = {piece: max(was, 0.8 * _closeness(piece, nearest, rarity)) for piece, was in closeness.items()}
    return sorted(group, key=lambda piece: piece.place)


def _leads_up(piece: _Piece, later: _Piece) -> bool:
    """Whether it opens the subject or holds the approach that a later remark is about, however short it is on signs."""
    if later.place <= piece.place:
        return False
    shared = len(piece.exchange.stems & later.exchange.stems)
    if later.place == piece.place + 1:
        return bool(shared or later.lead or piece.exchange.read or piece.opens)
    return piece.opens and shared >= max(len(piece.exchange.stems) - _BRIEF_STEMS, 1)


def _follows(piece: _Piece, earlier: _Piece) -> bool:
    """Whether it is the next thing said on the matter. An answer in mid-decision may sound like an order."""
    is_asked = earlier.stance.strength >= _SEED and earlier.exchange.last_words.endswith(("?", "？"))
    return piece.place == earlier.place + 1 and bool(piece.reacts or piece.stance.strength or is_asked)


def _closeness(one: _Piece, other: _Piece, rarity: dict[str, float]) -> float:
    if one.noted.keys() & other.noted.keys():
        return _SAME_NOTE
    own, others, shared = (
        sum(map(rarity.__getitem__, terms)) for terms in (one.terms, other.terms, one.terms & other.terms)
    )
    in_words = shared / sqrt(own * others) if shared else 0
    return in_words + 0.08 * bool(one.edited & other.edited) + 0.05 * (abs(one.place - other.place) == 1)


def _deciding(conversation: Conversation, group: list[_Piece], exchanges: list[Exchange]) -> Excerpt:
    ranked = sorted(group, key=lambda piece: -piece.stance.strength)
    said = {piece: piece.exchange.said[:_USER_BYTES] for piece in ranked}
    endings = {
        piece.place + 1: piece.exchange.last_words[-_REJECTED_BYTES:] for piece in group if not piece.stance.strength
    }
    agreed = {piece: piece.lead[-piece.lead_bytes :] or endings.get(piece.place, "") for piece in ranked}
    firm = [piece for piece in ranked if piece.stance.strength >= _SEED]
    subject = "\n".join(f"{said[piece]}\n{agreed[piece]}" for piece in firm)
    text = _text_of(conversation, group, terms_in(subject))
    first = group[0].exchange
    asked = "\n".join(exchange.said[:_GIST_BYTES] for exchange in exchanges[:_OPENING_EXCHANGES])
    # What the agent had just said may name the subject, though it is not quoted.
    places = {piece.place for piece in group}
    occasions = [
        piece.before.last_words[-_GIST_BYTES:] for piece in firm if piece.before and piece.place - 1 not in places
    ]
    turns = [turn for piece in group for turn in _weighed_turns(piece)]
    return Excerpt(
        first.number,
        ranked[0].exchange.time,
        text,
        quotes.abridged(ranked[0].exchange.said, _GIST_BYTES),
        [piece.exchange for piece in group],
        # Further pieces add less and less, or every long conversation would decide.
        decides=1 - prod(1 - piece.stance.strength * 0.6**rank for rank, piece in enumerate(ranked)),
        revises=any(piece.stance.revises for piece in ranked[:2]),
        passages=[
            (f"{said[piece]}\n{agreed[piece]}", piece.exchange.first_words[:_REPLY_BYTES])
            if piece in firm
            else ("", f"{said[piece]}\n{piece.exchange.last_words[:_REPLY_BYTES]}")
            for piece in ranked
        ],
        theme=themes.of_excerpt([*turns, *((_OCCASION, text) for text in occasions)]),
        amendments=[
            themes.of_texts([(1, piece.exchange.said), (_AMENDING_REPLY, piece.exchange.first_words[:_GIST_BYTES])])
            for piece in ranked
            if piece.stance.strength >= _FIRM and may_amend(piece.exchange)
        ],
        corrected={path: piece.stance.strength for piece in reversed(ranked) for path in _corrected(piece, exchanges)},
        paths=_in_play(group, exchanges),
        noted=[*{at: one for piece in ranked for at, one in piece.noted.items()}.values()],
        names=_named(asked, 0.55) | _named("\n".join(occasions), 0.65) | _named(text, 0.8) | _named(subject, 1),
        rejected=[(edit, piece.exchange.said) for piece in group for edit in piece.objected_to],
    )


def _weighed_turns(piece: _Piece) -> list[tuple[float, str]]:
    """A weak remark may be an aside that stayed in doubt. One with no stance at all is here for its subject."""
    strength, exchange = piece.stance.strength, piece.exchange
    weight = 1 if strength >= _FIRM else 0.3 if strength else 0.6
    replies = f"{piece.lead[-_REJECTED_BYTES:]} {exchange.first_words[:_REPLY_BYTES]}"
    return [(weight, exchange.said[:_USER_BYTES]), (weight * _REPLY, replies)]


def _text_of(conversation: Conversation, group: list[_Piece], topic: set[str]) -> str:
    """The user's words and what they answer come first. The agent's replies share the room that is left."""
    texts: dict[int, str] = {}
    notes: dict[int, str] = {}
    for piece in group:
        keeping = partial(quotes.abridged, topic=topic, keeps=[fact.quote for fact in piece.evidence])
        texts[piece.exchange.number] = keeping(piece.exchange.said, piece.said_bytes)
        texts |= {number: keeping(conversation.turns[number - 1].text, _GIST_BYTES) for number in piece.cited}
        if piece.before and piece.lead:
            texts[max(piece.before.spoken)] = keeping(piece.lead, piece.lead_bytes, keeps_end=True)
        if piece.before and piece.rejected:
            notes[max(piece.before.replies)] = "\n".join(map(quotes.rejected, piece.rejected[:2]))
    replies: dict[int, str] = {}
    for piece in group:
        if spoken := piece.exchange.spoken:
            ends = (min(spoken), max(spoken)) if piece.stance.strength >= _SEED else (max(spoken),)
            replies |= {number: spoken[number] for number in ends if number not in texts}
    room = MAX_BYTES - size(quotes.dialogue(conversation, texts, notes))
    by_worth = sorted(replies, key=lambda number: -len(topic & terms_in(replies[number][:_REPLY_BYTES])))
    least = accumulate(min(size(replies[number]), 2 * _LEAST_REPLY_BYTES) + _LABEL_BYTES for number in by_worth)
    by_worth = by_worth[: sum(total <= room for total in least)]
    sizes = [min(size(replies[number]), _REPLY_BYTES) for number in by_worth]
    cap = share_out(sizes, room - _LABEL_BYTES * len(sizes))
    texts |= {number: quotes.abridged(replies[number], cap, topic) for number in by_worth}
    return quotes.dialogue(conversation, texts, notes)


def _routine(conversation: Conversation, piece: _Piece) -> Excerpt:
    exchange = piece.exchange
    texts = {exchange.number: quotes.abridged(exchange.said, _ROUTINE_BYTES)}
    if exchange.spoken:
        texts[max(exchange.spoken)] = quotes.abridged(exchange.last_words, _ROUTINE_BYTES)
    notes = {max(exchange.replies): quotes.edited(exchange.edits)} if exchange.edits else {}
    text = quotes.dialogue(conversation, texts, notes)
    gist = quotes.abridged(exchange.said or exchange.last_words, _GIST_BYTES)
    paths = _spread((edit.path for edit in exchange.edits), 1)
    return Excerpt(exchange.number, exchange.time, text, gist, [exchange], piece.stance.strength, paths=paths)


def _in_play(group: list[_Piece], exchanges: list[Exchange]) -> dict[str, float]:
    """Surest are the files of an edit that was rejected, then those edited in answer, then those at hand."""
    ties = [_spread((edit.path for exchange in exchanges for edit in exchange.edits), 0.6)]
    ties.append(_spread((path for exchange in exchanges for path in exchange.read), 0.5))
    for piece in group:
        is_firm = piece.stance.strength >= _FIRM or piece.exchange.read
        weight = 1 if piece.stance.strength >= _SEED else 0.75 if is_firm else 0.6
        at_hand = _at_hand(piece, exchanges, len(exchanges))
        ties.append(_spread(at_hand, weight * (0.9 if piece.stance.corrects or not piece.edited else 0.6)))
        ties.append(_spread(piece.exchange.read, weight * (0.5 if piece.edited else 0.8)))
        ties.append(_spread((edit.path for edit in piece.exchange.edits if edit.fate == kept.APPLIED), weight))
        ties.append({edit.path: 1 for edit in piece.rejected})
    return dict(sorted((pair for tie in ties for pair in tie.items()), key=lambda pair: pair[1]))


def _corrected(piece: _Piece, exchanges: list[Exchange]) -> list[str]:
    """The files of the edit that was rejected; or else those that the agent was at, and those that it then changed."""
    if not piece.stance.corrects:
        return []
    if piece.rejected:
        return [edit.path for edit in piece.rejected]
    at_hand = _at_hand(piece, exchanges, _CORRECTION_REACH)
    return at_hand[-_FILES_IN_FOCUS:] + words.unique(edit.path for edit in piece.exchange.edits)[:_FILES_IN_FOCUS]


def _at_hand(piece: _Piece, exchanges: list[Exchange], reach: int) -> list[str]:
    """The files that were last edited, or else read, within so many exchanges before this one."""
    for earlier in reversed(exchanges[max(piece.place - reach, 0) : piece.place]):
        if paths := [edit.path for edit in earlier.edits] or earlier.read:
            return words.unique(reversed(paths))[::-1]
    return []


def _spread(paths: Iterable[str], weight: float) -> dict[str, float]:
    """What is said over many files is less about each."""
    distinct = set(paths)
    return dict.fromkeys(distinct, weight * min(sqrt(_FILES_IN_FOCUS / max(len(distinct), 1)), 1))


def _named(text: str, weight: float = 1) -> dict[str, float]:
    files = [name.removeprefix("./").strip("/") for name in _FILE_NAME.findall(text)]
    code = ["".join(found).replace("_", "").casefold() for found in _CODE_NAME.findall(text)]
    compounds = (name for name in set(words.names(text)) if not (name.isalpha() and name[1:].islower()))
    return _spread(files, weight) | _spread([*code, *prompts.identifiers(" ".join(compounds))], weight)
