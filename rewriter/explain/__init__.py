"""Explains what the optimiser did, and why."""
