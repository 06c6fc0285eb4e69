"""Replaces a value with a constant, where its range holds only that constant.

floor(0.1 + 0.5 * fract(x))   ->   0.0
min(a, b) <= max(a, c)        ->   true
"""

from rewriter.algebra.rewrites.kinds import InPlaceRewrite
from rewriter.analysis.ranges import Ranges, as_seen_in, narrowed
from rewriter.ir.intervals import EITHER
from rewriter.ir.node import SPECIALS, Node, constant, may_be_real
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.common import CEIL, CLAMP, FLOOR, MAX, MIN, SIGN, STEP, TRUNC
from rewriter.ir.operators.logic import COMPARISONS

# Floats that a range can pin to one value. Min and max are left to their rules.
_STEPPED = (VARIABLE, FLOOR, CEIL, TRUNC, SIGN, STEP)


def _apply(node: Node, ranges: Ranges) -> Node | None:
    is_float = node.type.kind == "float"
    if not node.type.is_numeric or node.op in (MIN, MAX, CLAMP) or (is_float and node.op not in _STEPPED):
        return None
    range_ = as_seen_in(node.mode, ranges.of(node))
    if EITHER in range_ and node.op in COMPARISONS and may_be_real(node.mode):
        range_ = narrowed(range_, ranges.compared(node, over_reals=True))
    if any(x.low != x.high or x.taint for x in range_):
        return None
    if is_float and not node.mode & SPECIALS and any(x.low == 0 for x in range_):
        return None  # a range does not give the sign of a zero
    return constant(node.type, [x.low + 0 for x in range_])


RANGES = InPlaceRewrite(
    name="ranges",
    identity="x => c  if the range of x is [c, c]",
    summary="Replaces a value with a constant, where range analysis leaves it only that one.",
    apply=_apply,
)
