"""Sums, products and quotients. There is no subtraction: `a - b` is `a + -b`, bit for bit."""

import math
import operator

from rewriter.ir import intervals, numbers
from rewriter.ir.intervals import EVERYTHING, UNDEFINED, Interval, epsilon, widened
from rewriter.ir.node import Node, working_bits
from rewriter.ir.numbers import Number
from rewriter.ir.operator import (
    BINARY,
    FLOATS,
    INTEGERS,
    NUMBERS,
    SIGNED,
    TERNARY,
    Operator,
    each,
    each_of,
    every,
    every_of,
    sig,
)

_ANY_SHAPE = "scalar vector matrix"
_DIVISION_ULPS = 4  # Vulkan allows 2.5

NEG = Operator(
    "neg",
    NUMBERS,
    sig("T -> T", _ANY_SHAPE),
    evaluate=each(operator.neg),
    bounds=each(intervals.negate),
    tracks_taint=True,
)
ADD = Operator(
    "add",
    NUMBERS,
    sig("T T -> T", _ANY_SHAPE),
    commutes=True,
    evaluate=each(operator.add),
    bounds=each(intervals.add),
)


def product_bounds(node: Node, a: Interval, b: Interval) -> Interval:
    """Return the range of the product of the node's first two operands, which may be a square."""
    return intervals.square(a) if node.args[0] is node.args[1] else intervals.multiply(a, b)


MUL = Operator(
    "mul",
    NUMBERS,
    sig("T T -> T", _ANY_SHAPE),
    commutes=True,
    evaluate=each(operator.mul),
    bounds=each_of(product_bounds),
)


def _quotient(a: Number, b: Number) -> Number:
    if isinstance(a, int):
        return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 0
    return a / b if b != 0 or isinstance(a, float) else numbers.like(a, math.nan)


def _quotient_is_defined(node: Node, a: Number, b: Number) -> bool:
    overflows = node.type.kind == "int" and b == -1 and a == node.type.limits[0]
    return bool(b != 0) and not overflows


def _quotient_bounds(node: Node, a: Interval, b: Interval) -> Interval:
    if node.type.kind == "float":
        return widened(intervals.divide(a, b), _DIVISION_ULPS * epsilon(working_bits(node)))
    return EVERYTHING if b.holds(0) else intervals.spanning(_quotient(x, y) for x in a[:2] for y in b[:2])


DIV = Operator(
    "div",
    NUMBERS,
    sig("T T -> T", _ANY_SHAPE),
    evaluate=each(_quotient),
    domain=every_of(_quotient_is_defined),
    bounds=each_of(_quotient_bounds),
)
REM = Operator(
    "rem",
    INTEGERS,
    BINARY,
    evaluate=each(lambda a, b: a % b if b else 0),
    domain=every(lambda a, b: a >= 0 and b > 0),
    bounds=each(lambda a, b: Interval(0, min(a.high, b.high - 1)) if a.low >= 0 < b.low else EVERYTHING),
)


def _truncated_remainder(a: Number, b: Number) -> Number:
    quotient = _quotient(a, b)
    return a - b * (quotient if isinstance(quotient, int) else numbers.trunc(quotient))


# HLSL's `%`, which has the sign of its dividend.
TRUNCATED_REM = Operator(
    "truncated_rem",
    SIGNED,
    BINARY,
    evaluate=each(_truncated_remainder),
    domain=every_of(_quotient_is_defined),
)


def _mod_bounds(node: Node, x: Interval, y: Interval) -> Interval:
    if y.holds(0):
        return UNDEFINED
    quotient = intervals.fitted(_quotient_bounds(node, x, y), node.type)
    multiple = intervals.multiply(y, intervals.add(quotient, Interval(-1, 0)))
    if intervals.fitted(multiple, node.type).is_unbounded:
        return EVERYTHING
    # The quotient can round across an integer, so the result strays by an error that grows with x.
    error = 2 * _DIVISION_ULPS * epsilon(working_bits(node)) * (x.magnitude + y.magnitude)
    return Interval(min(y.low, 0) - error, max(y.high, 0) + error)


MOD = Operator(
    "mod",
    FLOATS,
    BINARY,
    evaluate=each(lambda x, y: x - y * numbers.floor(_quotient(x, y))),
    domain=every(lambda _, y: y != 0),
    bounds=each_of(_mod_bounds),
)


def _fma_bounds(node: Node, a: Interval, b: Interval, c: Interval) -> Interval:
    product = product_bounds(node, a, b)
    if node.type.bits == 64:  # narrower products are exact in Python's floats
        product = widened(product, epsilon(64))
    return intervals.add(intervals.fitted(product, node.type), c)


FMA = Operator("fma", FLOATS, TERNARY, evaluate=each(numbers.fused_multiply_add), bounds=each_of(_fma_bounds))
