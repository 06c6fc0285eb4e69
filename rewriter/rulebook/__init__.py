"""Parses and type-checks rule files, indexes their rules, and matches those against nodes."""
