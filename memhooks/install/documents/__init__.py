"""Editing other programs' settings by position, so that every byte outside our own entries stays as it is."""
