"""The exception that leaves a shader unmeasured."""


class Unmeasurable(Exception):
    """A shader that could not be measured. The message says why."""
