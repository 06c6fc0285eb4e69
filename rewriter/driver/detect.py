"""Tells a shader's format and stage from its content and its name."""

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
    """From `a.frag`, `a.fs` or `a.frag.glsl`."""
    suffixes = os.path.basename(filename).lower().split(".")[1:][-2:]
    return next(
        (x for suffix in suffixes[::-1] if (x := _OTHER_SUFFIXES.get(suffix, suffix)) in STAGES), None
    )


def is_spirv(data: bytes, filename: str) -> bool:
    """By its content. What is no shader at all goes by its name, so that the right fault is told."""
    return bool(byte_order_of(data)) or (
        filename.lower().endswith(".spv") and not re.search(HAS_MAIN, decode(data))
    )
