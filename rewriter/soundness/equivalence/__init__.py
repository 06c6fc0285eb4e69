"""Decides whether two questions have the same value. It shares no pass and no rule with the optimiser."""
