"""Imported pull requests and their reviews, as a source of memories."""
