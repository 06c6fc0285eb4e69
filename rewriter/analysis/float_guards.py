"""Finds the operations whose exact rounding is the point of them."""

import math
from collections.abc import Sequence

from rewriter.analysis.leaf_facts import LeafFacts
from rewriter.analysis.ranges import Ranges
from rewriter.ir.fold import GUARD_TOLERANCE
from rewriter.ir.intervals import MAY_BE_UNDEFINED, epsilon
from rewriter.ir.node import Node, postorder, working_bits
from rewriter.ir.numbers import SMALLEST_NORMAL
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.arithmetic import ADD, DIV, FMA, MOD, MUL, NEG
from rewriter.ir.operators.common import ABS, CEIL, CLAMP, FLOOR, FRACT, MAX, MIN, TRUNC
from rewriter.ir.operators.geometric import CROSS, DOT, LENGTH, NORMALIZE, REFLECT
from rewriter.ir.operators.logic import COMPARISONS, SELECT
from rewriter.ir.operators.matrix import MATMUL
from rewriter.ir.operators.structure import CONVERT, SPLAT, SWIZZLE
from rewriter.ir.shuffle import lanes_of, scalar_of

_LINEAR = (ADD, MUL, DIV, NEG, SPLAT)
_BOUNDING = (MAX, CLAMP, ADD)
_CHOOSING = (MIN, MAX, CLAMP, SELECT)
_TRUNCATING = (FLOOR, CEIL, TRUNC, FRACT, MOD)
_PRODUCTS = (MUL, DIV, DOT, CROSS, MATMUL, REFLECT)
_PLAIN_SCALE = 2**16  # a factor beyond this, or below its reciprocal, is taken to be there for the range
_PLAIN_HALF_SCALE = 2**6  # likewise, in half floats
_MOST_MERGED_DIVISORS = 5
_SMALL_HALF_FLOAT = 8  # five such factors still fit
_LEAST_RECIPROCAL = 2**-16  # nearly every smaller number is close to the reciprocal of some integer


def constant_components(nodes: Sequence[Node], facts: LeafFacts) -> list[float]:
    """The magnitudes of the components of these floats that are constant."""
    sources = []
    for node in nodes:
        if node.type.kind == "float" and node.op.moves:
            sources += [source for source, _ in lanes_of(node)] if node.type.is_vector else [node]
    sources += [x for leaf in sources if leaf.op is VARIABLE for x in facts.of(leaf).constants]
    return [abs(x) for source in sources if source.is_constant for x in source.value]


def adds_a_guard(node: Node, facts: LeafFacts) -> bool:
    """An addend so large that it rounds on purpose, or so small that any regrouping could lose it."""
    if node.op not in (ADD, FMA) or node.type.kind != "float":
        return False
    half_ulp_of_one = epsilon(working_bits(node)) / 2
    large, small = 1 / (4 * half_ulp_of_one), half_ulp_of_one / GUARD_TOLERANCE
    addends = node.args if node.op is ADD else node.args[2:]
    return any(x >= min(large, 2**22) or 0 < x < small for x in constant_components(addends, facts))


def tiny_bounds(node: Node, facts: LeafFacts) -> list[Node]:
    """The constants by which `max(x, 1e-20)` or `abs(x) + 1e-20` barely keeps away from zero."""
    sources = _sources(node) if node.type.kind == "float" else ()
    return [
        x for y in sources if y.op in _BOUNDING for x in y.args if x.is_constant and _is_tiny([x], y, facts)
    ]


def delicate_operations(order: Sequence[Node], ranges: Ranges) -> set[Node]:
    """The operations that their users, or their magnitudes, forbid to be regrouped."""
    tests = [node for node in order if node.op in COMPARISONS and node.args[0].type.kind == "float"]
    return {
        *(node for node in order if _cancels_to_zero(node, ranges)),
        *_sums_that_hold_a_domain(order, tests, ranges),
        *_barely_guarded_quotients(order, tests, ranges),
        *_scales_that_hold_a_range(order, ranges.leaf_facts),
        *_half_floats_near_overflow(order, ranges),
    }


