"""What an excerpt is about and what a task in a file is about, as weighted stems, and how alike the two are.

This finds a decision that was made with no file at hand, and the decision that a passing remark amends.
"""

from __future__ import annotations

from math import log, sqrt

from memhooks.core import words
from memhooks.local.conversations.index import ROUTINE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Mapping
    from sqlite3 import Connection

_STEM_LETTERS = 5
_ENDINGS = ("ing", "ed", "s", "e", "y", "i")
_MOST_STEMS = 60
_CODE_CHARS, _PROMPT_CHARS = 2000, 600
# What a stem weighs in the prompt, the file's name, its folder's, a name that the file defines, and its other text.
_PROMPT, _FILE, _FOLDER, _DEFINED, _CODE = 1, 1.2, 0.7, 1, 0.6
# Rarity is judged as if there were this many more excerpts, or among a few every word would look common.
_PRIOR = 10
_FEW = 4
_USUAL, _BY_CHANCE = 0.03, 0.02  # the cosine of an excerpt that there is none of yet; what any two texts may have
# A project's few conversations cannot show that these are common.
_EVERYDAY = frozenset(
    """able actua add agent ago agr ahead alrea alrig amaz anoth anybo anyon anywa apart appre appro aroun ask awa
    aweso back bad basic becom begin behin best bette big bit bool brill bring btw bug bye call cam car cas certa
    chang check cheer clas clean clear clos cod com const conti cool corre coupl cours curre dank def dict diffe earl
    earli edit elif end enoug entir err error espec even ever every exact examp excel excep expor fact fair fals far
    feel fil fin find finis first fiv fix float follo found four full func funct gav giv given going gon good goodb
    graci great gues haha half hand happe hard hear hello help helpf hey hmm hold idea imple impor impro inste int job
    keep kind know larg last lat later least leav left len les lgtm lik list littl lol long look los lost lot lov low
    main matte mayb mean meant merc mind momen morn mostl mov nam near never new next nic nil nobod non nop norma not
    nothi null numbe often oka old oop open other packa part pas past peopl perfe perso pick plac plain plu point
    possi prett previ priva proba probl proc publi put rang real reaso recen refac remai rest retur right run said saw
    say secon see seem seen self send sens sent set seven sever short show sid simpl six small someb someo somet soon
    sor sort sound sta stand start stati step stop str strin stuff sugge sur sweet tak taken talk task tel ten test
    thank think thoug thre thx tid tim toda told tomor took top tru try turn twic two typ under unles updat user usual
    var void wait whol wonde wor work worth wow writ wrong yeah year yep yes yeste yup""".split()  # noqa: SIM905
)


class Likeness:
    """Of one excerpt to a text that is looked up."""

    __slots__ = ("cosine", "shared", "stands_out")

    def __init__(self, cosine: float = 0, shared: int = 0, stands_out: float = 0) -> None:
        self.cosine = cosine
        self.shared = shared  # how many stems
        self.stands_out = stands_out  # for the most alike, as a multiple of what is usual among the next few


def of_texts(texts: Iterable[tuple[float, str]]) -> dict[str, float]:
    """Each stem has the weights of the texts that hold it."""
    weights: dict[str, float] = {}
    for weight, text in texts:
        for stem in _stems(text):
            weights[stem] = weights.get(stem, 0) + weight
    return weights


def of_excerpt(turns: Iterable[tuple[float, str]]) -> dict[str, float]:
    """The weights have length 1, so that a long excerpt gains nothing."""
    weights = {stem: min(weight, 1) + log(max(weight, 1)) for stem, weight in of_texts(turns).items()}
    length = sqrt(sum(weight**2 for weight in weights.values()))
    heaviest = sorted(weights, key=lambda stem: -weights[stem])[:_MOST_STEMS]
    return {stem: round(weights[stem] / length, 3) for stem in heaviest}


def of_task(prompt: str, path: str, defined: Iterable[str], code: str) -> dict[str, float]:
    folder, _, name = path.rpartition("/")
    return of_texts(
        [
            (_PROMPT, prompt[:_PROMPT_CHARS]),
            (_FILE, name.partition(".")[0]),
            (_FOLDER, folder.rpartition("/")[2]),
            (_DEFINED, " ".join(defined)),
            (_CODE, code[:_CODE_CHARS]),
        ]
    )


def most_alike(db: Connection, stems: Mapping[str, float], among: Container[int] | None = None) -> dict[int, Likeness]:
    """The excerpts, best first. Rare stems count most, and one alone is chance."""
    query = (
        f"SELECT name, count(*) FROM bonds WHERE kind = 'theme' AND name IN ({','.join('?' * len(stems))}) GROUP BY 1"
    )
    size = _PRIOR + db.execute("SELECT count(*) FROM excerpts WHERE decides >= ?", (ROUTINE,)).fetchone()[0]
    rarity = {stem: max(log(size / (count + 0.5)), 0) / log(size / 1.5) for stem, count in db.execute(query, [*stems])}
    if not rarity:
        return {}
    asked = {stem: weight * rarity.get(stem, 1) ** 2 for stem, weight in stems.items()}
    length = sqrt(sum(weight**2 for weight in asked.values())) or 1
    query = f"""SELECT excerpt, sum(column2 * weight), count(*) FROM (VALUES {",".join(["(?, ?)"] * len(rarity))})
        CROSS JOIN bonds ON kind = 'theme' AND name = column1 GROUP BY 1 HAVING count(*) > 1 ORDER BY 2 DESC, 1"""
    rows = db.execute(query, [value for stem in rarity for value in (stem, asked[stem] / length)])
    found = {row: Likeness(cosine, shared) for row, cosine, shared in rows if among is None or row in among}
    if ranked := [*found.values()]:
        # The second is passed over, since it may be the same decision again.
        usual = sum([*(one.cosine for one in ranked[2 : _FEW + 2]), *[_USUAL] * _FEW][:_FEW]) / _FEW
        ranked[0].stands_out = (ranked[0].cosine + _BY_CHANCE) / (usual + _BY_CHANCE)
    return found


def _stems(text: str) -> list[str]:
    terms = words.unique(words.terms(" ".join(words.unique(words.names(text)))))
    telling = (term for term in terms if len(term) > 2 or not (term.isascii() and term.isalpha()))
    return [stem for stem in words.unique(map(_stem, telling)) if stem not in _EVERYDAY]


def _stem(term: str) -> str:
    if term.isdigit():
        return term
    for ending in _ENDINGS:
        if term.endswith(ending) and len(term) - len(ending) > 2:
            term = term[: -len(ending)]
    return (term[:-1] if len(term) > 3 and term[-1] == term[-2] else term)[:_STEM_LETTERS]
