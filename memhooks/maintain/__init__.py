"""Keeping hook files current: anchors, notes and merges."""
