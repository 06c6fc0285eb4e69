"""What is known of the leaves that phis, loads and calls define.

    if (p) { x = 1; } else { x = 2; }   gives   1 <= x <= 2

A leaf also inherits "may be undefined" from whatever flows into it, so that a clamp on it stays.
"""

from collections.abc import Mapping, Sequence

from rewriter.analysis.data_flow import DataFlow
from rewriter.analysis.float_guards import tiny_bounds
from rewriter.analysis.loops import counted_loops
from rewriter.analysis.ranges import Ranges
from rewriter.ir import intervals
from rewriter.ir.intervals import MAY_BE_UNDEFINED, Range
from rewriter.ir.node import Node
from rewriter.ir.operator import VARIABLE
from rewriter.ir.program import Block, Function, Loop, Merge
from rewriter.ir.skeleton import leading_phis, walk

_MOST_CONSTANTS = 8  # that are remembered for one leaf


def mark_leaves(bodies: Mapping[Function, Block], assumed: Ranges) -> None:
    """Notes on each variable whether it may be undefined, and the constants that it may be given."""
    _mark(DataFlow(bodies), assumed)


def _mark(flows: DataFlow, assumed: Ranges) -> None:
    for leaf in [x for sources in flows.sources.values() for x in sources if x.op is VARIABLE]:
        if leaf.detail.initial and leaf.detail.initial.is_constant:
            leaf.detail.constants = (leaf.detail.initial,)
    floats = [leaf for leaf in flows.upstream_first() if leaf.type.innermost.kind in ("float", "struct")]
    has_changed = True
    while has_changed:
        has_changed, ranges = False, assumed.with_leaves({})
        for leaf in floats:
            variable, sources = leaf.detail, flows.sources[leaf]
            given = (x for source in sources for x in _constants_given_by(source))
            constants = tuple(dict.fromkeys([*variable.constants, *given]))
            is_undefined = variable.may_be_undefined or any(_may_be_undefined(x, ranges) for x in sources)
            if (constants[:_MOST_CONSTANTS], is_undefined) != (variable.constants, variable.may_be_undefined):
                variable.constants, variable.may_be_undefined = constants[:_MOST_CONSTANTS], is_undefined
                has_changed = True


def _constants_given_by(source: Node) -> Sequence[Node]:
    if source.op is VARIABLE:
        return tuple(source.detail.constants)
    return [source] if source.is_constant else tiny_bounds(source)


def _may_be_undefined(node: Node, ranges: Ranges) -> bool:
    if node.op is VARIABLE:
        return bool(node.detail.may_be_undefined)
    if not node.type.is_numeric:
        return any(_may_be_undefined(arg, ranges) for arg in node.args)
    return any(x.taint == MAY_BE_UNDEFINED for x in ranges.of(node))


def ranges_in(function: Function, block: Block, assumed: Ranges) -> Ranges:
    flows = DataFlow({function: block})
    _mark(flows, assumed)
    carried = {phi for loop in walk(block) if isinstance(loop, Loop) for phi in leading_phis(loop.body)}
    leaves: dict[Node, Range] = {}
    for _, counted in counted_loops(block):
        leaves |= {phi: (span,) for phi, span in counted.spans.items()}
    ranges = assumed.with_leaves(leaves)
    for merge in (statement for statement in walk(block) if isinstance(statement, Merge)):
        for phi in merge.phis:
            if phi.type.is_numeric and phi not in carried and flows.sources[phi]:
                leaves[phi] = tuple(map(intervals.hull, zip(*map(ranges.of, flows.sources[phi]))))
    return ranges
