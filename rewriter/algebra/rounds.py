"""Saturates and extracts, again while that pays."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rewriter.algebra.chains import regrouped_chains, small_regions
from rewriter.algebra.narrow import narrowed_swizzles
from rewriter.algebra.prune import pruned_trees
from rewriter.algebra.reduce import reduce
from rewriter.egraph.extract import extract, price_of
from rewriter.egraph.options import Pricing, cost_in
from rewriter.egraph.saturate import Saturated, saturate
from rewriter.ir.node import Node, postorder, transformed
from rewriter.ir.ranges import Ranges
from rewriter.ir.shuffle import normalise
from rewriter.ir.strictness import protect, twins
from rewriter.rulebook.book import Rulebook

MOST_ROUNDS = 6


class Effort(NamedTuple):
    """What the search did: its largest e-graph, its iterations in all, and the first budget that it hit."""

    nodes: int = 0
    iterations: int = 0
    stop_reason: str = "saturated"

    def plus(self, more: "Effort | Saturated") -> "Effort":
        reason = more.stop_reason if self.stop_reason == "saturated" else self.stop_reason
        return Effort(max(self.nodes, more.nodes), self.iterations + more.iterations, reason)


class Dag(NamedTuple):
    """Roots, and the present form of each node of the input whose value has survived."""

    roots: list[Node]
    forms: dict[Node, Node]

    def after(self, change: Mapping[Node, Node]) -> "Dag":
        forms = {first: change[node] for first, node in self.forms.items() if node in change}
        return Dag([change[root] for root in self.roots], forms)


class Improved(NamedTuple):
    dag: Dag
    saving: float  # in the target's units
    effort: Effort


def improve(
    roots: Sequence[Node],
    rulebook: Rulebook,
    pricing: Pricing,
    ranges: Ranges,
    reusable: Sequence[tuple[Node, Node]] = (),
) -> Improved:
    """The same values, never at a higher price. `reusable` pairs forms with their stand-ins."""

    def tidied(dag: Dag) -> Dag:
        # Folding can reveal what must be protected, and so can dropping a clamp.
        dag = dag.after(transformed(dag.roots, normalise))
        protected = dag.after(protect(dag.roots, ranges))
        reduced = protected.after(reduce(protected.roots, rulebook, ranges))
        return reduced if reduced.roots == protected.roots else reduced.after(protect(reduced.roots, ranges))

    def price(dag: Dag) -> int:
        return price_of(dag.roots, pricing.target, pricing.weights)

    given = Dag(list(roots), {node: node for node in postorder(roots)})
    current, first_price = tidied(given), price(given)
    best, best_price = current, first_price if current.roots == given.roots else price(current)
    if best_price > first_price:
        best, best_price = given, first_price
    effort = Effort()
    for _ in range(MOST_ROUNDS):
        order = postorder(current.roots)
        if all(node.op.moves for node in order):
            break
        offers = _offers(current.roots, rulebook, ranges)
        stand_ins = [*twins(order), *reusable, *offers]
        run = saturate(current.roots, stand_ins, small_regions(current.roots, rulebook), rulebook, ranges)
        effort = effort.plus(run)
        extracted = current.after(extract(run.classes, current.roots, offers, pricing))
        if extracted.roots == current.roots:
            break
        current = tidied(extracted)
        gain = best_price - price(current)
        if gain >= 0:
            best, best_price = current, best_price - gain
        if gain <= 0:
            break
    return Improved(best, cost_in(first_price) - cost_in(best_price), effort)


def _offers(roots: Sequence[Node], rulebook: Rulebook, ranges: Ranges) -> list[tuple[Node, Node]]:
    """Nodes, each with a form that no pattern could reach. Of two for one node, the later is favoured."""
    offers = [
        *narrowed_swizzles(roots),
        *regrouped_chains(roots, rulebook),
        *pruned_trees(roots, rulebook, ranges),
    ]
    reduced = reduce([stand_in for _, stand_in in offers], rulebook, ranges)
    return [(node, reduced[stand_in]) for node, stand_in in offers if reduced[stand_in] is not node]
