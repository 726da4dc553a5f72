"""Measurements of recall, silence and speed. docs/benchmarks.md has the method and the figures."""
