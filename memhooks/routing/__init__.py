"""From hook files to a Route."""
