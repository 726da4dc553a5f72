"""Each agent's own files on disk, read as turns. These formats are internal, so a row of an unknown kind is skipped."""
