"""IR to instructions."""
