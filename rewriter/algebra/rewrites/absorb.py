"""Folds a constant factor into the constants inside the value that it multiplies.

    (x * (x * 2.0 + 3.0) + 4.0) * 0.5   ->   x * (x + 1.5) + 2.0

Rules could do this a step at a time, but no step pays before the last.
"""

from collections.abc import Container, Iterator, Sequence

from rewriter.algebra.rewrites.kinds import Context, ProposingRewrite
from rewriter.algebra.rewrites.scales import may_be_rescaled
from rewriter.analysis.float_safety import may_cancel
from rewriter.analysis.ranges import Ranges
from rewriter.egraph.history import Proposal
from rewriter.ir.fold import fold_regrouped
from rewriter.ir.node import Head, Node, postorder, used_once
from rewriter.ir.operator import Operator
from rewriter.ir.operators.arithmetic import ADD, DIV, MUL, NEG
from rewriter.ir.operators.common import MIX
from rewriter.ir.operators.logic import SELECT

_DEEPEST = 16
# Scaling every operand in any one of an operator's sets scales its result.
_SCALABLE_OPERANDS: dict[Operator, list[tuple[int, ...]]] = {
    ADD: [(0, 1)],
    MIX: [(0, 1)],
    SELECT: [(1, 2)],
    NEG: [(0,)],
    DIV: [(0,)],
    MUL: [(1,), (0,)],
}


def _propose(roots: Sequence[Node], context: Context) -> Iterator[Proposal]:
    order = postorder(roots)
    products = [x for x in order if x.op is MUL and may_be_rescaled(x) and any(y.is_constant for y in x.args)]
    private = used_once(order, roots) if products else set()
    for product in products:
        value, factor = sorted(product.args, key=lambda x: x.is_constant)
        scaled = _Factor(factor, product.head, private, context.ranges).absorbed_by(value, _DEEPEST)
        if scaled and context.rulebook.is_associative(product):
            yield ABSORB.proposal(product, scaled)


class _Factor:
    def __init__(self, constant: Node, multiply: Head, private: Container[Node], ranges: Ranges) -> None:
        self._constant, self._multiply = constant, multiply
        self._private, self._ranges = private, ranges

    def absorbed_by(self, node: Node, depth: int) -> Node | None:
        """Return the node times the factor, or None if that would add an operation."""
        if node.is_constant:
            return fold_regrouped(self._multiply(node, self._constant))
        # A shared product can be made again, inside a multiply-add.
        may_change = node in self._private or (node.op is MUL and any(x.is_constant for x in node.args))
        if not (depth and may_change and node.mode == self._multiply.mode):
            return None
        if may_cancel(node, self._ranges):
            return None
        for positions in _SCALABLE_OPERANDS.get(node.op, ()):
            args = list(node.args)
            for at in positions:
                if not (scaled := self.absorbed_by(args[at], depth - 1)):
                    break
                args[at] = scaled
            else:
                return node.with_args(args)
        return None


ABSORB = ProposingRewrite(
    name="absorb",
    identity="(x * a + b) * k => x * (a * k) + b * k  for constants a, b and k, at any depth",
    summary="Folds a constant factor into the constants inside the value that it multiplies.",
    propose=_propose,
    needs="a rule that makes float multiplication associative",
)
