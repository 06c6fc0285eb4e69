"""Recognises the calls of built-in functions that rules can match."""

import re
from collections.abc import Sequence

from rewriter.ir.intrinsics import INTRINSICS, Intrinsic
from rewriter.ir.types import Type

# As in `texture2DLodEXT`, where the name repeats the sampler's type.
_OLD_NAME = re.compile(r"texture(?:[123]D|Cube|[12]DArray)(\w*?)(?:EXT|ARB)?")


def intrinsic_named(name: str) -> Intrinsic | None:
    """Return the intrinsic that a built-in function is, under its present name or an old one."""
    old = _OLD_NAME.fullmatch(name)
    return INTRINSICS.get(f"texture{old[1]}" if old else name)


def takes(op: Intrinsic, given: Sequence[Type]) -> bool:
    """Whether an intrinsic has an overload for these arguments, where an integer converts to a float."""
    typing = op.typing(given)
    return typing is not None and all(
        x == wanted or (x.is_integer and wanted.kind == "float" and x._replace(kind="float") == wanted)
        for x, wanted in zip(given, typing[0])
    )
