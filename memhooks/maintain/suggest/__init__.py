"""Drafting hook files from the history. Each kind of evidence has a module, and `choosing` weighs them."""
