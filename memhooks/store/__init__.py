"""The only code that writes memories."""
