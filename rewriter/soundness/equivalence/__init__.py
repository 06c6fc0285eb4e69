"""Decides whether two expressions have the same value. It shares no pass or rule with the optimiser."""
