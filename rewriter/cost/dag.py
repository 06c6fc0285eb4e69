"""What a DAG of pure values costs."""

from collections.abc import Mapping, Sequence

from rewriter.analysis.strictness import without_relaxations
from rewriter.cost.pricing import Pricing
from rewriter.cost.target import Target
from rewriter.egraph.extract import _Search, _Trees
from rewriter.egraph.problem import Problem
from rewriter.egraph.snapshot import Classes
from rewriter.ir.node import Node, postorder


def price_of(roots: Sequence[Node], target: Target, weights: Mapping[Node, int] | None = None) -> int:
    """The price of a DAG as it stands."""
    plain = without_relaxations(roots)
    order = postorder(plain)
    rank = {node: at for at, node in enumerate(order)}
    classes = Classes({node: [node] for node in order}, {}, {node: node for node in order}, rank)
    problem = Problem(classes, plain, (), Pricing(target, weights or {}))
    search = _Search(problem, _Trees(problem), 0)
    search.sweep()
    return search.price
