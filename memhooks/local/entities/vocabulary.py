"""Which entities a memory names."""

import functools
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from posixpath import basename

from memhooks.core.words import words
from memhooks.local.commits.messages import prose_of
from memhooks.local.entities.technologies import BY_SPELLING, WORDLIKE
from memhooks_adapters.base import Memory

FILE, SYMBOL, TECHNOLOGY, DECLARED = "file", "symbol", "technology", "entity"
Entities = dict[str, str]  # each name with its kind

# So many make a sweep, which shows no tie between any two of them. A commit's memory lists no more paths than this.
_SWEEP_PATHS = 12
_SWEEP_NAMES = 40
_TOKEN = re.compile(r"[\w.@][\w./:+#@-]{0,300}(?:\(\))?")
_AROUND_A_PATH = re.compile(r"^\./|(?::\d+(?:[:-]\d+)?|#L\d+)?[.:-]*$")
_WORD = re.compile(r"\w+(?:\+\+|#|\(\))?")
# snake_case, camelCase, HTTPServer or called(), but no McName.
_SYMBOL = re.compile(r"(?!Ma?c[A-Z][a-z]+$)(?=\w*(?:[^\W_]_+[^\W_]|[a-z][A-Z]\w|[A-Z]{3}[a-z]{3}|\(\)))[^\W\d]\w{2,}")
_WORDLIKE = re.compile(rf"(?<=[\w,] )(?:{'|'.join(WORDLIKE)})\b")
_REVIEWER = re.compile(r"(?m)^\S+ \(\w+\):")


class Vocabulary:
    """One project's names: its files, and the entities of its hook files, which `declared_in` finds in a text."""

    def __init__(
        self, files: Collection[str], declared: Iterable[str], declared_in: Callable[[str], Iterable[str]]
    ) -> None:
        counts = Counter(map(basename, files))
        self._files = {basename(path): path for path in files if counts[basename(path)] == 1}
        self._files |= {path: path for path in files}
        self._endings = tuple({f".{name.rpartition('.')[2]}" for name in counts if "." in name[1:]})
        self._declared = {_plain(name): name for name in declared}
        self._declared_in = declared_in
        self._in_token = functools.lru_cache(1 << 17)(self._entities_in)

    def named_in(self, memory: Memory) -> Entities:
        paths = [path.rstrip("/") for path in memory.paths if path.strip("./") and "*" not in path]
        text = "\n".join([memory.title, _REVIEWER.sub("", prose_of(memory.text)), *memory.tags])
        if len(found := self._in_text(text)) >= _SWEEP_NAMES:
            found = self._in_text(memory.title[:200])
        for path in paths:  # as in the subject "demux_mkv: skip bad blocks", which names the file and no symbol
            if found.get(stem := basename(path).partition(".")[0]) == SYMBOL:
                del found[stem]
                found[path] = FILE
        return found | dict.fromkeys(paths if len(memory.paths) < _SWEEP_PATHS else (), FILE)

    def _in_text(self, text: str) -> Entities:
        found = {name: kind for token in set(_TOKEN.findall(text)) for name, kind in self._in_token(token)}
        found.update(self._own(name, TECHNOLOGY) for name in _WORDLIKE.findall(text))
        found.update(self._own(name, DECLARED) for name in self._declared_in(text))
        return found

    def _entities_in(self, token: str) -> list[tuple[str, str]]:
        token = _AROUND_A_PATH.sub("", token)
        if token in self._files and ("." in token or "/" in token):  # a script may be called `test`
            return [(self._files[token], FILE)]
        if technology := BY_SPELLING.get(token.lower()):
            return [self._own(technology, TECHNOLOGY)]
        if "@" in token or "://" in token or token.endswith(self._endings):  # a person, an address, another's file
            return []
        found = []
        for word in _WORD.findall(token):
            if technology := BY_SPELLING.get(word.lower()):
                found.append(self._own(technology, TECHNOLOGY))
            elif "/" not in token and (symbol := _SYMBOL.match(word)):
                found.append(self._own(symbol[0], SYMBOL))
        return found

    def _own(self, name: str, kind: str) -> tuple[str, str]:
        """What a hook file declares goes by its spelling there, and is not also a symbol or a technology."""
        if not self._declared or not (declared := self._declared.get(_plain(name))):
            return name, kind
        return (self._files[declared], FILE) if declared in self._files and "." in declared else (declared, DECLARED)


def _plain(name: str) -> str:
    return BY_SPELLING.get(name.lower()) or "".join(words(name))
