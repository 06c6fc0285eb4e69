"""Instructions to IR."""
