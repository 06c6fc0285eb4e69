"""What stays protected without `--keep accuracy`: code whose constants show that its form is deliberate."""

import math
from collections.abc import Iterable, Sequence

from rewriter.analysis.ranges import Ranges
from rewriter.ir.fold import GUARD_TOLERANCE
from rewriter.ir.intervals import epsilon
from rewriter.ir.node import Node, postorder, working_bits
from rewriter.ir.operators.arithmetic import ADD, DIV, FMA, MUL, NEG
from rewriter.ir.operators.common import ABS, MAX, MIN
from rewriter.ir.operators.geometric import DOT
from rewriter.ir.operators.logic import COMPARISONS
from rewriter.ir.operators.structure import SPLAT, SWIZZLE
from rewriter.ir.shuffle import lanes_of

_HASH_FACTOR = 1000


def deliberate(order: Sequence[Node], fragile: Iterable[Node], ranges: Ranges) -> set[Node]:
    """Return the sums with a telling constant, and the `fragile` products in half floats or near one."""
    floats = [node for node in order if node.type.kind == "float"]
    tested = [arg for x in order if x.op in COMPARISONS and _has_extreme_constant(x) for arg in x.args]
    scaled = {*map(unwrapped, tested), *(x for x in floats if x.op is MAX and not x.args[1].is_constant)}
    scaled.update(filter(_has_extreme_constant, floats))
    partial = [x.args[x.op is DIV] for x in floats if x.op.domain and not x.op.moves]
    signed = postorder(partial, lambda x: not (x.op.moves or x.op in (ADD, MUL, DIV, NEG, MIN)))
    touching_zero = (x for x in floats if _has_inexact_offset(x) and any(0 in y[:2] for y in ranges.of(x)))
    return {
        *filter(_adds_a_guard, floats),
        *filter(_has_inexact_offset, signed),
        *touching_zero,
        *(
            x
            for x in fragile
            if x.op not in (ADD, NEG)
            and (working_bits(x) < 32 or x in scaled or unwrapped(x.args[-1]) in scaled)
        ),
    }


def hashes_and_cells(order: Sequence[Node]) -> set[Node]:
    """Return the nodes that depend on a hash's large factor, or on a division by a constant."""
    found: set[Node] = set()
    for node in order:
        factors = constants_in(node.args[:2]) if node.op in (MUL, DOT, FMA) else ()
        divides = (node.op is DIV and node.args[1].is_constant) or any(map(_is_reciprocal, factors))
        if divides or any(x >= _HASH_FACTOR for x in factors) or not found.isdisjoint(node.args):
            found.add(node)
    return found


def constants_in(nodes: Iterable[Node]) -> list[float]:
    """Return the magnitudes of those components of these floats that are constant."""
    moves = [x for x in nodes if x.type.kind == "float" and x.op.moves]
    sources = [source for x in moves for source, _ in (lanes_of(x) if x.type.is_vector else [(x, 0)])]
    return [abs(x) for source in sources if source.is_constant for x in source.value]


def is_inexact_factor(magnitude: float) -> bool:
    """Whether a product with it can round, as one with zero or a power of two cannot."""
    return math.frexp(magnitude)[0] not in (0, 0.5)


def is_subtraction(node: Node) -> bool:
    """Whether this is a sum with a negated term, or a negative constant."""
    return node.op is ADD and any(x.op is NEG or (x.is_constant and min(x.value) < 0) for x in node.args)


def plain_scale(node: Node) -> float:
    """Return the factor beyond which, or below whose reciprocal, a scale is there for the range."""
    return 2**6 if working_bits(node) < 32 else 2**16


def unwrapped(node: Node) -> Node:
    """Return what a node takes its magnitudes from."""
    while node.op in (NEG, ABS, SPLAT, SWIZZLE):
        node = node.args[0]
    return node


def _has_extreme_constant(node: Node) -> bool:
    return any(x and not 2**-16 <= x <= 2**16 for x in constants_in(node.args))


def _adds_a_guard(node: Node) -> bool:
    """Whether an addend is so large that it is there to round, or so small that regrouping could lose it."""
    half_ulp = epsilon(working_bits(node)) / 2
    addends = constants_in(node.args if node.op is ADD else node.args[2:] if node.op is FMA else ())
    return any(x >= min(1 / (4 * half_ulp), 2**22) or 0 < x < half_ulp / GUARD_TOLERANCE for x in addends)


def _has_inexact_offset(node: Node) -> bool:
    """`max(x, 0.1) - 0.1` is never negative. With a factor multiplied into both terms, it can be."""
    return is_subtraction(node) and any(map(is_inexact_factor, constants_in(node.args)))


def _is_reciprocal(x: float) -> bool:
    """Whether it is `1.0 / n` for a whole n that is no power of two. Nearly any tiny number would pass."""
    return 2**-16 < x < 1 and 0 < abs(1 / x - round(1 / x)) < epsilon(32) / x
