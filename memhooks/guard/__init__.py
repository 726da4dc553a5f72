"""Holding a change against the past: the reverts, fixes and rejections that it runs against."""
