"""Which components of a value rest on finite numbers alone. `specials` excuses a difference in the others."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from rewriter.ir.interpret import Outcome
from rewriter.ir.node import Node
from rewriter.ir.operator import each
from rewriter.ir.operators.logic import AND, OR, SELECT
from rewriter.ir.operators.structure import CONSTRUCT, INDEX, SPLAT, SWIZZLE

T = TypeVar("T")


def finite_lanes(order: Sequence[Node], outcomes: Mapping[Node, Outcome]) -> dict[Node, Sequence[bool]]:
    """For every node of a postorder. An operand that does not decide the result does not count."""
    lanes: dict[Node, Sequence[bool]] = {}
    for node in order:
        value, defined = outcomes[node]
        behind = _behind(node, [outcomes[x] for x in node.args], [lanes[x] for x in node.args])
        lanes[node] = [is_finite and (math.isfinite(x) or not defined) for is_finite, x in zip(behind, value)]
    return lanes


def _behind(node: Node, operands: Sequence[Outcome], lanes: Sequence[Sequence[bool]]) -> Sequence[bool]:
    if node.op in (AND, OR):
        deciding = [
            [
                operand.defined and is_finite and x == (node.op is OR)
                for x, is_finite in zip(operand.value, own)
            ]
            for operand, own in zip(operands, lanes)
        ]
        return [a or b or both for a, b, both in zip(*deciding, passed_on(node, lanes, all))]
    if node.op not in (SELECT, INDEX):
        return passed_on(node, lanes, all)
    assert node.op.evaluate is not None
    at = chooser_of(node)
    chosen = node.op.evaluate(node, *lanes[:at], operands[at].value, *lanes[at + 1 :])
    return each(lambda chooser, x: chooser and (x or not operands[at].defined))(node, lanes[at], chosen)


def chooser_of(node: Node) -> int:
    """The position of a `?:`'s condition, or of an index."""
    return 0 if node.op is SELECT else 1


def passed_on(node: Node, lanes: Sequence[Sequence[T]], all_of: Callable[[Sequence[T]], T]) -> Sequence[T]:
    """For each component, whether all those of the operands that it is made from have a property."""
    if node.op in (SPLAT, SWIZZLE, CONSTRUCT):
        assert node.op.evaluate is not None
        return node.op.evaluate(node, *lanes)
    if node.op.componentwise:
        return [all_of([x[at % len(x)] for x in lanes]) for at in range(node.type.size)]
    return [all_of([x for operand in lanes for x in operand])] * node.type.size
