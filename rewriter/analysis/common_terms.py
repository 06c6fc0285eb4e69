"""Finds what the operands of a comparison share. Most share nothing, and need no proof of their order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rewriter.ir.intervals import TRUE
from rewriter.ir.node import Node, postorder
from rewriter.ir.operators.arithmetic import ADD
from rewriter.ir.operators.logic import LE, LT, SELECT
from rewriter.ir.operators.structure import CONSTRUCT, SPLAT, SWIZZLE

if TYPE_CHECKING:
    from rewriter.analysis.ranges import Ranges

_MOST_NODES = 32  # the nearest to the comparison


class CommonTerms(NamedTuple):
    """How the operands of a comparison are related."""

    rank: Mapping[Node, int]  # the nodes that lead to a shared value or an assumption, in postorder
    assumed: Sequence[Node]  # comparisons by `<` and `<=` that are known to hold


def common_terms_in(comparison: Node, ranges: Ranges) -> CommonTerms | None:
    """Return how the operands are related, or None if nothing near the comparison relates them."""
    sides = [x for x in comparison.args if not x.is_constant]
    if not sides or (len(sides) == 1 and sides[0].op is not ADD):
        return None
    if sides[0].type.kind == "bool" or sides[0].type.is_matrix:
        return None
    assumed = [
        node
        for node, range_ in ranges.facts.items()
        if node.op in (LT, LE) and set(range_) == {TRUE} and not any(x.is_constant for x in node.args)
    ]
    bounded = dict.fromkeys(x for node in assumed for x in node.args)
    bounded |= dict.fromkeys(x.args[0] for x in bounded if x.op in (SPLAT, SWIZZLE))
    operands = _nearest([*sides, *bounded], ranges)
    uses = Counter([*sides, *(x for used in operands.values() for x in used)])
    rank: dict[Node, int] = {}
    for node in postorder([*bounded, *sides], lambda x: x not in operands):
        if node in bounded or any(uses[x] > 1 or x in rank for x in operands[node]):
            rank[node] = len(rank)
    return CommonTerms(rank, assumed) if any(x in rank or uses[x] > 1 for x in sides) else None


def _nearest(roots: Sequence[Node], ranges: Ranges) -> dict[Node, list[Node]]:
    """The nodes nearest to the roots, each with the operands that its value may be bounded by."""
    operands: dict[Node, list[Node]] = {}
    pending = list(roots)
    for node in pending:
        if node not in operands and len(operands) < _MOST_NODES:
            is_open = node.args and (node.op.componentwise or node.op in (SPLAT, SWIZZLE, CONSTRUCT))
            inputs = ranges.inputs_of(node)[node.op is SELECT :] if is_open else ()
            operands[node] = [x for x in inputs if not x.is_constant]
            pending += operands[node]
    return operands
