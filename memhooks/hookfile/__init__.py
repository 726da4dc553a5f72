"""The text of one hook file: parse it, repair it, lint it and edit it."""
