"""Saturates and extracts, again while that pays."""

from collections.abc import Sequence
from typing import NamedTuple

from rewriter.algebra.chains import regrouped_chains, small_regions
from rewriter.algebra.narrow import narrowed_swizzles
from rewriter.algebra.prune import pruned_trees
from rewriter.algebra.reduce import reduce
from rewriter.egraph.extract import extract, price_of
from rewriter.egraph.options import cost_in
from rewriter.egraph.saturate import Saturated, saturate
from rewriter.ir.node import Node, postorder, transform
from rewriter.ir.ranges import Ranges
from rewriter.ir.shuffle import normalise
from rewriter.ir.strictness import protect, twins
from rewriter.rulebook.book import Rulebook
from rewriter.targets.target import Target

MOST_ROUNDS = 6


class Effort(NamedTuple):
    """What the search did: its largest e-graph, its iterations in all, and the first budget that it hit."""

    nodes: int = 0
    iterations: int = 0
    stop_reason: str = "saturated"

    def plus(self, run: Saturated) -> "Effort":
        reason = run.stop_reason if self.stop_reason == "saturated" else self.stop_reason
        return Effort(max(self.nodes, run.nodes), self.iterations + run.iterations, reason)


class Improved(NamedTuple):
    roots: list[Node]
    cost_before: float
    cost_after: float
    effort: Effort


def improve(roots: Sequence[Node], rulebook: Rulebook, target: Target, ranges: Ranges) -> Improved:
    """The same values, never at a higher price."""

    def tidied(dag: Sequence[Node]) -> list[Node]:
        # Folding can reveal what must be protected, and so can dropping a clamp.
        protected = protect(transform(dag, normalise), ranges)
        reduced = reduce(protected, rulebook, ranges)
        return reduced if reduced == protected else protect(reduced, ranges)

    first_price = price_of(roots, target)
    current = tidied(roots)
    best, best_price = current, price_of(current, target)
    if best_price > first_price:
        best, best_price = list(roots), first_price
    effort = Effort()
    for _ in range(MOST_ROUNDS):
        if not any(root.args for root in current):
            break
        offers = _offers(current, rulebook, ranges)
        stand_ins = [*twins(postorder(current)), *offers]
        run = saturate(current, stand_ins, small_regions(current, rulebook), rulebook, ranges)
        effort = effort.plus(run)
        extracted = tidied(extract(run.classes, current, offers, target))
        if extracted == current or (price := price_of(extracted, target)) > best_price:
            break
        has_gained = price < best_price
        current = best = extracted
        best_price = price
        if not has_gained:
            break
    return Improved(best, cost_in(first_price), cost_in(best_price), effort)


def _offers(roots: Sequence[Node], rulebook: Rulebook, ranges: Ranges) -> list[tuple[Node, Node]]:
    """Nodes, each with a form that no pattern could reach. Of two for one node, the later is favoured."""
    offers = [
        *narrowed_swizzles(roots),
        *regrouped_chains(roots, rulebook),
        *pruned_trees(roots, rulebook, ranges),
    ]
    reduced = reduce([stand_in for _, stand_in in offers], rulebook, ranges)
    return [(node, stand_in) for (node, _), stand_in in zip(offers, reduced) if stand_in is not node]