def truncated_values(order: Sequence[Node], given: Sequence[Node]) -> list[Node]:
    """Those whose fraction is cut off or kept, as that of the `given` ones is."""
    operands = [x.args[0] for x in order if x.op in _TRUNCATING or (x.op is CONVERT and x.type.is_integer)]
    reached = {*operands, *given}
    for node in reversed(order if reached else ()):
        if node in reached and (node.op.moves or node.op in (*_CHOOSING, NEG, ABS)):
            reached.update(node.args)
    return [node for node in order if node in reached and node.type.innermost.kind in ("float", "struct")]


def _cancels_to_zero(node: Node, ranges: Ranges) -> bool:
    """`max(x, 0.1) - 0.1` is never negative. With a factor multiplied in, it can be."""
    if not _has_inexact_offset(node, ranges.leaf_facts):
        return False
    return any(0 in (x.low, x.high) for x in ranges.of(node)) and _is_difference(node, ranges)


def _has_inexact_offset(node: Node, facts: LeafFacts) -> bool:
    """A power of two can be multiplied out with no rounding."""
    return node.op is ADD and any(
        x and math.frexp(x)[0] != 0.5 for x in constant_components(node.args, facts)
    )


def _is_difference(node: Node, ranges: Ranges) -> bool:
    pairs = zip(*map(ranges.of, node.args)) if node.op is ADD else ()
    return any(min(a.low, b.low) < 0 < max(a.high, b.high) for a, b in pairs)


def _sums_that_hold_a_domain(order: Sequence[Node], tests: Sequence[Node], ranges: Ranges) -> set[Node]:
    """The differences whose exact form keeps an operand in its domain, as in `sqrt((x - 0.1) * 3.0)`.

    Either ranges show that they do, or a test may: one of `x` here, or one in a caller.
    """
    always, sometimes = [], []
    for node in order:
        if node.op.domain and node.op.bounds and node.type.kind == "float":
            operand = node.args[1] if node.op in (DIV, MOD) else node.args[0]
            if operand.op in _LINEAR and all(x.taint != MAY_BE_UNDEFINED for x in ranges.of(node)):
                always.append(operand)
            elif operand.op is not ADD:
                sometimes.append(operand)
    tested = {x for test in tests for arg in test.args for x in _sources(arg) if not x.is_constant}
    return _differences_in(always, ranges) | {
        node
        for node in _differences_in(sometimes, ranges)
        if not tested.isdisjoint([node, *(x for arg in node.args for x in _sources(_unsigned(arg)))])
        or (
            _has_inexact_offset(node, ranges.leaf_facts)
            and any(x.op is NEG or _is_negative_constant(x) for x in node.args)
        )
    }


def _differences_in(operands: Sequence[Node], ranges: Ranges) -> set[Node]:
    def ends_the_search(node: Node) -> bool:
        passes_sign = node.op in (*_LINEAR, MIN, SELECT) or node.op.moves
        return not passes_sign or node.type.kind != "float" or _is_square(node)

    return {node for node in postorder(operands, ends_the_search) if _is_difference(node, ranges)}


def _barely_guarded_quotients(order: Sequence[Node], tests: Sequence[Node], ranges: Ranges) -> set[Node]:
    """The divisor of `a / max(x, 1e-30)` would underflow in a product with others."""
    tested = {
        x
        for test in tests
        if _is_tiny(test.args, test, ranges.leaf_facts)
        for arg in test.args
        for x in _sources(_unsigned(arg))
    }

    def is_barely_guarded(divisor: Node, quotient: Node) -> bool:
        if divisor.op in _BOUNDING and any(0 < x.low < _tiny(quotient) for x in ranges.of(divisor)):
            return True
        return not divisor.is_constant and (
            divisor in tested or _is_tiny([divisor], quotient, ranges.leaf_facts)
        )

    quotients = (node for node in order if node.op is DIV and node.type.kind == "float")
    return {x for x in quotients if any(is_barely_guarded(divisor, x) for divisor in _sources(x.args[1]))}


