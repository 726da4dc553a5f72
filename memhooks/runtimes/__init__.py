"""One file per agent runtime: read a payload, write a reply."""
