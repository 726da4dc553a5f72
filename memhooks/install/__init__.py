"""Wiring MemHooks into a runtime's settings."""
