"""Finds a target by name or path."""

import os

from rewriter.cost.target import Target
from rewriter.errors import TargetError, did_you_mean
from rewriter.support.cache import cached
from rewriter.support.source import Source, read_source

_FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "targets")
BUILT_IN = ("scalar", "vec4", "size")


def load_target(name_or_path: str) -> Target:
    """Return the built-in target of that name, or else the one in that file. Raises `TargetError`."""
    if name_or_path in BUILT_IN:
        return cached(read_source(os.path.join(_FOLDER, f"{name_or_path}.toml")), _parsed, Target)
    try:
        return _parsed(read_source(name_or_path))
    except OSError as error:
        hint = did_you_mean(name_or_path, BUILT_IN) or f"; the built-in ones are {', '.join(BUILT_IN)}"
        raise TargetError(f"cannot read the target '{name_or_path}': {error.strerror}{hint}") from None


def _parsed(source: Source) -> Target:
    from rewriter.cost.target_file import parse_target

    return parse_target(source, BUILT_IN, load_target)
