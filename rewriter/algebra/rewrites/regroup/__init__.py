"""Reassociates long chains of one operator, and trees of products and quotients."""

from collections.abc import Iterator, Sequence

from rewriter.algebra.rewrites.kinds import Context, ProposingRewrite
from rewriter.algebra.rewrites.regroup.chains import regrouped_chains
from rewriter.algebra.rewrites.regroup.quotients import merged_quotients
from rewriter.egraph.history import Proposal
from rewriter.ir.node import Node


def _propose(roots: Sequence[Node], context: Context) -> Iterator[Proposal]:
    chains = regrouped_chains(roots, context.rulebook, context.frequencies, context.ranges)
    for node, stand_in in (*chains, *merged_quotients(roots, context.rulebook, context.frequencies)):
        yield REGROUP.proposal(node, stand_in)


REGROUP = ProposingRewrite(
    name="regroup",
    identity="a + b + c => a + c + b, and a / b * (c / d) => a * c / (b * d)  in chains of any length",
    summary="Reorders an associative chain so that constants fold, opposites cancel and work is shared.",
    propose=_propose,
    needs="a rule that makes the chain's operator associative",
)
