"""Summaries of kept conversations: their files, their rows in the index, and the turns that they help to find."""
