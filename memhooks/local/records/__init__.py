"""Markdown records (stored memories, decision records and notes) as a source."""
