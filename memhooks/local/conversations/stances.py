"""How far a user's message decides something, and whether it corrects the agent.

People decide in countless ways, so no sign is needed and none settles it: each adds to the chance. The signs that come
from the shape of the talk (a refused edit, lines written twice, an answer to a question) hold in any language.
"""

import re
from math import prod
from typing import NamedTuple

from memhooks.core import prompts, words
from memhooks.local.conversations.exchanges import Exchange

# Longer than people type: a plan, a log or a review that was pasted in. Only its opening is taken for their words.
_PASTE_CHARS, _OPENING_CHARS = 1800, 300
_STATEMENT_WORDS, _FOREIGN_STATEMENT_WORDS = 5, 8
_SHORT_ANSWER_WORDS = 12
_NOD_CHARS, _BRIEF_REPLY_CHARS = 60, 300
_LEAST_WITHOUT_REMARK = 0.4
_PROPOSAL_CHARS = 900


def _any_of(spaced: str, unspaced: str = "(?!)") -> re.Pattern[str]:
    """Alternatives between bars, which may run over several lines. Scripts without spaces have no word boundaries."""
    whole = re.sub(r"\n\s*", "", spaced)
    return re.compile(rf"\b(?:{whole})(?!\w)|{unspaced}")


RULE = _any_of(
    r"""(?<!\bi )(?:never(?! mind)|always)|
    must(?:n'?t)?|should(?:n'?t| not| only| stay| remain)|
    (?:has|have|needs?|got) to (?:be|stay|remain)|
    (?<!\bi )(?:do not|don'?t)(?! (?:know|think|see|understand|worry|have|get|remember|forget|mind|care|seem))|
    i (?:do not|don'?t) (?:want|like)|we (?:can'?t|cannot|won'?t|only|are not|aren'?t|use)|we're not|let'?s not|
    not allowed|forbidden|banned|off.limits|off the table|ruled? out|no.go|non.?starter|from now on|
    going forward|(?:the|our|a|house|hard) rule|policy|convention|on purpose|deliberate(?:ly)?|
    intentional(?:ly)?|by design|stick(?:ing)? (?:with|to)|go(?:ing)? with|went with|settled?|decided?|decision|
    agreed|instead|rather|prefer\w*|avoid|steer clear|stay away|hands off|leave \S+(?: \S+){0,3} (?:alone|as)|
    keep \S+(?: \S+){0,4} (?:as|in|out|at)|stays?|wins|at most|no more than|under no|scrap|ditch|
    skip (?:it|that)|actually,? forget|nie(?:mals)?|
    immer|muss|müssen|darf|dürfen|statt(?:dessen)?|lieber|auf keinen fall|jamais|toujours|doit|doivent|
    il (?:ne )?faut|plutôt|au lieu|nunca|siempre|sempre|deben?|devem?|en (?:vez|lugar) de|em vez de|no uses|
    não use|mai|invece|nooit|altijd|nigdy|zawsze|zamiast|никогда|всегда|нельзя|долж\w+|вместо|ніколи""",
    "不要|不能|不准|禁止|必须|一律|永远|改用|而不是|决定|"
    "ないで|必ず|絶対|代わりに|ことにし|べき|절대|반드시|대신|지 ?마",
)
REASON = _any_of(
    r"""because|'?cause|since|otherwise|or else|so that|the reason|that'?s why|due to|given that|last time|bit us|
    burned|weil|denn|sonst|parce qu\w*|sinon|porque|ya que|pois|perché|omdat|ponieważ|потому|иначе|так как""",
    "因为|否则|不然|ので|から[、。]|ため|때문",
)
CHOICE = _any_of(
    r"""propos\w+|suggest\w*|recommend\w*|options?|alternative\w*|instead|rather than|trade-?offs?|either|approach|
    i'?d|i would|(?:we|i|you) could|i can|would be to|
    one way|two ways|how about|what if|versus|vs|downside|went with|chose"""
)
_OUTSIDERS = _any_of(
    r"""legal|lawyers?|vendors?|suppliers?|partners?|customers?|finance|accounting|ops|sre|compliance|audit\w*|
    contract|regulat\w+|incident|outage|post-?mortem|told (?:me|us)|signed off|
    insists?|(?:talked|spoke|checked) (?:to|with)|heard back|
    (?:at|in|from) (?:the |that )?(?:stand-?up|meeting|review)|team (?:said|wants|asked|needs)|licen[cs]e"""
)
_FILLER = r"(?:(?:ok(?:ay)?|oh|ah|hm+|u+m+|well|so|and|but|also|now|then|next|great|cool|thanks|please|just|hey)\W+)*"
_OBJECTION = re.compile(
    _FILLER + r"(?:(?:no+|nope|nah|nein|non|não|nee|nie|нет|ні)\s*[,.!:;—–-]|no (?:no|not|don'?t|we|i|that|use)\b"
    r"|(?:not (?!sure|bad|yet|now|urgent|related)\w+|stop|wait"
    r"|hold on|hang on|don'?t(?! worry| forget)|do not|undo|revert"
    r"|wrong|never(?! ?mind)|(?:that|this)(?:'s| is) (?:not|wrong|no good)|(?:that|this) (?:won'?t|can'?t)"
    r"|(?:take|back|rip) (?:that|it|this) (?:back )?out|put (?:that|it) back|scratch that)\b"
    r"|不对|不行|不要|不是|不，|别|いや|いいえ|違う|だめ|ダメ|아니)"
)
_ASSENT = re.compile(
    _FILLER
    + r"(?:y(?:es|eah?|ep|up|ah?)?|sold|ok(?:ay)?|sure|fine|good|right|agreed?|deal|perfect|exactly|correct|lgtm|sgtm"
    r"|sounds \w+|makes sense|works for me|that works|do (?:it|that)|go (?:ahead|for|with)|let'?s (?:do|go)|ship it"
    r"|\+1|(?:the )?(?:first|second|third|latter|former)|option \w|[1-4abc]\W*$|ja|oui|s[ií]|sim|vale"
    r"|d'accord|да|tak)(?!\w)|👍|好|可以|行|对|はい|それで|네|좋"
)
_REQUEST = re.compile(
    _FILLER + r"(?:(?:can|could|would|will) (?:you|we)|let'?s|i(?:'d| would)? (?:want|need|like) (?:you )?to"
    r"|add|fix|write|create|implement|update|bump|rename|move|remove|delete|run|re-?run|commit|push|merge|rebase|open"
    r"|show|list|print|explain|tell|give|look|check|review|read|find|search|investigate|debug|format|lint|tidy|clean"
    r"|refactor|generate|draft|summari[sz]e|document|test|try|continue|carry|go on|proceed|resume|help|make|change"
    r"|put|set|sort|install|build|start|finish|extract|split|convert|replace|address|respond|reply|take a look)\b"
)
_CHORE = _any_of(
    r"""commit\w*|push\w*(?!(?: \S+){0,4} (?:out|back) (?:to|by))|rebase|merge|pr|pull request|lint\w*|typos?|
    changelog|anything else|run (?:the |all )?tests|(?:review |pr )comments|branch"""
)
_REPORT = _any_of(
    r"""i (?:see|saw|get|got|ran|tried|did|have|just|noticed|don'?t see)|i'?m (?:seeing|getting)|i'?ve|
    fail(?:s|ed|ing|ures?)|errors?|still|not working|(?:doesn'?t|didn'?t|does not) \w+|
    looks? (?:good|great|fine|right)|thanks?"""
)
_TAKEN_IN = re.compile(
    r"\W*(?:understood|got it|noted|agreed|makes sense|that makes sense|fair|good to know|will do|(?:right|okay|ok)\W"
    r"|then |in that case|that (?:rules|settles|changes)|verstanden|compris|entendido|понял|明白|了解|承知|알겠)"
)
_CONCEDED = _any_of(
    "you'?re (?:absolutely )?right|you are right|good (?:point|call)|my mistake|sorry|reverted|reverting"
)
_REVISION = _any_of(
    r"""no longer|any ?more|chang(?:e of|ed (?:my|our|their))|(?:has|have|things) changed|update on|amend\w*|
    revis\w+|supersed\w+|overrid\w+|revers\w+|we (?:said|agreed|decided|settled|set|picked|chose)|
    i (?:said|told you)|earlier|last (?:week|month|time)|previous\w*|the other day|after all|from now on|
    turns out|used to|scratch|scrap|forget|exception|lifted|raised|lowered|(?:was|is) too|
    (?:is|are|can|\w+s) now|now[.,]|nicht mehr|ab jetzt|désormais|
    ya no|ahora|agora|больше не|теперь""",
    "不再|改成|现在|今後|変更|이제",
)
_CHANGED_VALUE = _any_of(
    r"""(?:up|down|out|back) to|becomes?|shrinks?|bump\w*|rais\w+|lower\w*|loosen\w*|tighten\w*|relax\w*|lift\w*|
    unchanged|stays?|remains?|still|same as|replaces?|not \d+|now|as before|the rest|instead of|
    rather than|make (?:it|the|that)"""
)
_RETURN = _any_of(
    r"""(?:going|coming|circling|getting) back|back (?:to|on)|one (?:more|other|last) thing|one (?:catch|wrinkle)|btw|
    by the way|fyi|for the record|heads.up|before i forget|while we're|oh,? and"""
)
_MODAL = _any_of("would|could|should|shall|might|unless|or")
_QUANTITY = re.compile(r"(?<![\w#.:/-])(?<!line )(?<!pr )(?<!option )(?<!step )\d[\d,]*+(?![.:/-]?\d|\)|\. )")
_SPEAKER = _any_of(r"i|we|you|me|my|our|us|your|please|let'?s|no")
_UNSPOKEN = re.compile(r"[][{}<>|=/\\:_;#*]|\d{3}")
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SENTENCE = re.compile(
    r"\S(?:[^.!?。！？\n]++|[.!?](?=\S)|(?<=e\.g|i\.e| vs)\.|(?<=^\d)\.)*+[.!?。！？]?", re.MULTILINE
)


