"""The entity graph: what the memories of every source name, and so what is named together."""
