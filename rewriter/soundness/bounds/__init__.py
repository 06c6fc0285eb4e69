"""Checks the error bound of an approximation: by a search for its worst error, and by subdivision."""