class Stance(NamedTuple):
    strength: float = 0.0  # from 0 to 1
    corrects: bool = False
    replies: bool = False  # it cannot be understood without what the agent had just said
    revises: bool = False  # it speaks of changing something that was settled before


def sentences(text: str) -> list[re.Match[str]]:
    return [*_SENTENCE.finditer(text)]


def plain(text: str) -> str:
    """Prose as the patterns here expect it."""
    return _FENCED.sub("", text).lower().replace("’", "'").strip()


def stance_of(exchange: Exchange, before: Exchange | None, *, is_isolated: bool = False) -> Stance:
    """An isolated message has next to no words in common with the rest of its conversation."""
    said = plain(exchange.said)
    said = said[:_OPENING_CHARS].partition("\n\n")[0] if len(said) > _PASTE_CHARS else said
    if not (said and exchange.is_users):
        return Stance()
    parts = [found[0] for found in sentences(said) if _is_prose(found[0])]
    told = " ".join(part for part in parts if not part.endswith(("?", "？")))
    # An order that the agent only nods to, with nothing to do yet, is for later.
    is_for_later = (
        not exchange.edits
        and 0 < len(exchange.last_words) < _NOD_CHARS
        and bool(_TAKEN_IN.match(plain(exchange.first_words)))
    )
    remarks = [part for part in parts if _is_remark(part) and (is_for_later or not _REQUEST.match(part))]
    statements = [part for part in remarks if not (_REPORT.search(part) or _CHORE.search(part))]
    is_chore = len(parts) == 1 and bool(_CHORE.search(said)) and not (RULE.search(told) or statements)
    has_subject = bool(parts) and prompts.has_subject(said) and not is_chore
    reply = plain(exchange.first_words[:200])

    objects = bool(before and _OBJECTION.match(said)) and has_subject
    is_refused = bool(before and before.refused) and has_subject
    is_redone = bool(before and exchange.undoes(before)) and has_subject
    is_conceded = bool(before and _CONCEDED.search(reply)) and has_subject
    is_taken_in = bool(has_subject and told and (is_conceded or _TAKEN_IN.match(reply)))
    is_nodded = bool(remarks and 0 < len(exchange.last_words) < _NOD_CHARS)
    has_rule, has_reason, cites_others = (bool(sign.search(told)) for sign in (RULE, REASON, _OUTSIDERS))
    # A figure that the agent is told, and does nothing with yet.
    sets_value = _is_in_passing(exchange) and has_subject and bool(_QUANTITY.search(told)) and not _REPORT.search(told)
    answer = _as_answer(said, before.last_words) if before else 0
    is_at_work = bool(before and (before.edits or before.read or CHOICE.search(plain(before.last_words[-300:]))))
    signs = (
        0.7 * is_refused,
        (0.55 if told else 0.3) * objects,
        0.5 * has_rule or 0.25 * any(map(RULE.search, parts)),
        0.3 * has_reason,
        0.3 * bool(statements) + 0.1 * (len(statements) > 1) or 0.15 * bool(remarks),
        0.2 * bool(statements and before and _is_foreign(said)),
        0.2 * bool(statements and is_at_work and not is_isolated),
        0.15 * bool(remarks and _RETURN.search(told)),
        0.3 * cites_others,
        0.25 * bool(exchange.interrupts and has_subject and told),
        (0.35 if statements else 0.15) * is_redone,
        0.3 * is_taken_in or 0.15 * is_nodded,
        0.3 * sets_value,
        answer,
    )
    strength = 1 - prod(1 - sign for sign in signs)
    is_steered = (is_redone or is_conceded or exchange.interrupts) and bool(statements or has_rule or has_reason)
    is_steered &= not (said.endswith(("?", "？")) and not has_rule) and not _is_relayed(exchange.said, told)
    if not (is_refused or objects):
        is_heeded = answer or is_taken_in or is_nodded or is_steered or exchange.edits
        is_aside = is_isolated and not (has_rule or cites_others or is_heeded)
        strength *= 0.6 if is_aside or _is_relayed(exchange.said, told) else 1
    if not (remarks or answer or has_rule or sets_value) and strength < _LEAST_WITHOUT_REMARK:
        return Stance()
    corrects = strength >= 0.5 and (is_refused or (objects and bool(told)) or is_steered)
    return Stance(strength, corrects, corrects or answer > 0, bool(_REVISION.search(told)))


