"""Past conversations with coding agents as a source."""
