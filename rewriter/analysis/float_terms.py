"""Helpers that look at the terms and factors of float operations."""

import math
from collections.abc import Iterable

from rewriter.ir.node import Node, working_bits
from rewriter.ir.operators.arithmetic import ADD, FMA, MUL, NEG
from rewriter.ir.operators.common import ABS, MIX, SMOOTHSTEP
from rewriter.ir.operators.geometric import DISTANCE
from rewriter.ir.operators.structure import SPLAT, SWIZZLE
from rewriter.ir.shuffle import lanes_of

SUMS = (ADD, FMA, MIX)  # drivers subtract in a `mix`
CANCELLING = (*SUMS, DISTANCE, SMOOTHSTEP)  # those two subtract their first operand from the others
WIDEST_SCALE, _WIDEST_HALF_SCALE = 2**16, 2**6


def constants_in(nodes: Iterable[Node]) -> list[float]:
    """Return the magnitudes of those components of these floats that are constant."""
    moves = [x for x in nodes if x.type.kind == "float" and x.op.moves]
    sources = [source for x in moves for source, _ in (lanes_of(x) if x.type.is_vector else [(x, 0)])]
    return [abs(x) for source in sources if source.is_constant for x in source.value]


def is_inexact_factor(magnitude: float) -> bool:
    """Whether a product with it can round, as one with zero or a power of two cannot."""
    return math.frexp(magnitude)[0] not in (0, 0.5)


def is_plain_power_of_two(node: Node) -> bool:
    """Whether it is a constant by which a product neither rounds, nor moves far within the range."""
    if not node.is_constant or node.type.kind != "float" or node.type.bits < 32:
        return False
    return all(
        1 / _WIDEST_HALF_SCALE <= abs(x) <= _WIDEST_HALF_SCALE and not is_inexact_factor(abs(x))
        for x in node.value
    )


def is_subtraction(node: Node) -> bool:
    """Whether this is a sum with a negated term, or a negative constant."""
    return node.op is ADD and any(x.op is NEG or (x.is_constant and min(x.value) < 0) for x in node.args)


def mix_as_difference(node: Node) -> Node:
    """Spell out `mix(a, b, t)` as drivers often compute it: `a + (b - a) * t`. Any other node stays."""
    if node.op is not MIX:
        return node
    (a, b, t), (add, multiply, negate) = node.args, (node.head._replace(op=op) for op in (ADD, MUL, NEG))
    return add(a, multiply(add(b, negate(a)), t))


def plain_scale(node: Node) -> float:
    """Return the factor beyond which, or below whose reciprocal, a scale is there for the range."""
    return _WIDEST_HALF_SCALE if working_bits(node) < 32 else WIDEST_SCALE


def unwrapped(node: Node) -> Node:
    """Return the node under any negation, `abs`, splat or swizzle, which keep its magnitudes."""
    while node.op in (NEG, ABS, SPLAT, SWIZZLE):
        node = node.args[0]
    return node


def has_factor_beyond(limit: float, node: Node) -> bool:
    """Whether it has a constant operand above the limit, or below its reciprocal."""
    return any(x and not 1 / limit <= x <= limit for x in constants_in(node.args))
