"""Transformations of the skeleton, one a file. Each takes a block and returns a new one."""
