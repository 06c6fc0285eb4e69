"""Simplifies each arm of a select under the condition that chooses it.

    x > 1.0 ? max(x, 0.5) : y   ->   x > 1.0 ? x : y

The pass of the same name does this for the arms of an `if`.
"""

from collections.abc import Iterator, Sequence

from rewriter.algebra.conditions import REWRITE_NAME, PathCondition
from rewriter.algebra.rewrites.kinds import Context, ProposingRewrite
from rewriter.analysis.speculation import may_trap
from rewriter.egraph.history import Proposal
from rewriter.ir.node import Node, postorder
from rewriter.ir.operators.logic import SELECT

_DEEPEST = 4  # operations under an arm of a select


def _propose(roots: Sequence[Node], context: Context) -> Iterator[Proposal]:
    for node in postorder(roots):
        if node.op is SELECT and node.args[0].type.is_scalar:
            condition, yes, no = node.args
            where_true, where_false = (
                PathCondition(condition, truth, context.rulebook, leaf_facts=context.ranges.leaf_facts)
                for truth in (True, False)
            )
            arms = _decided(yes, where_true, _DEEPEST), _decided(no, where_false, _DEEPEST)
            if (decided := node.with_args([condition, *arms])) is not node:
                yield DECIDE.proposal(node, decided)


def _decided(node: Node, path: PathCondition, depth: int) -> Node:
    if not depth or may_trap(node):  # both arms run, so a limit on a divisor or an index must stay
        return node
    return path.decided(node.with_args([_decided(arg, path, depth - 1) for arg in node.args]))


DECIDE = ProposingRewrite(
    name=REWRITE_NAME,
    identity="p ? a : b => p ? c : d  if a == c wherever p holds, and b == d wherever it does not",
    summary="Simplifies comparisons, limits, signs and divisions under the condition of a select or an if.",
    propose=_propose,
)