def reacts(exchange: Exchange, before: Exchange) -> bool:
    """Whether the user may be taking or turning down what the agent has just put forward, in whatever words."""
    said, offered = plain(exchange.said[:_OPENING_CHARS]), plain(before.last_words[-_OPENING_CHARS:])
    if not (exchange.is_users and offered) or said.endswith(("?", "？")) or _REQUEST.match(said) or _CHORE.search(said):
        return False
    return offered.endswith(("?", "？")) or bool(
        CHOICE.search(offered) or _MODAL.search(offered) or _ASSENT.fullmatch(said)
    )


def may_amend(exchange: Exchange) -> bool:
    """Whether a remark in passing, or the reply to it, speaks of changing one point and leaving others."""
    both = plain(f"{exchange.said} {exchange.last_words}") if _is_in_passing(exchange) else ""
    return bool(_REVISION.search(both) or _CHANGED_VALUE.search(both))


def _is_in_passing(exchange: Exchange) -> bool:
    """Briefly said and briefly answered, with no work done."""
    is_brief = len(exchange.said) <= _OPENING_CHARS and sum(map(len, exchange.spoken.values())) < _BRIEF_REPLY_CHARS
    return is_brief and not (exchange.edits or exchange.read)


def _is_prose(sentence: str) -> bool:
    """As opposed to a line of code or of a log."""
    return len(_UNSPOKEN.findall(sentence)) <= max(3, len(sentence) / 12)


