"""Float safety: which rewrites that are equal over the reals would still cost a shader its accuracy.

Three principles, which docs/floats.md explains:

1. A difference is computed as written. No rewrite reaches across a sum that `may_cancel`, unless it adds no
   rounding error of its own; `rulebook.stability` decides that for rules.
2. What feeds a discontinuity keeps its rounding.
3. A value that was scaled into range is not merged with another product.

The last two name operations to leave as written. Those lose their relaxations, so no rewrite can match them.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from rewriter.analysis import float_idioms
from rewriter.analysis.float_idioms import (
    constants_in,
    is_inexact_factor,
    is_subtraction,
    plain_scale,
    unwrapped,
)
from rewriter.analysis.ranges import Ranges
from rewriter.ir.node import ACCURATE, DOMAIN, ROUNDING, Node, working_bits
from rewriter.ir.operators.arithmetic import ADD, DIV, FMA, MOD, MUL, NEG, TRUNCATED_REM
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
    SIGN,
    STEP,
    TRUNC,
)
from rewriter.ir.operators.geometric import CROSS, DISTANCE, DOT, LENGTH, NORMALIZE, REFLECT
from rewriter.ir.operators.logic import EQ, GE, GT, LE, LT, NE, ORDERED_NE, SAME, SELECT
from rewriter.ir.operators.matrix import MATMUL
from rewriter.ir.operators.structure import AT_PRECISION, CONVERT
from rewriter.ir.operators.transcendental import INVERSE_SQRT, POW, SQRT

# What an operation that stays as written gives up. Drivers round `pow(x, 2.0)` and `x * x` differently.
AS_WRITTEN = ROUNDING | DOMAIN

SUMS = (ADD, FMA, MIX)
_STAIRCASES = (FLOOR, CEIL, TRUNC, ROUND, ROUND_EVEN, FRACT, MOD, TRUNCATED_REM)
_EQUALITIES, _ORDERINGS = (EQ, NE, ORDERED_NE, SAME), (LT, LE, GT, GE, STEP, SIGN)
# Operations that give exact results on simple inputs. Those that take a root are exact in any spelling.
_RATIONAL = (*SUMS, NEG, MUL, DIV, DOT, CROSS, ABS, MIN, MAX, CLAMP, SELECT, CONVERT, AT_PRECISION)
_ROOTS = (SQRT, INVERSE_SQRT, POW, LENGTH, DISTANCE)
_PRODUCTS = (MUL, DIV, FMA, DOT, CROSS, MATMUL, REFLECT, LENGTH, NORMALIZE, POW)

_LONGEST_COPY = 8  # steps through swizzles and variables

_Sources = Mapping[Node, Sequence[Node]]  # the values that may flow into each leaf


def to_leave_as_written(order: Sequence[Node], ranges: Ranges) -> set[Node]:
    """Return the operations of a postorder whose exact form matters."""
    fragile = {*_error_terms(order, ranges), *_scaled_into_range(order, ranges)}
    return {
        *(node for node in fragile if node.mode & ACCURATE),
        *float_idioms.deliberate(order, fragile, ranges),
        *feeding_discontinuities(order, {}),
    }


def may_cancel(node: Node, ranges: Ranges) -> bool:
    """Whether this is a float sum whose terms may have opposite signs. Drivers subtract in a `mix`."""
    if node.op not in SUMS or node.type.kind != "float":
        return False
    if node.op is MIX:
        return True
    *factors, addend = node.args
    term = node.head._replace(op=MUL)(*factors) if node.op is FMA else factors[0]
    return any(a.low < 0 < b.high or b.low < 0 < a.high for a, b in zip(ranges.of(term), ranges.of(addend)))


def must_not_cross(node: Node, ranges: Ranges) -> bool:
    """Whether this is a difference whose accuracy is to be kept, so that its terms cannot be regrouped."""
    return bool(node.mode & ACCURATE) and may_cancel(node, ranges)


def is_moderate(node: Node, ranges: Ranges, limit: float | None = None) -> bool:
    """Whether its magnitude is known to be near enough to 1 that a few such factors cannot overflow."""
    limit = limit or plain_scale(node)
    return all(x.within(1 / limit, limit) or x.within(-limit, -1 / limit) for x in ranges.of(node))


def _error_terms(order: Sequence[Node], ranges: Ranges) -> Iterator[Node]:
    """Yield the operations whose rounding a difference exposes, and which a stable rule could still change.

    `(a + b) - a` measures that rounding, as Kahan's sum does. `a / b - 1.0` relies on there being none.
    """
    for node in order:
        if node.op is not ADD or not may_cancel(node, ranges):
            continue
        a, b = terms = [unwrapped(arg) for arg in node.args]
        if _is_operand(a, b) or _is_operand(b, a):
            yield from (node, *(arg for arg in node.args if arg.op is NEG))
        if is_subtraction(node):
            yield from (term for term in terms if term.op is DIV)
            factors = (unwrapped(x) for term in terms if term.op is MUL for x in term.args)
            yield from (factor for factor in factors if factor.op in (MUL, DIV))


def _is_operand(value: Node, user: Node) -> bool:
    if value.is_constant:
        return user.op is ADD and not set(constants_in([value])).isdisjoint(constants_in(user.args))
    return value in map(unwrapped, user.args) and not user.op.moves


def feeding_discontinuities(order: Sequence[Node], sources: _Sources) -> set[Node]:
    """Return the float operations in which a change of rounding could move a `floor`, or flip a comparison.

    Two computed values can tie whatever they are made of, so they are followed to any depth. Once a
    transcendental function or a matrix has rounded a value, only chance can tie it with a given bound.
    `41.0 / 41.0` is 1 and `41.0 * (1.0 / 41.0)` is not, so such a quotient is kept before any edge at all.
    """
    exposed, bounded, at_edges = list[Node](), list[Node](), list[Node]()
    deliberate = float_idioms.hashes_and_cells(order)
    for node in order:
        if not (node.args and _holds_floats(node.args[0])):
            continue
        at_edges += node.args if node.mode & ACCURATE and _has_an_edge(node) else ()
        if node.op in _STAIRCASES or (node.op is CONVERT and node.type.kind != "float"):
            exposed += [node, *node.args] if node.mode & ACCURATE or node in deliberate else []
        elif node.op in (*_EQUALITIES, *_ORDERINGS) and node.mode & ACCURATE:
            is_two_sided = node.op in _EQUALITIES or (sum(_is_computed(x, sources) for x in node.args) > 1)
            (exposed if is_two_sided else bounded).extend(node.args)
    rational = _upstream(bounded, sources, lambda x: x.op.moves or x.op in _RATIONAL or x.op in _ROOTS)
    return {
        *exposed,
        *_upstream(exposed, sources),
        *(x for x in rational if x.op not in _ROOTS),
        *(
            x
            for x in _upstream(at_edges, sources)
            if x.op is DIV and any(map(is_inexact_factor, constants_in(x.args[1:])))
        ),
    }


def _has_an_edge(node: Node) -> bool:
    """Whether an operand's last bit can decide a comparison, a sign, or if the result is defined."""
    if node.op is ADD:
        return is_subtraction(node) or any(arg.is_constant for arg in node.args)
    return node.op in (*_ORDERINGS, MIX) or bool(
        node.op.domain and not node.op.moves and node.op is not CLAMP
    )


