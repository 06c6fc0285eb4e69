"""Computes a vector in the pieces that are read, so that some may go, and rules can reach into the rest.

(u * w + 1.0).x   ->   u.x * w.x + 1.0
"""

from collections.abc import Iterator, Sequence

from rewriter.algebra.rewrites.kinds import Context, ProposingRewrite
from rewriter.egraph.history import Proposal
from rewriter.ir.node import Node, postorder
from rewriter.ir.operators.structure import SWIZZLE
from rewriter.ir.shuffle import swizzle

_DEEPEST = 12  # operations that one round pushes a swizzle through


def _propose(roots: Sequence[Node], _: Context) -> Iterator[Proposal]:
    order = postorder(roots)
    partly_read = _partly_read(order, roots)
    narrowed: dict[tuple[Node, tuple[int, ...]], Node] = {}

    def narrow(node: Node, components: tuple[int, ...], depth: int) -> Node:
        if node.type.is_scalar:  # a select's one condition
            return node
        if node not in partly_read or not depth:
            return swizzle(node, components)
        if (node, components) not in narrowed:
            args = [narrow(arg, components, depth - 1) for arg in node.args]
            narrowed[node, components] = node.head._replace(type=node.type.shaped(len(components)))(*args)
        return narrowed[node, components]

    for node in order:
        if node.op is SWIZZLE and node.args[0] in partly_read:
            yield NARROW.proposal(node, narrow(node.args[0], node.detail, _DEEPEST))


def _partly_read(order: Sequence[Node], roots: Sequence[Node]) -> set[Node]:
    """The componentwise vector operations that nothing needs whole."""
    whole, found = set(roots), set()
    for node in reversed(order):
        if node.op.componentwise and node.type.is_vector and node not in whole:
            found.add(node)
        elif node.op is not SWIZZLE or len(set(node.detail)) == node.args[0].type.rows:
            whole.update(node.args)
    return found


NARROW = ProposingRewrite(
    name="narrow",
    identity="f(u, v).x => f(u.x, v.x)  for any componentwise f and any swizzle",
    summary="Computes only the components of a vector that are read.",
    propose=_propose,
)
