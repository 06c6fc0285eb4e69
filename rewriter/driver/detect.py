"""Detects a shader's format and stage from its content and its name."""

import os
import re

from rewriter.glsl.dialect import STAGES
from rewriter.spirv.magic import byte_order_of
from rewriter.support.source import decode

_OTHER_SUFFIXES = {
    **dict.fromkeys(("vs", "vsh", "glslv"), "vert"),
    **dict.fromkeys(("fs", "fsh", "glslf"), "frag"),
    **dict.fromkeys(("gs", "gsh"), "geom"),
}
HAS_MAIN = r"\bvoid\s+main(Image)?\s*\("


def stage_of(filename: str) -> str | None:
    """Return the stage that a name such as `a.frag`, `a.fs` or `a.frag.glsl` gives, or None."""
    suffixes = os.path.basename(filename).lower().split(".")[1:][-2:]
    names = (_OTHER_SUFFIXES.get(suffix, suffix) for suffix in reversed(suffixes))
    return next((name for name in names if name in STAGES), None)


def is_spirv(data: bytes, filename: str) -> bool:
    """Whether a file is to be read as SPIR-V.

    Its content decides. A file that is no shader at all goes by its name, to get the right format's error.
    """
    return bool(byte_order_of(data)) or (
        filename.lower().endswith(".spv") and not re.search(HAS_MAIN, decode(data))
    )
