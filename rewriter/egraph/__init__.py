"""Equality saturation and extraction. Only this package imports egglog."""
