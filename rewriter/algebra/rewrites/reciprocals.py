"""Gives one reciprocal to the quotients whose divisors are constant multiples of one value.

    a / (x * 3.0),  b / (x * 1.5)   ->   a * r,  b * r * 2.0   where r = 1.0 / (x * 3.0)

The divisors themselves are only read, so a guard that tests them, and keeps them as written, is no obstacle.
"""

from collections.abc import Iterator, Sequence

from rewriter.algebra.rewrites.kinds import Context, ProposingRewrite
from rewriter.analysis.float_terms import plain_scale
from rewriter.egraph.history import Proposal
from rewriter.ir.node import PRECISION_BITS, RELAXED, Node, filled, postorder
from rewriter.ir.operators.arithmetic import DIV, MUL
from rewriter.ir.operators.structure import SPLAT
from rewriter.ir.shuffle import scalar_of, splat


def _propose(roots: Sequence[Node], _: Context) -> Iterator[Proposal]:
    families: dict[tuple[Node, int], dict[Node, float]] = {}  # quotients, each with its divisor's factor
    for node in postorder(roots):
        if node.op is DIV and not node.args[1].is_constant and _may_be_rescaled(node):
            value, factor = _as_multiple(_divisor(node))
            families.setdefault((value, node.mode), {})[node] = factor
    for factors in families.values():
        # The greatest divisor is not zero wherever a guard has shown that another is not.
        anchor = max(factors, key=lambda node: abs(factors[node]))
        divisor = _divisor(anchor)
        if all(_divisor(node) is divisor for node in factors):
            continue
        reciprocal = anchor.head._replace(type=divisor.type)(filled(divisor.type, 1), divisor)
        for node, factor in factors.items():
            ratio = factors[anchor] / factor
            if abs(ratio) <= plain_scale(node):
                yield RECIPROCALS.proposal(node, _as_product(node, reciprocal, ratio))


def _as_product(quotient: Node, reciprocal: Node, ratio: float) -> Node:
    multiply = quotient.head._replace(op=MUL)
    shared = splat(reciprocal, quotient.type) if reciprocal.type.is_scalar else reciprocal
    product = multiply(quotient.args[0], shared)
    return product if ratio == 1 else multiply(product, filled(quotient.type, ratio))


def _may_be_rescaled(node: Node) -> bool:
    is_wide_float = node.type.kind == "float" and node.type.bits >= 32 and not node.type.is_matrix
    return is_wide_float and node.mode & (RELAXED | PRECISION_BITS) == RELAXED


def _divisor(quotient: Node) -> Node:
    divisor = quotient.args[1]
    return divisor.args[0] if divisor.op is SPLAT else divisor


def _as_multiple(divisor: Node) -> tuple[Node, float]:
    """The value that it is a multiple of, and the factor."""
    if divisor.op is MUL and not divisor.mode & PRECISION_BITS:
        for value, factor in (divisor.args, divisor.args[::-1]):
            scale = factor.is_constant and scalar_of(factor)
            if scale and 1 / plain_scale(divisor) <= abs(scale.value[0]) <= plain_scale(divisor):
                return value, scale.value[0]
    return divisor, 1


RECIPROCALS = ProposingRewrite(
    name="reciprocals",
    identity="b / (x * k) => b * (1 / (x * c)) * (c / k)  where another quotient divides by x * c",
    summary="Shares one reciprocal among the quotients whose divisors are constant multiples of one value.",
    propose=_propose,
)
