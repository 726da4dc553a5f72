"""Recall by meaning as well as by words. Nothing here is imported unless the user's config sets `embeddings`."""
