"""Finds the operations whose exact rounding is the point of them."""

from collections.abc import Sequence

from rewriter.ir.fold import GUARD_TOLERANCE
from rewriter.ir.intervals import MAY_BE_UNDEFINED, epsilon
from rewriter.ir.node import Node, working_bits
from rewriter.ir.numbers import SMALLEST_NORMAL
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.arithmetic import ADD, DIV, FMA, MOD, MUL, NEG
from rewriter.ir.operators.common import CEIL, CLAMP, FLOOR, FRACT, MAX, TRUNC
from rewriter.ir.operators.structure import CONVERT, SPLAT
from rewriter.ir.ranges import Ranges
from rewriter.ir.shuffle import lanes_of, scalar_of

_LINEAR = (ADD, MUL, DIV, NEG, SPLAT)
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


def sums_that_hold_a_domain(order: Sequence[Node], ranges: Ranges) -> set[Node]:
    """The differences whose exact form keeps an operand in its domain.

    `sqrt((max(x, 0.1) - 0.1) * 3.0)` is always defined. With the 3.0 multiplied in, it can be NaN.
    """
    partial = [node for node in order if node.op.domain and node.op.bounds and node.type.kind == "float"]
    operands = [(node, node.args[1] if node.op in (DIV, MOD) else node.args[0]) for node in partial]
    pending = [
        operand
        for node, operand in operands
        if operand.op in _LINEAR and all(x.doubt != MAY_BE_UNDEFINED for x in ranges.of(node))
    ]
    differences, seen = set(), set(pending)
    while pending:
        node = pending.pop()
        if node.op not in _LINEAR or (node.op is MUL and node.args[0] is node.args[1]):
            continue
        if node.op is ADD and any(
            min(a.low, b.low) < 0 < max(a.high, b.high) for a, b in zip(*map(ranges.of, node.args))
        ):
            differences.add(node)
        pending += set(node.args) - seen
        seen.update(node.args)
    return differences


def delicate_quotients(order: Sequence[Node], ranges: Ranges) -> set[Node]:
    """`floor(x / 41.0)`, which a reciprocal gets wrong at 41, and `a / max(x, 1e-30)`, whose divisor would
    underflow in a product with another.
    """
    truncating = (
        x for x in order if x.op in (FLOOR, CEIL, TRUNC, FRACT) or (x.op is CONVERT and x.type.is_integer)
    )
    found = {x for node in truncating for x in node.args if _divides_by_a_constant(x)}
    for node in order:
        divisor = scalar_of(node.args[1]) or node.args[1] if node.op is DIV else None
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
