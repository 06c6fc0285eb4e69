"""Runs the algebra over all the pure values of a block at once.

A depth pre-pass and a colour pass must agree on each position, and few authors write `invariant`. So what
flows into the position is improved first, and alone. It is then fixed, and the rest may reuse it.
"""

from collections.abc import Mapping, Set
from typing import NamedTuple

from rewriter.algebra.rounds import Algebra, Dag, SearchStats, improve
from rewriter.analysis.data_flow import DataFlow
from rewriter.analysis.ranges import Ranges
from rewriter.analysis.strictness import protect
from rewriter.cost.pricing import Pricing
from rewriter.egraph.history import RESPELT, Sweep
from rewriter.ir.node import Node, postorder, transformed, unrelaxed
from rewriter.ir.operator import VARIABLE
from rewriter.ir.places import variable_of
from rewriter.ir.program import Block, Function
from rewriter.ir.skeleton import roots_of, walk, with_roots, written_places


class ImprovedBlock(NamedTuple):
    block: Block
    stats: SearchStats
    dag: Dag | None = None
    moved_position: bool = False


def mark_positions(bodies: Mapping[Function, Block]) -> None:
    """Marks the results and variables through which one function feeds the position in another."""
    flows, results = DataFlow(bodies), {function.returns for function in bodies}
    for node in flows.slice_of([leaf for leaf in flows.sources if leaf.detail.is_position]):
        if node.op is VARIABLE and (node.detail.is_memory or node.detail in results):
            node.detail.is_position = True


def improve_position(
    function: Function, block: Block, algebra: Algebra, pricing: Pricing, ranges: Ranges
) -> tuple[ImprovedBlock, list[tuple[Node, Node]]]:
    """Also returns each part of the position, as a relaxed form with its fixed stand-in."""
    written = [variable_of(place) for statement in walk(block) for place in written_places(statement)]
    outputs = [variable.leaf for variable in (*written, function.returns) if variable.is_position]
    feeding = DataFlow({function: block}).slice_of(outputs) if outputs else set()
    roots = [root for root in roots_of(block) if root in feeding]
    if not roots:
        return ImprovedBlock(block, SearchStats()), []
    dag, saving, stats = improve(roots, algebra, pricing, ranges)
    if saving <= 0:  # the function may be left as written, so a mere respelling must not count
        dag = Dag(roots, {node: node for node in dag.forms})
    fixed = transformed(dag.roots, unrelaxed)
    dag = dag.after(Sweep(fixed, otherwise=RESPELT))
    rebuilt = _with_position(block, set(roots), dag.forms, ranges)
    reusable = [(loose, node) for loose, node in fixed.items() if loose is not node and not node.op.moves]
    return ImprovedBlock(rebuilt, stats, dag, saving > 0), reusable


def _with_position(block: Block, roots: Set[Node], fixed: Mapping[Node, Node], ranges: Ranges) -> Block:
    """The rest of the block takes the new forms too, but not of what it needs as written."""
    protected = protect(roots_of(block), ranges) | {root: root for root in roots}
    forms = dict(fixed)
    for node in postorder(protected.values(), forms.__contains__):
        forms[node] = node.with_args([forms[arg] for arg in node.args])
    return with_roots(
        block,
        lambda root: forms[protected[root]],
        lambda x: fixed.get(x) or forms.get(protected.get(x, x), x),
    )


def improve_values(
    block: Block, algebra: Algebra, pricing: Pricing, ranges: Ranges, reusable: list[tuple[Node, Node]]
) -> ImprovedBlock:
    dag, _, stats = improve(roots_of(block), algebra, pricing, ranges, reusable)
    return ImprovedBlock(with_roots(block, dag.forms.__getitem__, dag.forms.get), stats, dag)
