"""The built-in backend. Each folder is one source of memories, but for `embeddings`, which serves them all."""
