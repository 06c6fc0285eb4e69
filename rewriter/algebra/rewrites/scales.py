"""Carries the scalar factors of vectors out through the operations that are linear in them.

    dot(normalize(n), u * s)   ->   dot(n, u) * inversesqrt(dot(n, n)) * s

Rules do this a step at a time, but no step pays until every user of the scaled vector has taken it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rewriter.algebra.rewrites.kinds import Context, ProposingRewrite
from rewriter.egraph.history import Proposal
from rewriter.ir.node import RELAXED, Head, Node, filled, postorder, working_bits
from rewriter.ir.operator import Operator
from rewriter.ir.operators.arithmetic import ADD, MUL, NEG
from rewriter.ir.operators.geometric import CROSS, DOT, NORMALIZE, REFLECT
from rewriter.ir.operators.matrix import MATMUL
from rewriter.ir.operators.structure import SPLAT, SWIZZLE
from rewriter.ir.operators.transcendental import INVERSE_SQRT
from rewriter.ir.shuffle import splat

_LINEAR = (NEG, MUL, DOT, CROSS, MATMUL)  # in each operand
_MOST_FACTORS = 4


class _Scaled(NamedTuple):
    core: Node
    factors: tuple[Node, ...] = ()
    mode: int = 0  # of the operations that applied them


def _propose(roots: Sequence[Node], context: Context) -> Iterator[Proposal]:
    scaled: dict[Node, _Scaled] = {}
    for node in postorder(roots):
        if node.op is SWIZZLE and (whole := scaled.get(node.args[0])):
            found = whole._replace(core=node.head(whole.core))
        elif _may_regroup(node):
            operands = [
                x if (x := scaled.get(arg)) and x.mode == node.mode else _Scaled(arg) for arg in node.args
            ]
            found = _lifted(node, operands)
        else:
            continue
        if not 0 < len(found.factors) <= _MOST_FACTORS:
            continue
        product = Head(MUL, node.type.element, found.mode)
        if not context.rulebook.is_associative(product(*found.factors[:1] * 2)):
            continue
        if node.type.is_scalar:
            yield SCALES.proposal(node, product.joining([found.core, *found.factors]))
        else:
            scaled[node] = found
            if any(arg in scaled for arg in node.args):
                scale = splat(product.joining(found.factors), node.type)
                yield SCALES.proposal(node, product._replace(type=node.type)(found.core, scale))


def may_be_rescaled(node: Node) -> bool:
    """Whether a factor may be moved into or out of this node.

    Half floats have too little range for that, as with the factor of a vector that is to be normalised.
    """
    return node.type.kind == "float" and node.mode & RELAXED == RELAXED and working_bits(node) >= 32


def _may_regroup(node: Node) -> bool:
    return (
        node.op in (*_LINEAR, NORMALIZE, REFLECT)
        and may_be_rescaled(node)
        and not node.type.is_matrix
        and any(arg.type.is_vector for arg in node.args)
    )


def _lifted(node: Node, operands: Sequence[_Scaled]) -> _Scaled:
    if node.op is NORMALIZE:
        (vector,) = node.args
        squared = _scalar(DOT, node)(vector, vector)
        return _Scaled(vector, (_scalar(INVERSE_SQRT, node)(squared),), node.mode)
    if node.op is REFLECT:
        return _Scaled(_reflected(node, operands[0].core, operands[1]), operands[0].factors, node.mode)
    if node.op is MUL:
        for (core, factors, _), other in zip(operands, node.args[::-1]):
            if other.op is SPLAT:
                return _Scaled(core, (*factors, other.args[0]), node.mode)
    cores = [operand.core for operand in operands]
    return _Scaled(node.head(*cores), tuple(x for operand in operands for x in operand.factors), node.mode)


def _reflected(node: Node, incident: Node, normal: _Scaled) -> Node:
    """A reflection is quadratic in its normal, so the factors of that stay inside, on one scalar."""
    if not normal.factors:
        return node.head(incident, normal.core)
    add, multiply, negate = (node.head._replace(op=op) for op in (ADD, MUL, NEG))
    ray = incident.args[0] if incident.op is NEG else incident
    terms = [_scalar(DOT, node)(normal.core, ray), *normal.factors * 2, filled(node.type.element, 2)]
    offset = multiply(normal.core, splat(_scalar(MUL, node).joining(terms), node.type))
    return add(ray, negate(offset)) if ray is incident else add(offset, incident)


def _scalar(op: Operator, like: Node) -> Head:
    return Head(op, like.type.element, like.mode)


SCALES = ProposingRewrite(
    name="scales",
    identity="f(v * s) => f(v) * s  for a scalar s and any f that is linear in the vector v",
    summary="Moves the scalar factors of vectors, that of normalize included, out of linear operations.",
    propose=_propose,
    needs="a rule that makes float multiplication associative",
)
