"""Failures that the user can act on. Their text is the whole one-line message."""


class MemHooksError(Exception):
    """The job failed: exit status 1."""


class UsageError(MemHooksError):
    """The command was called wrongly: exit status 2."""
