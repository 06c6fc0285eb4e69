"""Finds the operations whose exact rounding is the point of them."""

from collections.abc import Sequence

from rewriter.ir.fold import GUARD_TOLERANCE
from rewriter.ir.intervals import MAY_BE_UNDEFINED, epsilon
from rewriter.ir.node import Node, postorder, working_bits
from rewriter.ir.numbers import SMALLEST_NORMAL
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.arithmetic import ADD, DIV, FMA, MOD, MUL, NEG
from rewriter.ir.operators.common import CEIL, CLAMP, FLOOR, FRACT, MAX, TRUNC
from rewriter.ir.operators.geometric import CROSS, DOT, LENGTH, NORMALIZE, REFLECT
from rewriter.ir.operators.logic import COMPARISONS
from rewriter.ir.operators.matrix import MATMUL
from rewriter.ir.operators.structure import CONVERT, SPLAT
from rewriter.ir.ranges import Ranges
from rewriter.ir.shuffle import lanes_of, scalar_of

_SCALING = (MUL, DIV, NEG, SPLAT)
_LINEAR = (ADD, *_SCALING)
_PRODUCTS = (MUL, DIV, DOT, CROSS, MATMUL, REFLECT)
_PLAIN_SCALE = 2**16  # a factor beyond this, or below its reciprocal, is taken to be there for the range
_SMALL_HALF_FLOAT = 8  # five such factors still fit
_LEAST_RECIPROCAL = 2**-16  # nearly every smaller number is close to the reciprocal of some integer


def constant_components(nodes: Sequence[Node]) -> list[float]:
    """The magnitudes of the components of these floats that are constant."""
    sources = []
    for node in nodes:
        if node.type.kind == "float" and node.op.moves:
            sources += [source for source, _ in lanes_of(node)] if node.type.is_vector else [node]
    sources += [x for leaf in sources if leaf.op is VARIABLE for x in getattr(leaf.detail, "constants", ())]
    return [abs(x) for source in sources if source.is_constant for x in source.value]


def adds_a_guard(node: Node) -> bool:
    """An addend so large that it rounds on purpose, or so small that any regrouping could lose it."""
    if node.op not in (ADD, FMA) or node.type.kind != "float":
        return False
    half_ulp_of_one = epsilon(working_bits(node)) / 2
    large, small = 1 / (4 * half_ulp_of_one), half_ulp_of_one / GUARD_TOLERANCE
    addends = node.args if node.op is ADD else node.args[2:]
    return any(x >= min(large, 2**22) or 0 < x < small for x in constant_components(addends))


def delicate_operations(order: Sequence[Node], ranges: Ranges) -> set[Node]:
    """The operations that their users, or their magnitudes, forbid to be regrouped."""
    return {
        *_sums_that_hold_a_domain(order, ranges),
        *_delicate_quotients(order, ranges),
        *_scales_that_hold_a_range(order),
        *_half_floats_near_overflow(order, ranges),
    }


def _sums_that_hold_a_domain(order: Sequence[Node], ranges: Ranges) -> set[Node]:
    """The differences whose exact form keeps an operand in its domain.

    `sqrt((max(x, 0.1) - 0.1) * 3.0)` is always defined. With the 3.0 multiplied in, it can be NaN.
    A test of `x` can stand in for the `max`.
    """
    always, sometimes = [], []
    for node in order:
        if node.op.domain and node.op.bounds and node.type.kind == "float":
            operand = node.args[1] if node.op in (DIV, MOD) else node.args[0]
            if operand.op in _LINEAR and all(x.doubt != MAY_BE_UNDEFINED for x in ranges.of(node)):
                always.append(operand)
            elif operand.op in _SCALING:
                sometimes.append(operand)
    tested = {x for node in order if node.op in COMPARISONS for x in node.args if not x.is_constant}
    return _differences_in(always, ranges) | {
        node
        for node in _differences_in(sometimes if tested else [], ranges)
        if node in tested or not tested.isdisjoint(map(_unsigned, node.args))
    }


def _differences_in(operands: Sequence[Node], ranges: Ranges) -> set[Node]:
    def ends_the_search(node: Node) -> bool:
        return node.op not in _LINEAR or (node.op is MUL and node.args[0] is node.args[1])

    return {
        node
        for node in postorder(operands, ends_the_search)
        if node.op is ADD
        and any(min(a.low, b.low) < 0 < max(a.high, b.high) for a, b in zip(*map(ranges.of, node.args)))
    }


def _delicate_quotients(order: Sequence[Node], ranges: Ranges) -> set[Node]:
    """`floor(x / 41.0)`, which a reciprocal gets wrong at 41, and `a / max(x, 1e-30)`, whose divisor would
    underflow in a product with another.
    """
    truncating = (
        x for x in order if x.op in (FLOOR, CEIL, TRUNC, FRACT) or (x.op is CONVERT and x.type.is_integer)
    )
    found = {x for node in truncating for x in node.args if _divides_by_a_constant(x)}
    for node in order:
        divisor = _unsplat(node.args[1]) if node.op is DIV else None
        if divisor and divisor.op in (MAX, CLAMP, ADD) and node.type.kind == "float":
            tiny = SMALLEST_NORMAL[working_bits(node)] ** (1 / 3)
            if any(0 < x.low < tiny for x in ranges.of(divisor)):
                found.add(node)
    return found


def _divides_by_a_constant(node: Node) -> bool:
    """As `x / 289.0`, or as `x * (1.0 / 289.0)`, whose reciprocal is rounded."""
    if node.op is not MUL:
        return node.op is DIV and node.args[1].is_constant
    divisors = (1 / x for x in constant_components(node.args) if _LEAST_RECIPROCAL < x < 1)
    return any(0 < abs(x - round(x)) < x * epsilon(32) for x in divisors)


def _scales_that_hold_a_range(order: Sequence[Node]) -> set[Node]:
    """They let a square fit: `length(v / max(a, b))`, or `length(v * 0.01)` in half floats."""
    squared = (
        node.args[0]
        for node in order
        if node.op in (LENGTH, NORMALIZE) or (node.op is DOT and node.args[0] is node.args[1])
    )
    return {x for x in squared if x.op in (MUL, DIV) and (working_bits(x) < 32 or _rescales(x))}


def _rescales(node: Node) -> bool:
    if any(x.op is DIV and _unsplat(x.args[1]).op is MAX for x in (node, *map(_unsplat, node.args))):
        return True
    return any(x and not 1 / _PLAIN_SCALE <= x <= _PLAIN_SCALE for x in constant_components(node.args))


def _half_floats_near_overflow(order: Sequence[Node], ranges: Ranges) -> set[Node]:
    """What brings large numbers down before a product, which could not hold them: `x / w * (y / h)`."""
    factors = {
        _unsigned(_unsplat(arg))
        for node in order
        if node.op in _PRODUCTS and node.type.kind == "float" and working_bits(node) < 32
        for arg in node.args
    }
    return {
        node
        for node in factors
        if (node.op is NORMALIZE or (node.op is DIV and not node.args[1].is_constant))
        and working_bits(node) < 32
        and any(max(-x.low, x.high) > _SMALL_HALF_FLOAT for x in ranges.of(node.args[-1]))
    }


def _unsplat(node: Node) -> Node:
    return scalar_of(node) or node


def _unsigned(node: Node) -> Node:
    return node.args[0] if node.op is NEG else node
