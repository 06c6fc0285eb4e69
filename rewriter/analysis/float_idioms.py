"""What stays protected without `--keep accuracy`: code whose constants show that its form is deliberate."""

from collections.abc import Iterable, Sequence

from rewriter.analysis.float_terms import (
    WIDEST_SCALE,
    constants_in,
    has_factor_beyond,
    is_inexact_factor,
    is_subtraction,
    unwrapped,
)
from rewriter.analysis.ranges import Ranges
from rewriter.ir.fold import GUARD_TOLERANCE
from rewriter.ir.intervals import epsilon
from rewriter.ir.node import Node, postorder, working_bits
from rewriter.ir.operators.arithmetic import ADD, DIV, FMA, MUL, NEG
from rewriter.ir.operators.common import MAX, MIN
from rewriter.ir.operators.geometric import DOT
from rewriter.ir.operators.logic import COMPARISONS

_HASH_FACTOR = 1000


def with_deliberate_constants(order: Sequence[Node], scaled: Iterable[Node], ranges: Ranges) -> set[Node]:
    """Return the operations that a constant shows to be careful code, as docs/floats.md lists them.

    Those are sums with a guard or an offset whose sign matters, and the `scaled` values that are half floats,
    or have an extreme factor or bound.
    """
    floats = [node for node in order if node.type.kind == "float"]
    tested = [arg for x in order if x.op in COMPARISONS and _has_extreme_constant(x) for arg in x.args]
    extreme = {*map(unwrapped, tested), *(x for x in floats if x.op is MAX and not x.args[1].is_constant)}
    extreme.update(filter(_has_extreme_constant, floats))
    restricted = [x.args[1 if x.op is DIV else 0] for x in floats if x.op.domain and not x.op.moves]
    signed = postorder(restricted, lambda x: not (x.op.moves or x.op in (ADD, MUL, DIV, NEG, MIN)))
    touching_zero = (x for x in floats if _has_inexact_offset(x) and any(0 in y[:2] for y in ranges.of(x)))
    return {
        *filter(_adds_a_guard, floats),
        *filter(_has_inexact_offset, signed),
        *touching_zero,
        *(x for x in scaled if working_bits(x) < 32 or not extreme.isdisjoint([x, unwrapped(x.args[-1])])),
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


def _has_extreme_constant(node: Node) -> bool:
    return has_factor_beyond(WIDEST_SCALE, node)


def _adds_a_guard(node: Node) -> bool:
    """Whether an addend is so large that it is there to round, or so small that regrouping could lose it."""
    half_ulp = epsilon(working_bits(node)) / 2
    addends = constants_in(node.args if node.op is ADD else node.args[2:] if node.op is FMA else ())
    return any(x >= min(1 / (4 * half_ulp), 2**22) or 0 < x < half_ulp / GUARD_TOLERANCE for x in addends)


def _has_inexact_offset(node: Node) -> bool:
    """Whether it subtracts a constant that scaling would round.

    `max(x, 0.1) - 0.1` is never negative. With a factor multiplied into both terms, it can be.
    """
    return is_subtraction(node) and any(map(is_inexact_factor, constants_in(node.args)))


def _is_reciprocal(x: float) -> bool:
    """Whether it is `1.0 / n` for a whole n that is no power of two. Nearly any tiny number would pass."""
    return 2**-16 < x < 1 and 0 < abs(1 / x - round(1 / x)) < epsilon(32) / x
