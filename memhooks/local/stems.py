"""The stems of a question's words, in languages other than English. SQLite stems English by itself."""

from __future__ import annotations

# By the first and last character of a script that one stemmer serves.
_SCRIPTS = {
    "greek": "\u0370\u03ff",
    "russian": "\u0400\u04ff",
    "armenian": "\u0530\u058f",
    "arabic": "\u0600\u06ff",
    "hindi": "\u0900\u097f",
    "tamil": "\u0b80\u0bff",
}
# For Latin script: a language's own letters, and common words of it that neither English nor code has.
_SIGNS = {
    "czech": ("ěřůčšžýáí", "proč jak jsou není pro že"),
    "danish": ("æøå", "hvorfor ikke og til af skal"),
    "dutch": ("", "waarom het een niet wordt worden voor zijn naar"),
    "finnish": ("äö", "miksi miten ei että ovat kun"),
    "french": ("éèêàçùûôœ", "pourquoi les une est sont dans avec pas que du"),
    "german": ("äöü", "warum wieso der das und nicht wird werden ist sind eine einen wir bei mit für"),
    "hungarian": ("őűáéöü", "miért hogy nem egy és"),
    "italian": ("àèìòù", "perché che della delle degli sono gli una viene"),
    "lithuanian": ("ėįųūąčšž", "kodėl kaip yra"),
    "norwegian": ("æøå", "hvorfor ikke og til av skal"),
    "polish": ("ąćęłńśźżó", "dlaczego czemu nie się dla czy jak oraz przy"),
    "portuguese": ("ãõçáéêíóú", "não uma que por para são dos das"),
    "romanian": ("ășțâî", "pentru este sunt și"),
    "spanish": ("ñáéíóú", "qué que por para los las una está el"),
    "swedish": ("åäö", "varför inte och att för är"),
    "turkish": ("ğışçöü", "neden için bir değil nasıl"),
}
_COMMON = {language: frozenset(common.split()) for language, (_, common) in _SIGNS.items()}
_ANY_COMMON = frozenset[str]().union(*_COMMON.values())
_ONE_SIGN_IN = 6  # words; fewer signs are a name or a loan word


def stems_of(terms: list[str]) -> dict[str, str]:
    """For the terms that are not English."""
    if _ANY_COMMON.isdisjoint(terms) and all(map(str.isascii, terms)):
        return {}
    latin = [term for term in terms if term.isalpha() and max(term) < "\u0370"]
    languages = dict.fromkeys(latin, _languages_of(latin))
    for language, bounds in _SCRIPTS.items():
        languages |= {term: [language] for term in terms if bounds[0] <= term[0] <= bounds[1]}
    if not (needed := {language for listed in languages.values() for language in listed}):
        return {}
    from Stemmer import Stemmer  # type: ignore[import-not-found]

    stem = {language: Stemmer(language).stemWord for language in needed}
    return {term: min((stem[one](term) for one in listed), key=len) for term, listed in languages.items() if listed}


def _languages_of(terms: list[str]) -> list[str]:
    """Those that the words fit best."""
    signs = {
        language: sum(term in _COMMON[language] or any(letter in term for letter in letters) for term in terms)
        for language, (letters, _) in _SIGNS.items()
    }
    most = max(signs.values())
    return [language for language, count in signs.items() if count == most and most * _ONE_SIGN_IN >= len(terms)]
