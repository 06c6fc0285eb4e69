"""Constant folding."""

import math

from rewriter.ir.interpret import Outcome, step, typed
from rewriter.ir.node import Node, constant
from rewriter.ir.numbers import SMALLEST_NORMAL
from rewriter.ir.operators.arithmetic import ADD, DIV, MUL
from rewriter.ir.operators.transcendental import EXP, EXP2, POW

GUARD_TOLERANCE = 0.01  # the share of itself that a constant addend may lose when it is merged


def is_foldable(node: Node) -> bool:
    return bool(node.args) and node.type.is_numeric and all(arg.is_constant for arg in node.args)


def fold(node: Node) -> Node:
    """The constant that an operation on constants gives, unless it is undefined or has no literal."""
    if not is_foldable(node):
        return node
    value, defined = step(node, [Outcome(typed(arg.value, arg.type)) for arg in node.args])
    return constant(node.type, value) if defined and all(map(math.isfinite, value)) else node


def fold_regrouped(node: Node) -> Node | None:
    """Folds constants that a rewrite brought together. Declines where one of them would be lost."""
    folded = fold(node)
    if not folded.is_constant:
        return None
    if node.type.kind != "float":
        return folded
    components = zip(folded.value, *(arg.value for arg in node.args))
    if node.op is ADD and any(_swallows_addend(*parts) for parts in components):
        return None
    if node.op in (MUL, DIV, POW, EXP, EXP2):
        smallest = SMALLEST_NORMAL[node.type.bits]
        if any(abs(result) < smallest and all(operands) for result, *operands in components):
            return None
    return folded


def _swallows_addend(total: float, a: float, b: float) -> bool:
    small, large = sorted((a, b), key=abs)
    return abs((total - large) - small) > GUARD_TOLERANCE * abs(small)
