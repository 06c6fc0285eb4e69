"""Data-flow analysis of the leaves that phis, loads and calls define.

    if (p) { x = 1; } else { x = 2; }   gives   1 <= x <= 2

A leaf also inherits "may be undefined" from whatever flows into it, so that a clamp on it stays.
"""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import and_, or_

from rewriter.analysis.data_flow import DataFlow
from rewriter.analysis.leaf_facts import LeafFacts
from rewriter.analysis.loops import counted_loops
from rewriter.analysis.ranges import Ranges
from rewriter.ir import intervals
from rewriter.ir.intervals import MAY_BE_UNDEFINED, Range
from rewriter.ir.node import Node, filled
from rewriter.ir.operator import VARIABLE
from rewriter.ir.program import Block, Function, Load, Loop, Merge
from rewriter.ir.skeleton import leading_phis, walk


def leaf_facts(bodies: Mapping[Function, Block], assumed: Ranges) -> LeafFacts:
    """Return the leaf facts of `assumed`, with what flows into each float variable of the bodies added."""
    return _solved(DataFlow(bodies), assumed)


def ranges_in(function: Function, block: Block, assumed: Ranges) -> Ranges:
    """Return the range analysis of one body, which also knows its loop counters, phis and leaf facts."""
    flows = DataFlow({function: block})
    carried = {phi for loop in walk(block) if isinstance(loop, Loop) for phi in leading_phis(loop.body)}
    loads = (x for x in walk(block) if isinstance(x, Load) and x.place.op is VARIABLE)
    leaves: dict[Node, Range] = {x.result: x.place.detail.range for x in loads if x.place.detail.range}
    sources: dict[Node, Sequence[Node]] = {}
    for _, counted in counted_loops(block):
        for phi, values in counted.values.items():
            leaves[phi] = (intervals.spanning(values),)
            # These two agree in just the bits that all the values agree in.
            sources[phi] = [filled(phi.type, reduce(combine, values)) for combine in (and_, or_)]
    ranges = Ranges(assumed.facts, _solved(flows, assumed)).with_leaves(leaves, sources)
    ranges.body = block
    for merge in (statement for statement in walk(block) if isinstance(statement, Merge)):
        for phi in merge.phis:
            if phi.type.is_numeric and phi not in carried and flows.sources[phi]:
                leaves[phi] = tuple(map(intervals.hull, zip(*map(ranges.of, flows.sources[phi]))))
                sources[phi] = flows.sources[phi]
    return ranges


def _solved(flows: DataFlow, assumed: Ranges) -> LeafFacts:
    """Propagate "may be undefined" along the data flow, to a fixed point."""
    floats = [leaf for leaf in flows.upstream_first() if leaf.type.innermost.kind in ("float", "struct")]
    earlier = assumed.leaf_facts
    undefined = {**earlier.undefined, **{leaf.detail: earlier.may_be_undefined(leaf) for leaf in floats}}
    facts, has_changed = LeafFacts(undefined), True
    while has_changed:
        has_changed, ranges = False, Ranges(assumed.facts, facts)
        for leaf in floats:
            if not undefined[leaf.detail] and any(_may_be_undefined(x, ranges) for x in flows.sources[leaf]):
                undefined[leaf.detail] = has_changed = True
    return facts


def _may_be_undefined(node: Node, ranges: Ranges) -> bool:
    if node.op is VARIABLE:
        return ranges.leaf_facts.may_be_undefined(node)
    if not node.type.is_numeric:
        return any(_may_be_undefined(arg, ranges) for arg in node.args)
    return any(x.taint == MAY_BE_UNDEFINED for x in ranges.of(node))
