"""Speculation safety: which operations must not run where their author did not run them."""

from rewriter.ir.node import Node
from rewriter.ir.operators.arithmetic import DIV, REM, TRUNCATED_REM
from rewriter.ir.operators.structure import INDEX
from rewriter.ir.program import Variable


def may_trap(node: Node) -> bool:
    """Whether some operands make this undefined behaviour, and not merely an undefined value."""
    if node.op in (DIV, REM, TRUNCATED_REM) and node.type.is_integer:
        return not (node.args[1].is_constant and all(x > 0 or x < -1 for x in node.args[1].value))
    if node.op is INDEX:
        return not (node.args[1].is_constant and node.args[0].type.length)
    return isinstance(node.detail, Variable) and node.detail.may_be_unbound
