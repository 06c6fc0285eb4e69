"""Finds the lanes of a value that depend on finite numbers alone. `specials` excuses the others."""

import math
from collections.abc import Callable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from functools import lru_cache
from typing import Any, TypeVar

from rewriter.ir.interpret import Evaluation
from rewriter.ir.node import Node
from rewriter.ir.operator import each
from rewriter.ir.operators import matrix
from rewriter.ir.operators.geometric import CROSS
from rewriter.ir.operators.logic import AND, OR, SELECT
from rewriter.ir.operators.structure import CONSTRUCT, INDEX, SPLAT, SWIZZLE

T = TypeVar("T")

# Each component of these is a polynomial in only some of the operands' components.
_SPARSE = (CROSS, matrix.MATMUL, matrix.OUTER_PRODUCT, matrix.TRANSPOSE, matrix.RESIZE, matrix.DIAGONAL)


class _Sources(frozenset[tuple[int, int]]):
    """A set of (operand, lane) pairs. Running a formula on these gives the lanes that it reads."""

    def __add__(self, other: AbstractSet[Any]) -> "_Sources":
        return _Sources(self | other)

    __sub__ = __mul__ = __add__


def finite_lanes(order: Sequence[Node], evaluations: Mapping[Node, Evaluation]) -> dict[Node, Sequence[bool]]:
    """Return, for each node of a postorder, which lanes are computed from finite numbers alone.

    An operand that does not decide the result does not count.
    """
    lanes: dict[Node, Sequence[bool]] = {}
    for node in order:
        value, defined = evaluations[node]
        from_finite = _operands_are_finite(
            node, [evaluations[x] for x in node.args], [lanes[x] for x in node.args]
        )
        lanes[node] = [
            is_finite and (math.isfinite(x) or not defined) for is_finite, x in zip(from_finite, value)
        ]
    return lanes


def _operands_are_finite(
    node: Node, operands: Sequence[Evaluation], lanes: Sequence[Sequence[bool]]
) -> Sequence[bool]:
    if node.op in (AND, OR):
        deciding = [
            [
                operand.defined and is_finite and x == (node.op is OR)
                for x, is_finite in zip(operand.value, own)
            ]
            for operand, own in zip(operands, lanes)
        ]
        return [a or b or both for a, b, both in zip(*deciding, propagate_lanes(node, lanes, all))]
    if node.op not in (SELECT, INDEX):
        return propagate_lanes(node, lanes, all)
    assert node.op.evaluate is not None
    at = selector_position(node)
    chosen = node.op.evaluate(node, *lanes[:at], operands[at].value, *lanes[at + 1 :])
    return each(lambda selector, x: selector and (x or not operands[at].defined))(node, lanes[at], chosen)


def selector_position(node: Node) -> int:
    """Return the position of the operand that selects: a `?:`'s condition, or an index."""
    return 0 if node.op is SELECT else 1


def propagate_lanes(
    node: Node, lanes: Sequence[Sequence[T]], all_of: Callable[[Sequence[T]], T]
) -> Sequence[T]:
    """Return, for each lane of the node, `all_of` the operand lanes that it is computed from."""
    if node.op in (SPLAT, SWIZZLE, CONSTRUCT):
        assert node.op.evaluate is not None
        return node.op.evaluate(node, *lanes)
    if node.op.componentwise:
        return [all_of([x[at % len(x)] for x in lanes]) for at in range(node.type.size)]
    if node.op in _SPARSE:
        return [all_of([lanes[operand][at] for operand, at in sources]) for sources in _sources(node)]
    return [all_of([x for operand in lanes for x in operand])] * node.type.size


@lru_cache(maxsize=256)
def _sources(node: Node) -> list[list[tuple[int, int]]]:
    assert node.op.evaluate is not None
    operands = [tuple(_Sources({(i, at)}) for at in range(x.type.size)) for i, x in enumerate(node.args)]
    return [sorted(x) if isinstance(x, _Sources) else [] for x in node.op.evaluate(node, *operands)]
