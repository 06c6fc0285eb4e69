"""Saturates and extracts, again while that pays."""

from collections.abc import Sequence, Set
from typing import NamedTuple

from rewriter.algebra.absorb import absorbed_factors
from rewriter.algebra.chains import regrouped_chains, small_regions
from rewriter.algebra.conditions import decided_arms
from rewriter.algebra.focus import far_from_changes
from rewriter.algebra.narrow import narrowed_swizzles
from rewriter.algebra.prune import pruned_trees
from rewriter.algebra.quotients import merged_quotients
from rewriter.algebra.reduce import reduce
from rewriter.algebra.scales import lifted_scales
from rewriter.algebra.selects import moved_selects
from rewriter.analysis.ranges import Ranges
from rewriter.analysis.strictness import protect, twins
from rewriter.cost.dag import price_of
from rewriter.cost.pricing import Frequencies, Pricing, cost_in
from rewriter.egraph.budget import Budget
from rewriter.egraph.extract import extract
from rewriter.egraph.history import RESPELT, History, Log, Offer, Reason, Rewrite, Search, Sweep
from rewriter.egraph.saturate import Saturated, saturate
from rewriter.ir.node import Node, postorder, transformed
from rewriter.ir.shuffle import normalise
from rewriter.rulebook.book import Rulebook


class Algebra(NamedTuple):
    """What the algebra works with, whatever it works on."""

    rulebook: Rulebook
    budget: Budget
    explains: bool = False


class SearchStats(NamedTuple):
    """What the search did: its largest e-graph, its iterations in all, and the first budget that it hit."""

    nodes: int = 0
    iterations: int = 0
    stop_reason: str = "saturated"

    def plus(self, more: "SearchStats | Saturated") -> "SearchStats":
        reason = more.stop_reason if self.stop_reason == "saturated" else self.stop_reason
        return SearchStats(max(self.nodes, more.nodes), self.iterations + more.iterations, reason)


class Dag(NamedTuple):
    """Roots, and the present form of each node of the input whose value has survived."""

    roots: list[Node]
    forms: dict[Node, Node]
    history: History | None = None  # kept only for an explanation
    first_roots: Sequence[Node] = ()

    def after(self, step: Sweep | Search) -> "Dag":
        change = step.forms
        forms = {first: change[node] for first, node in self.forms.items() if node in change}
        history = None if self.history is None else (*self.history, step)
        return Dag([change[root] for root in self.roots], forms, history, self.first_roots)


class Improved(NamedTuple):
    dag: Dag
    saving: float  # in the target's units
    stats: SearchStats


def improve(
    roots: Sequence[Node],
    algebra: Algebra,
    pricing: Pricing,
    ranges: Ranges,
    reusable: Sequence[tuple[Node, Node]] = (),
) -> Improved:
    """The same values, never at a higher price. `reusable` pairs forms with fixed stand-ins."""

    def tidied(dag: Dag) -> Dag:
        # Folding can reveal what must be protected, and so can dropping a clamp.
        safe = protected(dag.after(Sweep(transformed(dag.roots, normalise))))
        reduced = safe.after(reduce(safe.roots, algebra.rulebook, ranges))
        return reduced if reduced.roots == safe.roots else protected(reduced)

    def protected(dag: Dag) -> Dag:
        return dag.after(Sweep(protect(dag.roots, ranges), otherwise=RESPELT))

    def price(dag: Dag) -> int:
        return price_of(dag.roots, pricing.target, pricing.weights)

    given = Dag(
        list(roots), {node: node for node in postorder(roots)}, () if algebra.explains else None, roots
    )
    current, first_price = tidied(given), price(given)
    best, best_price = current, first_price if current.roots == given.roots else price(current)
    if best_price > first_price:
        best, best_price = given, first_price
    stats, fixed = SearchStats(), {stand_in for _, stand_in in reusable}
    search: Search | None = None
    later = algebra._replace(budget=algebra.budget.for_later_rounds())
    for _ in range(algebra.budget.rounds):
        order = postorder(current.roots)
        settled = (fixed | far_from_changes(order, search.forms)) if search else fixed
        if all(node.op.moves or node in settled for node in order):
            break
        search, run = _search(current.roots, [*twins(order), *reusable], algebra, pricing, ranges, settled)
        extracted, stats = current.after(search), stats.plus(run)
        if extracted.roots == current.roots:
            best = best._replace(history=extracted.history) if best is current else best
            break
        current = tidied(extracted)
        gain = best_price - price(current)
        if gain >= 0:
            best, best_price = current, best_price - gain
        if gain <= 0:
            break
        algebra = later
    return Improved(best, cost_in(first_price) - cost_in(best_price), stats)


def _search(
    roots: Sequence[Node],
    alike: Sequence[tuple[Node, Node]],
    algebra: Algebra,
    pricing: Pricing,
    ranges: Ranges,
    settled: Set[Node],
) -> tuple[Search, Saturated]:
    """`alike` pairs nodes with stand-ins that are written the same."""
    rulebook, budget, explains = algebra
    offers, log = _offers(roots, algebra, Frequencies(pricing.weights), ranges), Log()
    offered = [(offer.node, offer.stand_in) for offer in offers]
    regions = small_regions(roots, rulebook)
    run = saturate(
        roots, [*alike, *offered], regions, settled, rulebook, ranges, budget, log if explains else None
    )
    offers = [*(Offer([Rewrite(*pair, RESPELT)]) for pair in alike), *offers[::-1], *log.offers.values()]
    choices = extract(run.classes, roots, offered, pricing)
    return Search(list(log.equations.values()), offers, run.classes, choices), run


def _offers(roots: Sequence[Node], algebra: Algebra, frequencies: Frequencies, ranges: Ranges) -> list[Offer]:
    """Forms that no pattern could reach. Of two for one node, the later is favoured."""
    rulebook, _, explains = algebra
    regrouped = (
        *regrouped_chains(roots, rulebook, frequencies),
        *merged_quotients(roots, rulebook, frequencies),
    )
    chains = [
        *([Rewrite(*pair, Reason("narrow"))] for pair in narrowed_swizzles(roots)),
        *([Rewrite(*pair, Reason("regroup"))] for pair in regrouped),
        *([Rewrite(*pair, Reason("scales"))] for pair in lifted_scales(roots, rulebook)),
        *([Rewrite(*pair, Reason("absorb"))] for pair in absorbed_factors(roots, rulebook)),
        *([Rewrite(*pair, Reason("selects"))] for pair in moved_selects(roots, rulebook)),
        *([Rewrite(*pair, Reason("decide"))] for pair in decided_arms(roots, rulebook)),
        *pruned_trees(roots, rulebook, ranges, stepwise=explains),
    ]
    sweep = reduce([chain[-1].after for chain in chains], rulebook, ranges)
    offers = (Offer(chain, sweep) for chain in chains)
    return [offer for offer in offers if offer.stand_in is not offer.node]
