"""A hook file as lines that encode back to the very same bytes."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from memhooks.core.errors import MemHooksError
from memhooks.core.files import decode, sniff_encoding
from memhooks.hookfile import cleaning, framing
from memhooks.hookfile.parse import HookFile, parse

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Document:
    """A change gives a new document. `source` is the root-relative name, and `mark` the byte order mark."""

    source: str
    text: str
    mark: bytes = b""
    encoding: str = "utf-8"

    @classmethod
    def read(cls, data: bytes, source: str) -> "Document":
        """Refuses a file that cannot be parsed, or not be written back as it is."""
        if (file := parse(data, source)).is_broken:
            raise MemHooksError(f"{source}:{file.problems[0]}")
        mark, encoding = sniff_encoding(data)
        try:
            return cls(source, data[len(mark) :].decode(encoding), mark, encoding)
        except UnicodeError:
            raise MemHooksError(f"{source}: not valid {encoding}; save it as UTF-8") from None

    @cached_property
    def data(self) -> bytes:
        return self.mark + self.text.encode(self.encoding, "replace")

    @cached_property
    def file(self) -> HookFile:
        return parse(self.data, self.source)

    @cached_property
    def lines(self) -> list[str]:
        """Each with its end."""
        return _LINE.findall(self.text)

    @cached_property
    def clean(self) -> list[str]:
        """The same lines as the parser sees them."""
        return cleaning.clean_lines(decode(self.data))[: len(self.lines)]

    @cached_property
    def frame(self) -> framing.Frame:
        return framing.frame(self.clean)

    def entries(self, key: str) -> list[Any]:
        return list(self.file.fields.get(key, []))

    def offset(self, index: int) -> int:
        """Where a line starts in `text`."""
        return sum(map(len, self.lines[:index]))

    def with_lines(self, start: int, stop: int, new: Sequence[str] = ()) -> "Document":
        """With `new` in the place of `lines[start:stop]`, each ending as the line above does."""
        before = "".join(self.lines[:start])
        newline = self._newline(start)
        if new and before and not before.endswith(("\n", "\r")):
            before += newline
        return replace(self, text=before + "".join(line + newline for line in new) + "".join(self.lines[stop:]))

    def with_text(self, start: int, stop: int, new: str = "") -> "Document":
        return replace(self, text=self.text[:start] + new + self.text[stop:])

    def first_that_reads(self, attempts: Iterable["Document"], wanted: HookFile) -> "Document | None":
        """The first attempt that says exactly what is wanted and has no new problem.

        People type these files in many shapes, so no splice is trusted until the parser agrees with it.
        """
        meaning, problems = _meaning(wanted), _problems(self.file)
        sound = (each for each in attempts if _meaning(each.file) == meaning and _problems(each.file) <= problems)
        return next(sound, None)

    def _newline(self, index: int) -> str:
        nearby = (*reversed(self.lines[max(index - 2, 0) : index]), *self.lines[:1])
        return next(filter(None, (line[len(line.rstrip("\r\n")) :] for line in nearby)), "\n")


def _meaning(file: HookFile) -> tuple[object, ...]:
    fields = {
        key: sorted(json.dumps(entry, sort_keys=True) for entry in value) if isinstance(value, list) else value
        for key, value in file.fields.items()
        if value != []
    }
    return file.is_broken, fields, file.guidance, sorted(file.anchors)


def _problems(file: HookFile) -> Counter[str]:
    return Counter(problem.code for problem in file.problems)
