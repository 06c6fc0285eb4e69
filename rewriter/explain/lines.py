"""Attributes the algebra's savings to source lines."""

from collections.abc import Iterator

from rewriter.algebra.rounds import Dag
from rewriter.analysis.strictness import without_relaxations
from rewriter.cost.dag import price_of
from rewriter.cost.pricing import Pricing, cost_in
from rewriter.explain.wording import Wording
from rewriter.ir.marks import Mark
from rewriter.ir.node import Node, postorder, variable
from rewriter.ir.program import Block, Name
from rewriter.ir.skeleton import walk
from rewriter.results import Saving


def savings_in(block: Block, dag: Dag, pricing: Pricing, wording: Wording) -> Iterator[Saving]:
    """Yield the saving on each source line whose cost changed.

    Work counts for the first line that needs it. A value that is gone counts for the line that used it.
    """
    done: tuple[set[Node], set[Node]] = set(), set()  # before and after
    names: dict[Node, str] = {}
    for mark, value in (x for x in walk(block) if isinstance(x, Name)):
        if not isinstance(mark, Mark) or value not in dag.forms:
            continue
        sides = without_relaxations([value, dag.forms[value]])
        old, new = (_new_work(side, seen, pricing) for side, seen in zip(sides, done))
        if old != new and sides[0] is not sides[1]:
            before, after = (wording.text(side, names) for side in _differing_parts(*sides))
            if before != after:
                yield Saving(*mark.place, before, after, round(old - new, 6))
        if value in wording.names:
            names |= {side: wording.names[value] for side in sides if side.args and side not in names}


def _new_work(root: Node, done: set[Node], pricing: Pricing) -> float:
    """The cost of what is not `done` yet, which then is."""
    weights, cut = dict(pricing.weights), dict[Node, Node]()
    for node in postorder([root], done.__contains__):
        if node.args:
            done.add(node)
        cut[node] = node.with_args([cut.get(arg) or _as_leaf(arg, weights) for arg in node.args])
    return cost_in(price_of([cut[root]], pricing.target, weights)) if root in cut else 0


def _as_leaf(node: Node, weights: dict[Node, int]) -> Node:
    leaf = variable(node.type, node)
    weights[leaf] = max(weights.get(x, 1) for x in postorder([node])) if weights else 1
    return leaf


def _differing_parts(a: Node, b: Node) -> tuple[Node, Node]:
    while a.head == b.head and len(pairs := [(x, y) for x, y in zip(a.args, b.args) if x is not y]) == 1:
        a, b = pairs[0]
    return a, b
