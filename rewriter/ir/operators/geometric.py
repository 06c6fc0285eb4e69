"""Operators on whole vectors, by the formulas of the GLSL specification."""

import math
import operator
from collections.abc import Sequence
from functools import reduce

from rewriter.ir import intervals
from rewriter.ir.intervals import UNDEFINED, Interval, Range, epsilon, fitted, widened
from rewriter.ir.node import Node, working_bits
from rewriter.ir.numbers import SMALLEST_NORMAL, Number, Value, like, sqrt
from rewriter.ir.operator import BINARY, FLOATS, TERNARY, UNARY, Operator, Signature, sig
from rewriter.ir.operators.arithmetic import product_bounds
from rewriter.ir.types import Type

LENGTH_ULPS = 16  # a sum of squares, a root and a division


def dot(a: Sequence[Number], b: Sequence[Number]) -> Number:
    """Return the dot product of two sequences, summed from the left."""
    return reduce(operator.add, map(operator.mul, a, b))


def _sum_bounds(terms: Sequence[Interval], node: Node) -> Interval:
    """Bounds on a sum that the driver may take in any order."""
    type_ = Type("float", working_bits(node))
    terms = [fitted(term, type_) for term in terms]
    slack = len(terms) * epsilon(type_.bits)
    return reduce(intervals.add, (widened(term, slack) for term in terms))


def _length_bounds(node: Node, vector: Range) -> Range:
    squared = fitted(
        _sum_bounds([intervals.square(x) for x in vector], node), Type("float", working_bits(node))
    )
    return (widened(intervals.image(math.sqrt, squared), LENGTH_ULPS * epsilon(working_bits(node))),)


def _distance_bounds(node: Node, a: Range, b: Range) -> Range:
    return _length_bounds(node, tuple(intervals.add(x, intervals.negate(y)) for x, y in zip(a, b)))


def _length(vector: Value) -> Number:
    return sqrt(dot(vector, vector))


def _normalize(_: Node, vector: Value) -> Value:
    length = _length(vector)
    return tuple(x / length if length != 0 else like(x, math.nan) for x in vector)


def _normalize_bounds(node: Node, vector: Range) -> Range:
    can_vanish = max(intervals.square(x).low for x in vector) < SMALLEST_NORMAL[working_bits(node)]
    unit = widened(Interval(-1.0, 1.0), LENGTH_ULPS * epsilon(working_bits(node)))
    return (UNDEFINED if can_vanish else unit,) * len(vector)


def _cross_signature(element: Type, operands: Sequence[Type]) -> tuple[Sequence[Type], Type] | None:
    vector = element.shaped(3)
    return ((vector, vector), vector) if len(operands) == 2 else None


def _cross(_: Node, a: Value, b: Value) -> Value:
    return tuple(a[i] * b[j] - b[i] * a[j] for i, j in ((1, 2), (2, 0), (0, 1)))


def _reflect(_: Node, incident: Value, normal: Value) -> Value:
    scale = 2 * dot(normal, incident)
    return tuple(i - scale * n for i, n in zip(incident, normal))


def _refract(_: Node, incident: Value, normal: Value, ratio: Value) -> Value:
    eta, cosine = ratio[0], dot(normal, incident)
    k = 1 - eta * eta * (1 - cosine * cosine)
    if k < 0:
        return (like(eta, 0),) * len(incident)
    return tuple(eta * i - (eta * cosine + sqrt(k)) * n for i, n in zip(incident, normal))


def _face_forward(_: Node, normal: Value, incident: Value, reference: Value) -> Value:
    return normal if dot(reference, incident) < 0 else tuple(-n for n in normal)


_REDUCTION: Signature = sig("T T -> s")

DOT = Operator(
    "dot",
    FLOATS,
    _REDUCTION,
    componentwise=False,
    commutes=True,
    evaluate=lambda _, a, b: (dot(a, b),),
    bounds=lambda node, a, b: (_sum_bounds([product_bounds(node, x, y) for x, y in zip(a, b)], node),),
)
LENGTH = Operator(
    "length",
    FLOATS,
    sig("T -> s"),
    componentwise=False,
    evaluate=lambda _, v: (_length(v),),
    bounds=_length_bounds,
)
DISTANCE = Operator(
    "distance",
    FLOATS,
    _REDUCTION,
    componentwise=False,
    commutes=True,
    evaluate=lambda _, a, b: (_length(tuple(map(operator.sub, a, b))),),
    bounds=_distance_bounds,
)
NORMALIZE = Operator(
    "normalize",
    FLOATS,
    UNARY,
    componentwise=False,
    evaluate=_normalize,
    domain=lambda _, v: _length(v) != 0,
    bounds=_normalize_bounds,
)
CROSS = Operator("cross", FLOATS, _cross_signature, componentwise=False, evaluate=_cross)
REFLECT = Operator("reflect", FLOATS, BINARY, componentwise=False, evaluate=_reflect)
REFRACT = Operator("refract", FLOATS, sig("T T s -> T"), componentwise=False, evaluate=_refract)
FACE_FORWARD = Operator("faceforward", FLOATS, TERNARY, componentwise=False, evaluate=_face_forward)
