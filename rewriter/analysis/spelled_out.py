"""Recognises `normalize` and `reflect` where they are spelled out, in any grouping and any mode."""

from typing import NamedTuple

from rewriter.ir.node import Node, working_bits
from rewriter.ir.operators.arithmetic import ADD, DIV, MUL, NEG
from rewriter.ir.operators.geometric import DOT, LENGTH
from rewriter.ir.operators.structure import SPLAT
from rewriter.ir.operators.transcendental import INVERSE_SQRT, SQRT
from rewriter.ir.shuffle import scalar_of

_MOST_PARTS = 16  # of a product that is taken apart


class Reflection(NamedTuple):
    """`incident - axis * 2.0 * dot(incident, axis)`, or its negation."""

    incident: Node
    axis: Node
    is_divided: bool  # by `dot(axis, axis)`, so that the axis may have any length


class _Product(NamedTuple):
    coefficient: float
    above: list[Node]
    below: list[Node]


def is_normalisation(node: Node) -> bool:
    """Whether it is a vector over its own length."""
    coefficient, above, below = _as_product(node)
    vectors, scalars = [x for x in above if x.type.is_vector], [x for x in above if x.type.is_scalar]
    if abs(coefficient) != 1 or len(vectors) != 1 or len(scalars) + len(below) != 1:
        return False
    (scale,) = scalars or below
    if working_bits(scale) < 32 or scale.op not in ((INVERSE_SQRT,) if scalars else (LENGTH, SQRT)):
        return False
    return scale.args[0] is vectors[0] if scale.op is LENGTH else _is_square(scale.args[0], vectors[0])


def as_reflection(node: Node) -> Reflection | None:
    """Return the reflection that a sum spells out, if it does."""
    if node.op is not ADD or working_bits(node) < 32:
        return None
    for term, offset in (node.args, node.args[::-1]):
        (sign, incident), (coefficient, above, below) = _signed(term), _as_product(offset)
        if len(above) != 2:
            continue
        axis, dot = above if above[0].type.is_vector else above[::-1]
        if dot.op is not DOT or working_bits(dot) < 32 or not axis.type.is_vector:
            continue
        (a_sign, a), (b_sign, b) = map(_signed, dot.args)
        is_mirrored = {a, b} == {incident, axis} and coefficient * a_sign * b_sign == -2 * sign
        if is_mirrored and (not below or (len(below) == 1 and _is_square(below[0], axis))):
            return Reflection(incident, axis, bool(below))
    return None


def _is_square(node: Node, vector: Node) -> bool:
    return node.op is DOT and node.args == (vector, vector) and working_bits(node) >= 32


def _signed(node: Node) -> tuple[int, Node]:
    return (-1, node.args[0]) if node.op is NEG and working_bits(node) >= 32 else (1, node)


def _as_product(root: Node) -> _Product:
    """Its factors, through products, quotients, negations and splats."""
    coefficient, above, below = 1.0, list[Node](), list[Node]()
    parts = [(root, False)]
    for node, divides in parts:  # which grows as it is read
        number = scalar_of(node) if node.is_constant else None
        if number and number.value[0]:
            coefficient *= 1 / number.value[0] if divides else number.value[0]
        elif node.op in (MUL, DIV, NEG, SPLAT) and working_bits(node) >= 32 and len(parts) < _MOST_PARTS:
            coefficient *= -1 if node.op is NEG else 1
            parts += [(x, divides != (node.op is DIV and at == 1)) for at, x in enumerate(node.args)]
        else:
            (below if divides else above).append(node)
    return _Product(coefficient, above, below)