def _is_remark(sentence: str) -> bool:
    """Whether it is long enough to tell something, and does not ask."""
    least = _FOREIGN_STATEMENT_WORDS if _is_foreign(sentence) else _STATEMENT_WORDS
    if sentence.endswith(("?", "？", ":")) or len(words.words(sentence)) < least:
        return False
    return prompts.has_subject(sentence)


def _is_relayed(said: str, told: str) -> bool:
    """A tool's or a reviewer's finding that was pasted in: long, with names from the code and no "I" or "we"."""
    return (
        len(said) > _OPENING_CHARS and len(prompts.identifiers(said[:_PASTE_CHARS])) > 1 and not _SPEAKER.search(told)
    )


def _is_foreign(text: str) -> bool:
    """In another language than English, where fewer signs can be read and so each counts for more."""
    found = words.words(text)
    return sum(len(word) > 1 and word in words.STOP_WORDS for word in found) < len(found) / 10


def _as_answer(said: str, asked: str) -> float:
    """What it is worth as the user's answer to a proposal or a question, other than one such as "shall I commit?"."""
    asked = plain(asked)[-_PROPOSAL_CHARS:]
    questions = [found[0] for found in sentences(asked[-400:]) if found[0].endswith(("?", "？"))]
    if said.endswith(("?", "？")) and not _ASSENT.match(said):
        return 0
    if questions and _CHORE.search(questions[-1]):
        return 0
    is_reasoned = bool(REASON.search(asked) or RULE.search(asked))
    is_proposal = bool(CHOICE.search(asked)) or bool(questions and (is_reasoned or _is_foreign(asked)))
    if assent := _ASSENT.match(said):
        rest = said[assent.end() :].lstrip(" ,.!")
        moves_on = _CHORE.search(rest) or (not questions and (_REQUEST.match(rest) or _REPORT.search(rest)))
        if is_proposal and not moves_on:
            return 0.55
        return 0.35 * bool(questions) or 0.25 * is_proposal
    if _REQUEST.match(said):
        return 0
    if not questions:  # a few words after a reasoned proposal are a yes or a no, however they are put
        is_short = len(words.words(said)) <= _SHORT_ANSWER_WORDS // 2 and not (
            _REPORT.search(said) or _CHORE.search(said)
        )
        return 0.45 * (is_short and is_proposal and is_reasoned)
    is_picked = len(words.words(said)) <= _SHORT_ANSWER_WORDS and (is_proposal or " or " in questions[-1])
    return 0.5 if is_picked and prompts.has_subject(said) else 0.3
