"""Differential testing: runs two programs, and compares what they do."""