def _upstream(
    values: Iterable[Node], sources: _Sources, passes: Callable[[Node], bool] = lambda _: True
) -> set[Node]:
    """The values, and the floats that flow into them through nodes that pass the test."""
    found, pending = set[Node](), list(values)
    while pending:
        node = pending.pop()
        if node not in found and _holds_floats(node) and passes(node):
            found.add(node)
            pending += node.args or sources.get(node, ())
    return found


def _is_computed(value: Node, sources: _Sources) -> bool:
    """Whether any arithmetic may have gone into it. A long way through variables counts as some."""
    level = [value]
    for _ in range(_LONGEST_COPY):
        if not all(x.op.moves for x in level):
            return True
        level = list({y for x in level for y in x.args or sources.get(x, ()) if _holds_floats(y)})
    return bool(level)


def _holds_floats(node: Node) -> bool:
    return node.type.innermost.kind in ("float", "struct")


def _scaled_into_range(order: Sequence[Node], ranges: Ranges) -> Iterator[Node]:
    """Yield the factors that may be far smaller, or far larger, than what they were computed from."""
    for product in order:
        if product.op in _PRODUCTS and product.type.kind == "float":
            squares = product.op in (LENGTH, NORMALIZE) or len(set(product.args)) < len(product.args)
            for factor in map(unwrapped, product.args):
                # A half float's square overflows at 256, so any factor may be there to prevent that.
                if _rescales(factor, ranges) or (squares and factor.op is MUL and working_bits(factor) < 32):
                    yield factor


def _rescales(node: Node, ranges: Ranges) -> bool:
    limit = plain_scale(node)
    if node.op is DIV:
        return not is_moderate(node.args[1], ranges, limit)
    if node.op is MUL:
        reciprocals = (x for x in map(unwrapped, node.args) if x.op is DIV and x.args[0].is_constant)
        return any(_rescales(x, ranges) for x in reciprocals) or any(
            x and not 1 / limit <= x <= limit for x in constants_in(node.args)
        )
    return node.op is NORMALIZE and working_bits(node) < 32  # of wider floats, it has squared them already
