"""Scrubbing text that is about to be stored, with the Kingfisher secret scanner behind our own patterns.

Loading its rules takes half a second, and some seconds the first time, so this is never for a hook's path.
Only its scanner is used, which works offline. Its validator, which would send a key to its issuer, is not.
"""

from __future__ import annotations

import functools
import os
import re
from typing import TYPE_CHECKING

from memhooks.core import state
from memhooks.core.credentials import merged, unusual_runs
from memhooks.core.redact import REDACTED, printable, scrub, strip_private

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_DIGIT_OR_JUMBLE = re.compile(rb"[0-9][A-Za-z]|[a-z][A-Z]{2}[a-z][A-Z]|[A-Z][a-z][A-Z][a-z][A-Z]")


def scrub_for_storage(text: str) -> str:
    """`scrub`, and then whatever else the scanner knows to be a key."""
    data = (text := scrub(text)).encode()
    if not _may_hold_key(data):
        return text
    for start, end in reversed(scanner_spans(data)):
        data = data[:start] + REDACTED.encode() + data[end:]
    return data.decode(errors="ignore")


class PostponedScan:
    """Lets work go on while the rules load. That work may be stored only if the scanner then finds nothing."""

    def __init__(self) -> None:
        self._unscanned: set[bytes] = set()

    def scrub(self, text: str) -> str:
        if _may_hold_key(data := (text := scrub(text)).encode()):
            self._unscanned.add(data)
        return text

    def finds_nothing(self) -> bool:
        return not any(map(scanner_spans, self._unscanned))


def holds_credential(text: str) -> bool:
    return scrub_for_storage(text) != strip_private(printable(text))


def scanner_spans(data: bytes) -> list[tuple[int, int]]:
    """Where the scanner alone finds keys. Its hidden findings are account names and the like."""
    places = (found.location for found in load_scanner().scan(data) if found.visible and REDACTED not in found.secret)
    return merged((place["start_offset"], place["end_offset"]) for place in places)


@functools.cache
def load_scanner() -> Scanner:
    from kingfisher_sdk import Rules, Scanner

    compiled = os.environ.get("KF_RULE_CACHE_DIR") or os.path.join(state.user_dir("cache"), "scanner")
    return Scanner(Rules(cache_dir=compiled), base64=False)


def _may_hold_key(data: bytes) -> bool:
    return any(_DIGIT_OR_JUMBLE.search(data, *run) for run in unusual_runs(data))
