"""Folding a long shell output: choosing what the agent reads of it, and keeping the whole for `show`."""
