"""What people and tools ask for, outside any conversation."""
