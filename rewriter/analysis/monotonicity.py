"""Which operations keep or reverse the order of their operands."""

from collections.abc import Iterator
from typing import NamedTuple

from rewriter.analysis.linear_bounds import Operation, sign_of
from rewriter.analysis.linear_forms import Form
from rewriter.ir.operators import transcendental as functions
from rewriter.ir.operators.arithmetic import ADD, DIV, MUL
from rewriter.ir.operators.bits import SHIFT_LEFT, SHIFT_RIGHT
from rewriter.ir.operators.common import CEIL, FLOOR, ROUND_EVEN, SIGN, STEP, TRUNC
from rewriter.ir.operators.structure import CONVERT

_STAIRCASES = (FLOOR, CEIL, TRUNC, ROUND_EVEN, SIGN)
# The hardware approximates these, and so they are monotonic only over the reals.
_RISING = (
    *(functions.EXP, functions.EXP2, functions.LOG, functions.LOG2, functions.SQRT, functions.ASIN),
    *(functions.ATAN, functions.SINH, functions.TANH, functions.RADIANS, functions.DEGREES),
)
_FALLING = (functions.INVERSE_SQRT, functions.ACOS)


class Premise(NamedTuple):
    """Forms that must not be negative. If `keeps_strictness`, a positive one makes the order strict."""

    forms: list[Form]
    keeps_strictness: bool = False


def premises(lesser: Operation, greater: Operation) -> Iterator[Premise]:
    """Yield what is enough for `lesser <= greater`, of two operations with one head."""
    node = lesser.node
    op, is_float = node.op, node.type.kind == "float"
    if not is_float and not all(x.ranges.stays_in_domain(x.node) and x.is_exact for x in (lesser, greater)):
        return
    is_exact = lesser.is_exact
    for forms in (greater.forms, greater.forms[::-1]) if op.swapped is op else [greater.forms]:
        rises = [b.minus(a) for a, b in zip(lesser.forms, forms)]
        if op in (*_STAIRCASES, ADD) or (op is CONVERT and node.type.kind != "bool"):
            yield Premise(rises)
        elif op is STEP:
            yield Premise([rises[0].times(-1), rises[1]])
        elif op in (*_RISING, *_FALLING) and is_exact:
            yield Premise([rises[0].times(1 if op in _RISING else -1)], keeps_strictness=True)
        elif op in (MUL, SHIFT_LEFT, SHIFT_RIGHT) or (op is DIV and is_exact):
            for at in (0, 1) if op is MUL else [0]:
                scale = lesser.intervals[1 - at]
                if lesser.forms[1 - at] == forms[1 - at] and sign_of(scale):
                    is_strict = op is MUL and is_exact and not scale.holds(0)
                    yield Premise([rises[at].times(sign_of(scale))], is_strict)
