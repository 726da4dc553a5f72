"""Remote memory backends behind one Protocol. This package imports nothing from memhooks."""
