"""What the release at commit 7f3b199 wrote and offered, which every later one has to keep working."""
