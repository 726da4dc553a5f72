"""A memory router for coding agents. The public Python API is `memhooks.api`."""

__version__ = "0.1.0"
