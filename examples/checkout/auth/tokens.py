"""Checking session tokens."""

LEEWAY_SECONDS = 30


def is_valid(token, now):
    return now < token.expires + LEEWAY_SECONDS
