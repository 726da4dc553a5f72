"""Writing summaries of kept conversations, with the models that the user has named or else by rule."""
