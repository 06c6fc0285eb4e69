"""Finds the float operations whose last bit can move a `floor`, flip a comparison, or leave a domain."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set

from rewriter.analysis import float_idioms
from rewriter.analysis.float_terms import (
    SUMS,
    constants_in,
    is_inexact_factor,
    is_subtraction,
    unwrapped,
)
from rewriter.ir.node import ACCURATE, Node
from rewriter.ir.operators.arithmetic import ADD, DIV, MOD, MUL, NEG, TRUNCATED_REM
from rewriter.ir.operators.common import (
    ABS,
    CEIL,
    CLAMP,
    FLOOR,
    FRACT,
    MAX,
    MIN,
    ROUND,
    ROUND_EVEN,
    SIGN,
    STEP,
    TRUNC,
)
from rewriter.ir.operators.geometric import (
    CROSS,
    DISTANCE,
    DOT,
    FACE_FORWARD,
    LENGTH,
    REFRACT,
)
from rewriter.ir.operators.logic import EQ, GE, GT, LE, LT, NE, ORDERED_NE, SAME, SELECT
from rewriter.ir.operators.matrix import MATMUL
from rewriter.ir.operators.structure import AT_PRECISION, CONVERT
from rewriter.ir.operators.transcendental import INVERSE_SQRT, POW, SQRT

# The discontinuous operators, which the verifier and the rule checker also aim their inputs at.
STAIRCASES = (FLOOR, CEIL, TRUNC, ROUND, ROUND_EVEN, FRACT, MOD, TRUNCATED_REM)
EQUALITIES, ORDERINGS = (EQ, NE, ORDERED_NE, SAME), (LT, LE, GT, GE, STEP, SIGN)

_ORDERING_TESTS = (*ORDERINGS, FACE_FORWARD)
# Operations that give exact results on simple inputs. Those that take a root do so in any spelling.
_RATIONAL = (*SUMS, NEG, MUL, DIV, DOT, CROSS, ABS, MIN, MAX, CLAMP, SELECT, CONVERT, AT_PRECISION)
_ROOTS = (SQRT, INVERSE_SQRT, POW, LENGTH, DISTANCE)
_SUBTRACTING = (*SUMS, *_ORDERING_TESTS, DISTANCE, REFRACT)

_Sources = Mapping[Node, Sequence[Node]]  # the values that may flow into each leaf


def feeding_discontinuities(order: Sequence[Node], sources: _Sources) -> set[Node]:
    """Return the operations of a postorder that must keep their rounding, for the sake of a later one.

    Two values can tie if both were rounded alike, so those are followed to any depth. But once a
    transcendental function or a matrix has rounded a value, only chance can tie it with a rational bound.
    """
    users = [node for node in order if node.args and _holds_floats(node.args[0])]
    accurate = [node for node in users if node.mode & ACCURATE]
    idioms, computed = float_idioms.hashes_and_cells(order), _computed(order if accurate else (), sources)
    steps = [x for x in users if _is_staircase(x) and (x.mode & ACCURATE or x in idioms)]
    bounds = [x for x in accurate if x.op in _ORDERING_TESTS]
    irrational = _irrational(order if bounds else (), sources)
    ties = [x for x in accurate if _can_tie(x, computed, irrational, sources)]
    rational = _feeding(bounds, sources, lambda x: x.op.moves or x.op in _RATIONAL or x.op in _ROOTS)
    return {
        *steps,
        *_feeding([*steps, *ties], sources),
        *(node for node in rational if node.op not in _ROOTS),
        *_exact_quotients(accurate, sources),
    }


def _is_staircase(node: Node) -> bool:
    return node.op in STAIRCASES or (node.op is CONVERT and node.type.kind != "float")


def _can_tie(node: Node, computed: Set[Node], irrational: Set[Node], sources: _Sources) -> bool:
    """Whether it tests for equality, orders two irrational values, or subtracts two of one function."""
    if not is_subtraction(node):
        is_ordering = node.op in _ORDERING_TESTS and sum(x in irrational for x in node.args) > 1
        return node.op in EQUALITIES or is_ordering
    a, b = map(unwrapped, node.args)
    if not a.args and not b.args:  # the results of two calls have the callee's own as their one source
        return a in computed and b in computed and sources.get(a) == sources.get(b)
    return a.op is b.op and not a.op.moves and a.op not in (MUL, ADD, MATMUL, DOT)


def _exact_quotients(users: Sequence[Node], sources: _Sources) -> Iterator[Node]:
    """Yield the quotients before a sum, a test or a domain's edge. `41.0 * (1.0 / 41.0)` is not 1."""
    edges = [
        x for x in users if x.op in _SUBTRACTING or (x.op.domain and not x.op.moves and x.op is not CLAMP)
    ]
    for node in _feeding(edges, sources):
        if node.op is DIV and not node.args[0].is_constant and _has_inexact_reciprocal(node.args[1]):
            yield node


def _has_inexact_reciprocal(divisor: Node) -> bool:
    """Whether `1.0 / divisor` can round. A root is left out, as drivers take the reciprocal root at once."""
    if divisor.is_constant:
        return any(map(is_inexact_factor, constants_in([divisor])))
    return unwrapped(divisor).op not in _ROOTS


def _feeding(
    users: Iterable[Node], sources: _Sources, passes: Callable[[Node], bool] = lambda _: True
) -> set[Node]:
    """The floats that flow into these operations, through nodes that pass the test."""
    found, pending = set[Node](), [arg for user in users for arg in user.args]
    while pending:
        node = pending.pop()
        if node not in found and _holds_floats(node) and passes(node):
            found.add(node)
            pending += node.args or sources.get(node, ())
    return found


def _computed(order: Sequence[Node], sources: _Sources) -> set[Node]:
    """The floats that any arithmetic may have gone into, as opposed to copies of inputs and constants."""
    return _results_of(order, sources, lambda x: x.op.moves)


def _irrational(order: Sequence[Node], sources: _Sources) -> set[Node]:
    """The floats that more than sums, products and choices may have gone into."""
    return _results_of(order, sources, lambda x: x.op.moves or x.op in _RATIONAL)


def _results_of(order: Sequence[Node], sources: _Sources, is_plain: Callable[[Node], bool]) -> set[Node]:
    """The float operations that are not plain, and all the floats that they flow into."""
    users: dict[Node, list[Node]] = {}
    for node, given in (*((x, x.args) for x in order if is_plain(x)), *sources.items()):
        for source in given:
            users.setdefault(source, []).append(node)
    found, pending = set[Node](), [node for node in order if not is_plain(node)]
    while pending:
        if (node := pending.pop()) not in found and _holds_floats(node):
            found.add(node)
            pending += users.get(node, ())
    return found


def _holds_floats(node: Node) -> bool:
    return node.type.innermost.kind in ("float", "struct")
