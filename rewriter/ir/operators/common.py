"""GLSL's common functions: signs, rounding, limits and blends."""

import math
from collections.abc import Callable

from rewriter.ir import intervals, numbers
from rewriter.ir.intervals import EITHER, EVERYTHING, MAY_BE_UNDEFINED, UNDEFINED, Interval, epsilon
from rewriter.ir.node import Node, working_bits
from rewriter.ir.numbers import LARGEST_FINITE, SMALLEST_NORMAL, Number, like, maximum, minimum
from rewriter.ir.operator import (
    BINARY,
    FLOATS,
    NUMBERS,
    SIGNED,
    TERNARY,
    UNARY,
    Operator,
    each,
    each_of,
    every,
    every_of,
    sig,
)


def _sign(x: Number) -> Number:
    return like(x, 1 if x > 0 else -1 if x < 0 else 0) if x == x else x


def _staircase(
    name: str, function: Callable[[Number], Number], domain: Callable[..., bool] | None = None
) -> Operator:
    bounds = each(lambda x: intervals.image(function, x))
    return Operator(name, FLOATS, UNARY, evaluate=each(function), domain=domain, bounds=bounds)


ABS = Operator("abs", SIGNED, UNARY, evaluate=each(abs), bounds=each(intervals.absolute), tracks_taint=True)
SIGN = Operator("sign", SIGNED, UNARY, evaluate=each(_sign), bounds=each(lambda x: intervals.image(_sign, x)))
FLOOR = _staircase("floor", numbers.floor)
CEIL = _staircase("ceil", numbers.ceil)
TRUNC = _staircase("trunc", numbers.trunc)
ROUND_EVEN = _staircase("roundEven", numbers.round_even)
ROUND = Operator(
    "round",
    FLOATS,
    UNARY,
    evaluate=each(numbers.round_even),
    domain=every(lambda x: abs(x - numbers.trunc(x)) != 0.5),  # the driver chooses which way a half goes
    bounds=each(lambda x: Interval(numbers.ceil(x.low - 0.5), numbers.floor(x.high + 0.5))),
)
ROUNDINGS = (FLOOR, CEIL, TRUNC, ROUND_EVEN, ROUND)
FRACT = Operator(
    "fract",
    FLOATS,
    UNARY,
    evaluate=each(lambda x: x - numbers.floor(x)),
    bounds=each(lambda _: Interval(0.0, 1.0)),  # a tiny negative operand rounds up to 1
)
MIN = Operator(
    "min",
    NUMBERS,
    BINARY,
    commutes=True,
    evaluate=each(minimum),
    bounds=each(intervals.minimum),
    tracks_taint=True,
)
MAX = Operator(
    "max",
    NUMBERS,
    BINARY,
    commutes=True,
    evaluate=each(maximum),
    bounds=each(intervals.maximum),
    tracks_taint=True,
)


def _clamp_bounds(x: Interval, low: Interval, high: Interval) -> Interval:
    if low.high > high.low or MAY_BE_UNDEFINED in (low.taint, high.taint):
        return UNDEFINED
    return intervals.minimum(intervals.maximum(x, low), high)


CLAMP = Operator(
    "clamp",
    NUMBERS,
    TERNARY,
    evaluate=each(lambda x, low, high: minimum(maximum(x, low), high)),
    domain=every(lambda _, low, high: not low > high),
    bounds=each(_clamp_bounds),
    tracks_taint=True,
)


def _mix_bounds(node: Node, x: Interval, y: Interval, t: Interval) -> Interval:
    if not t.within(0, 1):
        return EVERYTHING
    # Drivers compute `x + (y - x) * t`, which can overshoot an end, but never crosses zero to do so.
    ends = intervals.hull((x, y))
    error = 4 * epsilon(working_bits(node)) * ends.magnitude
    low, high = ends.low - error, ends.high + error
    return intervals.spanning(
        (max(low, 0) if ends.low >= 0 else low, min(high, 0) if ends.high <= 0 else high)
    ).tainted_if(ends.high - ends.low > LARGEST_FINITE[working_bits(node)])


MIX = Operator(
    "mix", FLOATS, TERNARY, evaluate=each(lambda x, y, t: x * (1 - t) + y * t), bounds=each_of(_mix_bounds)
)
STEP = Operator(
    "step",
    FLOATS,
    BINARY,
    evaluate=each(lambda edge, x: like(x, 0 if x < edge else 1)),
    bounds=each(lambda edge, x: intervals.opposite(intervals.less(x, edge))),
    tracks_taint=True,
)


def _smoothstep(start: Number, end: Number, x: Number) -> Number:
    if end - start == 0:
        return like(x, math.nan)
    t = minimum(maximum((x - start) / (end - start), like(x, 0)), like(x, 1))
    return t * t * (3 - 2 * t)


def _smoothstep_bounds(node: Node, start: Interval, end: Interval, x: Interval) -> Interval:
    if not start.high < end.low:
        return UNDEFINED
    # Its quotient is NaN where both differences overflow, or both are flushed to zero.
    bits, operands = working_bits(node), intervals.hull((start, end, x))
    overflows = operands.high - operands.low > LARGEST_FINITE[bits]
    return Interval(0.0, 1.0).tainted_if(overflows or end.low - start.high < SMALLEST_NORMAL[bits])


SMOOTHSTEP = Operator(
    "smoothstep",
    FLOATS,
    TERNARY,
    evaluate=each(_smoothstep),
    domain=every(lambda start, end, _: not start >= end),
    bounds=each_of(_smoothstep_bounds),
)
IS_NAN = Operator(
    "isnan",
    FLOATS,
    sig("T -> B"),
    evaluate=each(lambda x: x != x),
    bounds=each(lambda x: intervals.decided(False, True, x)),
)
IS_INF = Operator(
    "isinf",
    FLOATS,
    sig("T -> B"),
    evaluate=each(lambda x: abs(x) == math.inf),
    bounds=each(lambda x: EITHER if x.is_unbounded else intervals.decided(False, True, x)),
)


def _ldexp(x: Number, exponent: int) -> Number:
    if not isinstance(x, float):
        return x.context.ldexp(x, exponent)
    try:
        return math.ldexp(x, exponent)
    except OverflowError:
        return math.copysign(math.inf, x)


def _ldexp_is_defined(node: Node, x: Number, exponent: int) -> bool:
    greatest_exponent = {16: 16, 32: 128, 64: 1024}[node.type.bits]
    return exponent <= greatest_exponent and not math.isinf(numbers.fit(_ldexp(x, exponent), node.type))


LDEXP = Operator("ldexp", FLOATS, sig("T I -> T"), evaluate=each(_ldexp), domain=every_of(_ldexp_is_defined))
