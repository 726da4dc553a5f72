"""Conversations played through the real `memhooks hook`."""

import re
import time

LONG_AGO = "2024-01-01T12:00:00Z"


def cited(*replies):
    """The short hashes that replies cite, in order."""
    return re.findall(r"(?m)^\d+\. commit (\w{8})", "\n".join(replies))


def eventually(attempt, seconds=30):
    """The first true result, for what a detached process has yet to finish."""
    give_up = time.monotonic() + seconds
    while not (result := attempt()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.1)
    return result
