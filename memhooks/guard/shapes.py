"""What a change does to code, whatever its comments, its spacing and the names that it brings in.

Code is read as tokens, and each few tokens in a row as a run. A change's shape is the runs that the file gains and
those that it loses. Runs reach into the unchanged lines around it, so a small change is also known by its place.
"""

from __future__ import annotations

from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from memhooks.guard.hunks import Hunk

_RUN = 4
_PUNCTUATION = b"!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~"
_NAMES_ONLY = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
# Formatters swap quotes, and add or drop these.
_ONE_QUOTE, _OPTIONAL = bytes.maketrans(b"'`", b'""'), b",;"
_HASH_COMMENTS = "py pyi rb sh bash zsh pl pm r ex exs yml yaml toml cfg conf cmake mk am ac nix tf ps1 jl "
_HASH_COMMENTS += "makefile dockerfile gemfile rakefile"
_DASH_COMMENTS = "sql lua hs elm"
# No change brings these in as names of its own, even to a file that lacks them.
_KEYWORDS = b"""if else elif for while do switch case break continue return goto try catch except finally raise throw
new def fn func function class struct import from async await yield defer go const let var static not and or in is with
true false True False null nil None NULL undefined"""
_NEW_NAME = 0


class Language:
    """How to read one file: its comments, and the names that it held before the change."""

    def __init__(self, path: str, names: bytes) -> None:
        kind = path.rpartition("/")[2].rpartition(".")[2].lower()
        self._comment = b"#" if kind in _HASH_COMMENTS.split() else b"--" if kind in _DASH_COMMENTS.split() else b"//"
        self._names = names
        self._codes: dict[bytes, int] = {}

    def tokens(self, lines: Iterable[bytes]) -> list[bytes]:
        text = b" ".join(self.code(lines)).translate(_ONE_QUOTE)
        for mark in _PUNCTUATION:
            if mark in text:
                text = text.replace(bytes([mark]), b" " if mark in _OPTIONAL else b" %c " % mark)
        return text.split()

    def code(self, lines: Iterable[bytes]) -> list[bytes]:
        """Without comments. The lines may begin or end in the middle of one."""
        kept: list[bytes] = []
        is_inside = False
        for line in lines:
            line = b" " + line.strip()
            if self._comment == b"//" and (is_inside or b"*" in line):
                if not is_inside and b" */" in line and b"/*" not in line:
                    while kept and not kept[-1].rstrip().endswith((b";", b"{", b"}")):
                        kept.pop()
                    is_inside = True
                line, is_inside = _outside_blocks(line, is_inside)
            kept.append(line.partition(b" " + self._comment)[0])
        return kept

    def is_new(self, token: bytes) -> bool:
        return (token[:1].isalpha() or token[:1] == b"_") and b" %b " % token not in self._names

    def runs(self, tokens: list[bytes]) -> Iterable[int]:
        codes = self._codes
        for token in set(tokens).difference(codes):
            codes[token] = _NEW_NAME if self.is_new(token) else crc32(token)
        row = [1, *map(codes.__getitem__, tokens), 1]  # with ends, so that the shortest file has a run
        return map(hash, zip(*(row[start:] for start in range(_RUN)), strict=False))


class Shape:
    """`gained` and `lost` are sets of runs, `names` are the new ones, and `parts` has each hunk's runs."""

    def __init__(self, hunks: Sequence[Hunk], language: Language) -> None:
        self.names: set[bytes] = set()
        self.parts: list[set[int]] = []
        total: dict[int, int] = {}
        for hunk in hunks:
            counts: dict[int, int] = {}
            after = language.tokens(hunk.marked(b" +"))
            for step, tokens in ((1, after), (-1, language.tokens(hunk.marked(b" -")))):
                for run in language.runs(tokens):
                    counts[run] = counts.get(run, 0) + step
            for run, count in counts.items():
                if count:
                    total[run] = total.get(run, 0) + count
            self.parts.append({run + time for run, count in counts.items() for time in range(abs(count))})
            self.names.update(filter(language.is_new, set(after)))
        # A run that is gained twice counts twice, and one that only moves does not count.
        self.gained = {run + time for run, count in total.items() for time in range(count)}
        self.lost = {run + time for run, count in total.items() for time in range(-count)}
        self.size = len(self.gained) + len(self.lost)


def names_in(text: bytes) -> bytes:
    """Each name once, between spaces: a hook can search that without building a set."""
    return b" %b " % b" ".join({*text.translate(_NAMES_ONLY).split(), *_KEYWORDS.split()})


def _outside_blocks(line: bytes, is_inside: bool) -> tuple[bytes, bool]:
    """What a line has outside `/* */`, and whether it ends inside."""
    if not is_inside and (line + b" ").startswith(b" * "):
        return b"", False
    code = b""
    while True:
        if is_inside:
            _, end, line = line.partition(b"*/")
            if not end:
                return code, True
        start = line.find(b"/*")
        if start < 0 or line[start - 1 : start] not in b" \t(;,{" or b" //" in line[:start]:  # as in a glob
            return code + line, False
        code, line, is_inside = code + line[:start], line[start + 2 :], True
