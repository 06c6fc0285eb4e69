"""The names that a new variable must not have, in any version of GLSL or WebGL."""

import re

LONGEST_NAME = 256  # characters, in WebGL 1
_KEPT_END = 32  # characters of a longer name, since its end tells it from others

# A new name joins the author's names and numbers with underscores, so it can only be a keyword that has one.
_RESERVED = re.compile(r"(?:gl|GL|_?webgl|spirv)_\w*|atomic_uint|row_major|(?:u?int|b?float)\w*[0-9]_t")


def unreserved(name: str) -> str:
    """Return the name if a variable may have it, or else one like it."""
    if len(name) > LONGEST_NAME:
        name = name[: LONGEST_NAME - _KEPT_END] + name[-_KEPT_END:]
    name = re.sub("_+", "_", name)
    return name.replace("_", "") if _RESERVED.fullmatch(name) else name
