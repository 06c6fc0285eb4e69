"""Keeps every operation as wide as it was.

GLSL gives an operation the precision of its widest operand. If rewriting took that operand away, another one
is first copied into a variable of the old precision.
"""

from rewriter.analysis.precision import Precisions
from rewriter.ir.node import PRECISION_BITS, Node, apply
from rewriter.ir.operators.logic import SELECT
from rewriter.ir.operators.structure import AT_PRECISION, SPLAT
from rewriter.ir.program import IN, Block, Call, Statement, Store, result
from rewriter.ir.skeleton import Rebuilder


def hold_precisions(block: Block) -> Block:
    """Widen operands, so that GLSL's rules give no operation less precision than its node has."""
    return _Holder().block(block)


class _Holder(Rebuilder):
    def __init__(self) -> None:
        super().__init__()
        self._precisions = Precisions()

    def own(self, statement: Statement) -> Statement:
        statement = super().own(statement)
        match statement:
            case Store(place, value) if value.op is AT_PRECISION:
                is_held_by_place = self._precisions.of(value) == self._precisions.of(place)
                return Store(place, value.args[0]) if is_held_by_place else statement
            case Call(leaf, callee, args) if leaf and callee.follows_first_argument and args:
                return self._call(statement, leaf)
        return statement

    def _call(self, call: Call, leaf: Node) -> Call:
        first, *rest = call.args
        wanted, given = leaf.detail.precision, self._precisions.of(first)
        if given is None or given <= wanted:
            return call
        if first.type.is_numeric and call.directions[0] == IN:
            return call._replace(args=(_widened(first, wanted), *rest))
        narrower = self.values[leaf] = result(leaf.type, given)  # its users are then widened instead
        return call._replace(result=narrower)

    def changed(self, node: Node) -> Node:
        if node.op.moves:
            return node
        wanted, given = node.mode & PRECISION_BITS, self._precisions.from_operands(node.op, node.args)
        if node.op is AT_PRECISION:
            return node.args[0] if given == wanted else node
        if given is None or given <= wanted:
            return node
        if node.op is SELECT:  # it computes nothing
            return node.head.in_mode(given)(*node.args)
        at = next(at for at, arg in enumerate(node.args) if self._precisions.of(arg) == given)
        return node.with_args([*node.args[:at], _widened(node.args[at], wanted), *node.args[at + 1 :]])


def _widened(node: Node, precision: int) -> Node:
    if node.op is SPLAT:
        return node.head(_widened(node.args[0], precision))
    return apply(AT_PRECISION, node.type, node, mode=precision)