def _tiny(operation: Node) -> float:
    return float(SMALLEST_NORMAL[working_bits(operation)] ** (1 / _MOST_MERGED_DIVISORS))


def _is_tiny(constants: Sequence[Node], operation: Node, facts: LeafFacts) -> bool:
    return any(0 < x < _tiny(operation) for x in constant_components(constants, facts))


def divides_by_a_constant(node: Node, facts: LeafFacts) -> bool:
    """As `x / 41.0`, or as `x * (1.0 / 41.0)`. Under `floor`, any other form may be wrong at 41."""
    if node.op is not MUL:
        return node.op is DIV and node.args[1].is_constant
    divisors = (1 / x for x in constant_components(node.args, facts) if _LEAST_RECIPROCAL < x < 1)
    return any(0 < abs(x - round(x)) < x * epsilon(32) for x in divisors)


def _scales_that_hold_a_range(order: Sequence[Node], facts: LeafFacts) -> set[Node]:
    """They let a square fit: `length(v / max(a, b))`, or `length(v * 0.01)` in half floats."""
    squared = [x.args[0] for x in order if x.op in (LENGTH, NORMALIZE) or (x.op is DOT and _is_square(x))]
    squared += [x for node in squared if node.op is CROSS for x in node.args]
    in_half_floats = {x for x in squared if x.op in (MUL, DIV) and working_bits(x) < 32}
    squared += [x.args[0] for x in order if x.op is MUL and _is_square(x)]
    return in_half_floats | {x for x in squared if x.op in (MUL, DIV) and _rescales(x, facts)}


def _rescales(node: Node, facts: LeafFacts) -> bool:
    if any(x.op is DIV and _unsplat(x.args[1]).op is MAX for x in (node, *map(_unsplat, node.args))):
        return True
    return _has_factor_beyond(_PLAIN_SCALE, node, facts)


def _has_factor_beyond(limit: float, node: Node, facts: LeafFacts) -> bool:
    return any(x and not 1 / limit <= x <= limit for x in constant_components(node.args, facts))


def _half_floats_near_overflow(order: Sequence[Node], ranges: Ranges) -> set[Node]:
    """What brings large numbers down before a product, which could not hold them: `x / w * (y / h)`."""
    factors = {
        _unsigned(_unsplat(arg))
        for node in order
        if node.op in _PRODUCTS and node.type.kind == "float" and working_bits(node) < 32
        for arg in node.args
    }

    def is_large(node: Node) -> bool:
        return not node.is_constant and any(max(-x.low, x.high) > _SMALL_HALF_FLOAT for x in ranges.of(node))

    def brings_down(node: Node) -> bool:
        if node.op in (MUL, DIV) and _has_factor_beyond(_PLAIN_HALF_SCALE, node, ranges.leaf_facts):
            return any(map(is_large, node.args))
        return node.op in (NORMALIZE, DIV) and is_large(node.args[-1])

    return {node for node in factors if working_bits(node) < 32 and brings_down(node)}


def _is_square(node: Node) -> bool:
    return node.op in (MUL, DOT) and node.args[0] is node.args[1]


def _is_negative_constant(node: Node) -> bool:
    return node.is_constant and min(node.value) < 0


def _sources(node: Node) -> list[Node]:
    """What its components come from."""
    return [source for source, _ in lanes_of(node)] if node.type.is_vector or node.op is SWIZZLE else [node]


def _unsplat(node: Node) -> Node:
    return scalar_of(node) or node


def _unsigned(node: Node) -> Node:
    return node.args[0] if node.op in (NEG, ABS) else node
