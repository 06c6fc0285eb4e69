"""Finds the values in which a small error can become a large one, so that no approximation may supply them.

Float safety protects a value's last bit only where exact inputs could tie. An approximation's error is
thousands of times larger, so here every comparison counts, as does every edge of a domain, at any depth.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping

from rewriter.analysis.data_flow import DataFlow
from rewriter.analysis.ranges import Ranges, range_of
from rewriter.ir.intervals import EVERYTHING, MAY_BE_UNDEFINED, UNTAINTED
from rewriter.ir.node import Node, postorder
from rewriter.ir.operators import arithmetic, common, geometric
from rewriter.ir.program import BUFFER, Block, Call, Function
from rewriter.ir.skeleton import roots_of, walk

_JUMPING = (
    *(common.FLOOR, common.CEIL, common.TRUNC, common.ROUND, common.ROUND_EVEN, common.FRACT),
    *(arithmetic.MOD, arithmetic.TRUNCATED_REM, common.STEP, common.SIGN),
    *(geometric.FACE_FORWARD, geometric.REFRACT),
)
# The operand that has no say in whether the operation is defined.
_UNRESTRICTED = {arithmetic.DIV: 0, common.CLAMP: 0, common.SMOOTHSTEP: 2}


def sensitive_values(bodies: Mapping[Function, Block], inexact: Collection[Node]) -> set[Node]:
    """Return what feeds a discontinuity, a domain's edge, a derivative, the position or an `inexact` node.

    The `inexact` nodes are those that may be approximated, so their ranges prove nothing.
    """
    flows = DataFlow(bodies)
    calls = [x for body in bodies.values() for x in walk(body) if isinstance(x, Call)]
    ranges = Ranges().with_leaves({node: (EVERYTHING,) * node.type.size for node in inexact})
    order = postorder(root for body in bodies.values() for root in roots_of(body))
    pending = [
        *(arg for node in order for arg in sensitive_operands(node, ranges)),
        *(arg for call in calls if call.callee.kind == "derivative" for arg in call.args),
        *flows.slice_of(leaf for leaf in flows.sources if leaf.detail.is_position),
        *(arg for node in inexact for arg in node.args),
    ]
    # As in float safety, neither a texture coordinate nor a value in a buffer is followed.
    unfollowed = {call.result for call in calls if call.callee.kind == "texture"}
    unfollowed.update(leaf for leaf in flows.sources if leaf.detail.storage == BUFFER)
    found = set[Node]()
    while pending:
        if (node := pending.pop()) not in found and node not in unfollowed:
            found.add(node)
            pending += node.args or flows.sources.get(node, ())
    return found


def sensitive_operands(node: Node, ranges: Ranges) -> Iterable[Node]:
    """Return the operands in which a small error can change this operation's result by much."""
    if node.op.moves or not any(arg.type.innermost.kind in ("float", "struct") for arg in node.args):
        return ()
    if node.op in _JUMPING or node.type.innermost.kind not in ("float", "struct"):
        return node.args
    return _at_edge_of_domain(node, ranges) if node.op.domain else ()


def _at_edge_of_domain(node: Node, ranges: Ranges) -> Iterator[Node]:
    """Yield the operands that could take the node out of its domain, unless a guard rules that out."""
    operands = [tuple(x._replace(taint=UNTAINTED) for x in ranges.of(arg)) for arg in node.args]
    if any(x.taint == MAY_BE_UNDEFINED for x in range_of(node, operands)):
        yield from (arg for at, arg in enumerate(node.args) if at != _UNRESTRICTED.get(node.op))
