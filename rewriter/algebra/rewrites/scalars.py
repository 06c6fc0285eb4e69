"""Computes a componentwise operation once, where every operand repeats one scalar.

sin(vec3(x))   ->   vec3(sin(x))
"""

from rewriter.algebra.rewrites.kinds import InPlaceRewrite
from rewriter.analysis.ranges import Ranges
from rewriter.ir.node import Node, apply
from rewriter.ir.operators.structure import SPLAT
from rewriter.ir.shuffle import scalar_of


def _apply(node: Node, _: Ranges) -> Node | None:
    if not node.op.componentwise or node.type.is_scalar or not node.type.is_numeric:
        return None
    scalars = list(filter(None, map(scalar_of, node.args)))
    if len(scalars) < len(node.args):
        return None
    return apply(SPLAT, node.type, node.head._replace(type=node.type.element)(*scalars))


SCALARS = InPlaceRewrite(
    name="scalars",
    identity="f(vec3(x), vec3(y)) => vec3(f(x, y))  for any componentwise f and any size",
    summary="Computes a componentwise operation once, where every operand repeats one scalar.",
    apply=_apply,
)
