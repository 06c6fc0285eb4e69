"""Bounds on the result of an operation, as linear forms in its operands.

    min(a, b) <= a            floor(x) > x - 1            x & m <= x  where x >= 0

They hold of the floats and the wrapping integers that are computed, unless they are asked for over the reals.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction

from rewriter.analysis.linear_forms import Form, form_of, operand_lanes
from rewriter.analysis.ranges import Ranges, as_seen_in
from rewriter.ir.intervals import Interval, epsilon
from rewriter.ir.node import Node, working_bits
from rewriter.ir.numbers import SMALLEST_NORMAL
from rewriter.ir.operator import Operator
from rewriter.ir.operators.arithmetic import ADD, DIV, MUL, NEG, REM
from rewriter.ir.operators.bits import BIT_AND, BIT_NOT, BIT_OR, BIT_XOR, SHIFT_LEFT, SHIFT_RIGHT
from rewriter.ir.operators.common import (
    ABS,
    CEIL,
    CLAMP,
    FLOOR,
    FRACT,
    MAX,
    MIN,
    MIX,
    ROUND,
    ROUND_EVEN,
    TRUNC,
)
from rewriter.ir.operators.logic import SELECT
from rewriter.ir.operators.structure import CONVERT
from rewriter.ir.shuffle import Lane

ABOVE, BELOW = 1, -1
Bound = list[Form]  # at every input, at least one of these is a bound
_Bounds = Iterator[Bound]
_SLACK = 4  # ulps of a rounded operation's operands, which leaves room to fuse or regroup it


class Operation:
    """One component of an operation, with the forms and intervals of its operands."""

    def __init__(self, lane: Lane, ranges: Ranges, is_over_reals: bool) -> None:
        (self.node, at), self.ranges, self.is_over_reals = lane, ranges, is_over_reals
        self.is_bounded = not ranges.of(self.node)[at].is_unbounded
        self.lanes = operand_lanes(lane)
        self.forms = [form_of(x) for x in self.lanes]
        self.intervals = [as_seen_in(self.node.mode, ranges.of(x))[at] for x, at in self.lanes]

    @property
    def is_exact(self) -> bool:
        """Whether it gives the mathematical result, with no rounding and no wrapping."""
        if self.node.type.kind == "float":
            return self.is_over_reals
        bounds, operands = self.node.op.bounds, ([x] for x in self.intervals)
        return bool(bounds and bounds(self.node, *operands)[0].within(*self.node.type.limits))

    def bounds(self, side: int) -> _Bounds:
        """Yield the bounds on one side, `ABOVE` or `BELOW`, with the tightest first."""
        if self.node.type.kind == "float" or self.ranges.stays_in_domain(self.node):
            yield from _BOUNDS[self.node.op](self, side)

    def near(self, form: Form, magnitude: float, side: int) -> _Bounds:
        """Yield the bound on a result that is `form`, but for rounding or wrapping."""
        if self.is_exact:
            yield [form]
        elif self.node.type.kind == "float" and self.is_bounded:
            width = working_bits(self.node)
            error = _SLACK * epsilon(width) * magnitude + SMALLEST_NORMAL[width]
            if math.isfinite(error):
                yield [form.offset(side * error)]


def _toward(x: Interval, side: int) -> float:
    """The end of the interval on that side."""
    return x.high if side == ABOVE else x.low


def sign_of(x: Interval) -> int:
    """Return 1 for an interval with nothing below zero, -1 for one with nothing above, and otherwise 0."""
    return 1 if x.low >= 0 else -1 if x.high <= 0 else 0


def _negation(op: Operation, _: int) -> _Bounds:
    if op.node.type.kind == "float" or op.is_exact:
        yield [op.forms[0].times(-1)]


def _sum(op: Operation, side: int) -> _Bounds:
    a, b = op.forms
    yield from op.near(a.plus(b), sum(x.magnitude for x in op.intervals), side)
    if op.node.type.kind == "float" and not op.is_exact:  # rounding never passes an operand
        yield from ([x] for x, other in zip(op.forms, op.intervals[::-1]) if side * _toward(other, side) <= 0)


def _product(op: Operation, side: int) -> _Bounds:
    magnitude = math.prod(x.magnitude for x in op.intervals)
    for x, own, other in zip(op.forms, op.intervals, op.intervals[::-1]):
        sign = sign_of(own)
        factor = _toward(other, side * sign)
        if x.terms and (sign or other.low == other.high) and math.isfinite(factor):
            yield from op.near(x.times(factor), magnitude, side)
        if x.terms and sign and op.node.type.kind == "float" and side * sign * (factor - 1) <= 0:
            yield [x]


def _shifted_left(op: Operation, side: int) -> _Bounds:
    x, count = op.intervals
    if op.is_exact and (sign_of(x) or count.low == count.high):
        yield [op.forms[0].times(1 << int(_toward(count, side * sign_of(x))))]


def _floored_quotient(x: Form, divisor: int, side: int) -> Bound:
    return [(x if side == ABOVE else x.offset(1 - divisor)).times(Fraction(1, divisor))]


def _shifted_right(op: Operation, side: int) -> _Bounds:
    x, count = op.intervals
    if sign_of(x) or count.low == count.high:
        yield _floored_quotient(op.forms[0], 1 << int(_toward(count, -side * sign_of(x))), side)


def _quotient(op: Operation, side: int) -> _Bounds:
    x, y = op.intervals
    if op.node.type.is_integer and x.low >= 0 < y.low:
        yield _floored_quotient(op.forms[0], int(_toward(y, -side)), side)
    elif op.node.type.kind == "float" and op.is_exact and not op.forms[1].terms and y.low:
        yield [op.forms[0].times(1 / Fraction(op.forms[1].constant))]


def _remainder(op: Operation, side: int) -> _Bounds:
    if side == ABOVE:
        yield from ([op.forms[0]], [op.forms[1].offset(-1)])


def _masked(op: Operation, side: int) -> _Bounds:
    """Clearing any bit but the sign lowers a number, and setting one raises it."""
    for x, own, mask in zip(op.forms, op.intervals, op.intervals[::-1]):
        if op.node.op is BIT_AND and side == ABOVE and (own.low >= 0 or mask.high < 0):
            yield [x]
        if op.node.op is BIT_OR and side == BELOW and (mask.low >= 0 or own.high < 0):
            yield [x]
    if op.node.op is not BIT_AND and side == ABOVE and all(x.low >= 0 for x in op.intervals):
        yield [op.forms[0].plus(op.forms[1])]


def _limit(op: Operation, side: int) -> _Bounds:
    yield from ([x] for x in op.forms) if (op.node.op is MIN) == (side == ABOVE) else [op.forms]


def _clamp(op: Operation, side: int) -> _Bounds:
    x, low, high = op.forms
    yield from ([high], [x, low]) if side == ABOVE else ([low], [x, high])


def _absolute(op: Operation, side: int) -> _Bounds:
    x, (interval,) = op.forms[0], op.intervals
    if side == ABOVE:
        yield [x.times(sign_of(interval))] if sign_of(interval) else [x, x.times(-1)]
    else:
        yield [x]  # also of the least integer, whose `abs` is itself
        yield from _negation(op, side) if op.node.type.kind == "float" or op.is_exact else ()


def _rounded(op: Operation, side: int) -> _Bounds:
    x, (interval,), ((source, at),) = op.forms[0], op.intervals, op.lanes
    reached = {FLOOR: ABOVE, CEIL: BELOW}.get(op.node.op, sign_of(interval))
    if op.ranges.integrality.of(source)[at]:
        yield [x]
    elif op.node.op in (ROUND, ROUND_EVEN):
        yield [x.offset(side / 2)]
    else:
        yield [x if side == reached else x.offset(side, is_strict=True)]


def _conversion(op: Operation, side: int) -> _Bounds:
    source, result = op.node.args[0].type, op.node.type
    if source.kind == "float" and result.is_integer:
        yield from _rounded(op, side)
    elif result.kind == "float" and source.kind == "float":
        yield from [op.forms] if working_bits(op.node) >= source.bits else ()
    elif result.kind == "float":
        yield from [op.forms] if op.intervals[0].magnitude * epsilon(working_bits(op.node)) <= 1 else ()
    elif result.is_integer and op.is_exact:
        yield op.forms


_BOUNDS: dict[Operator, Callable[[Operation, int], _Bounds]] = {
    NEG: _negation,
    ADD: _sum,
    MUL: _product,
    DIV: _quotient,
    REM: _remainder,
    SHIFT_LEFT: _shifted_left,
    SHIFT_RIGHT: _shifted_right,
    BIT_NOT: lambda op, _: iter([[op.forms[0].times(-1).offset(sum(op.node.type.limits))]]),
    **dict.fromkeys((BIT_AND, BIT_OR, BIT_XOR), _masked),
    **dict.fromkeys((MIN, MAX), _limit),
    CLAMP: _clamp,
    ABS: _absolute,
    SELECT: lambda op, _: iter([op.forms[1:]]),
    MIX: lambda op, _: iter([op.forms[:2]] * (op.is_exact and op.intervals[2].within(0, 1))),
    FRACT: lambda op, side: iter([op.forms] * (side == ABOVE and op.intervals[0].low >= 0)),
    **dict.fromkeys((FLOOR, CEIL, TRUNC, ROUND, ROUND_EVEN), _rounded),
    CONVERT: _conversion,
}


def has_bounds(node: Node) -> bool:
    """Whether `Operation.bounds` knows the node's operator."""
    return node.op in _BOUNDS
