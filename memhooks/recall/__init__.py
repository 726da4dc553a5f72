"""From routes and targets to a pack."""
