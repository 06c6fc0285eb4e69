"""Finds the claims that depend only on the ratios of their variables, as one about `atan(y, x)` may."""

from collections.abc import Sequence

from rewriter.ir.node import Node, postorder
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.arithmetic import DIV, NEG
from rewriter.ir.operators.common import ABS, MAX, MIN, SIGN, STEP
from rewriter.ir.operators.logic import COMPARISONS, SELECT
from rewriter.ir.operators.transcendental import ATAN2

_KEEPING_SCALE = (NEG, ABS, MIN, MAX, SELECT)  # and exact, so that no scale makes them overflow or underflow
_CANCELLING_SCALE = (DIV, ATAN2, SIGN, STEP, *COMPARISONS)


def is_scale_invariant(roots: Sequence[Node]) -> bool:
    """Whether multiplying every variable by one positive factor changes no root, nor any rounding error."""
    scaled: set[Node] = set()
    for node in postorder(roots):
        operands = node.args[1:] if node.op is SELECT else node.args
        if node.op is VARIABLE:
            scaled.add(node)
        elif not scaled.isdisjoint(operands):
            if node.op in _KEEPING_SCALE:
                scaled.add(node)
            elif node.op not in _CANCELLING_SCALE:
                return False
            if not all(x in scaled or x.is_all(0) for x in operands):
                return False
    return scaled.isdisjoint(roots)
