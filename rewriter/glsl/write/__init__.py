"""Programs to text that reads as if someone wrote it."""
