"""The built-in backend: commit history and Markdown records."""
