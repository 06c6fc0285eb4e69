"""Lets exact rules match across the edge of what must keep its rounding.

In `-a < -b` the negations stay as written and the comparison need not, and a pattern matches in one mode.
The *strict view* of the comparison is the same operation in its operands' mode. It can always stand in for
the original, and only rules that keep every bit apply to it.
"""

from collections.abc import Container, Sequence

from rewriter.analysis.discontinuities import STAIRCASES
from rewriter.analysis.float_safety import AS_WRITTEN
from rewriter.analysis.ranges import Ranges
from rewriter.ir.node import Node
from rewriter.ir.operators.arithmetic import ADD, MUL, NEG
from rewriter.ir.operators.common import ABS, CLAMP, MAX, MIN, SIGN, STEP
from rewriter.ir.operators.logic import SELECT
from rewriter.ir.operators.structure import CONVERT

_NEVER_ROUNDING = (NEG, ABS, MIN, MAX, CLAMP, SIGN, STEP, SELECT, CONVERT, *STAIRCASES)


def strict_views(order: Sequence[Node], ranges: Ranges, opaque: Container[Node]) -> list[tuple[Node, Node]]:
    """Return the operations of a postorder that lie just above protected ones, each with its strict view.

    A view reaches down through the operations that do not round, since exact rules are about those.
    """
    modes = {node.mode for node in order if not node.op.moves}
    loose = {mode for mode in modes if mode & AS_WRITTEN and mode & ~AS_WRITTEN in modes}
    if not loose:
        return []
    exact = {node for node in order if _is_exact(node, ranges)}
    views: dict[Node, Node] = {}
    protected, above = set[Node](), dict[Node, None]()
    for node in order:
        if node in opaque or not node.args:
            continue
        if not node.op.moves and node.mode not in loose:
            protected.add(node)
            continue
        operands = [views.get(arg, arg) if arg in exact else arg for arg in node.args]
        views[node] = node.head.in_mode(node.mode & ~AS_WRITTEN)(*operands)
        if any(
            (arg in protected and (node in exact or arg in exact)) or (arg in above and arg in exact)
            for arg in node.args
            if not node.op.moves or arg in exact
        ):
            above[node] = None
    return [(node, views[node]) for node in above if not node.op.moves]


def _is_exact(node: Node, ranges: Ranges) -> bool:
    if node.op in (ADD, MUL) and node.type.kind == "float":
        return all(ranges.integrality.of(node))
    return node.op.moves or node.op in _NEVER_ROUNDING or node.type.kind == "bool"
