"""Lowers syntax trees to programs."""
