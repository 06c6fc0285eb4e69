"""Typed values and their meaning. This package knows no input format."""
