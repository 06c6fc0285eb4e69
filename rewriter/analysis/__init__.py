"""Analyses of the IR. Each returns its result, and changes nothing."""
