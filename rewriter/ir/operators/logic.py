"""Comparisons, boolean logic and choices."""

import operator
from collections.abc import Callable, Sequence

from rewriter.ir import intervals
from rewriter.ir.intervals import FALSE, TRUE, Interval, Range, opposite
from rewriter.ir.node import Node
from rewriter.ir.numbers import Value
from rewriter.ir.operator import BINARY, BOOLS, FLOATS, NUMBERS, UNARY, Operator, each, sig
from rewriter.ir.types import BOOL, NUMERIC_KINDS, Type


def _comparison(
    name: str, bounds: Callable[[Interval, Interval], Interval], mirrors: Operator | None = None
) -> Operator:
    is_equality = name in ("eq", "ne")
    return Operator(
        name,
        NUMERIC_KINDS if is_equality else NUMBERS,
        sig("T T -> B"),
        commutes=is_equality,
        mirrors=mirrors,
        evaluate=each(getattr(operator, name)),
        bounds=each(bounds),
    )


LT = _comparison("lt", intervals.less)
LE = _comparison("le", intervals.less_or_equal)
GT = _comparison("gt", lambda a, b: intervals.less(b, a), mirrors=LT)
GE = _comparison("ge", lambda a, b: intervals.less_or_equal(b, a), mirrors=LE)
EQ = _comparison("eq", intervals.equal)
NE = _comparison("ne", lambda a, b: opposite(intervals.equal(a, b)))
# Unlike `!=`, it fails on NaN.
ORDERED_NE = Operator(
    "ordered_ne", FLOATS, sig("T T -> B"), commutes=True, evaluate=each(lambda a, b: a < b or a > b)
)
COMPARISONS = (LT, LE, GT, GE, EQ, NE)
OPPOSITES = {LT: GE, LE: GT, GT: LE, GE: LT, EQ: NE, NE: EQ}  # but with NaN, `<` and `>=` both fail


def _identical(a: Value, b: Value) -> bool:
    return all(_identical(x, y) if isinstance(x, tuple) else x == y for x, y in zip(a, b))


# `==` on whole matrices, arrays and structs.
SAME = Operator("same", componentwise=False, commutes=True, evaluate=lambda _, a, b: (_identical(a, b),))

NOT = Operator("not", BOOLS, UNARY, evaluate=each(operator.not_), bounds=each(opposite))
AND = Operator(
    "and", BOOLS, BINARY, commutes=True, evaluate=each(operator.and_), bounds=each(intervals.minimum)
)
OR = Operator("or", BOOLS, BINARY, commutes=True, evaluate=each(operator.or_), bounds=each(intervals.maximum))
XOR = Operator("xor", BOOLS, BINARY, commutes=True, evaluate=each(operator.ne), bounds=NE.bounds)
ANY = Operator(
    "any",
    BOOLS,
    sig("T -> s", "vector"),
    componentwise=False,
    evaluate=lambda _, v: (any(v),),
    bounds=lambda _, v: (Interval(max(x.low for x in v), max(x.high for x in v)),),
)
ALL = Operator(
    "all",
    BOOLS,
    sig("T -> s", "vector"),
    componentwise=False,
    evaluate=lambda _, v: (all(v),),
    bounds=lambda _, v: (Interval(min(x.low for x in v), min(x.high for x in v)),),
)


def _select_signature(element: Type, operands: Sequence[Type]) -> tuple[Sequence[Type], Type] | None:
    if len(operands) != 3:
        return None
    shape = max(operands, key=lambda type_: type_.size)
    if operands[0].is_vector and not shape.is_vector:
        return None
    result = element.shaped_like(shape)
    return (BOOL.shaped_like(shape) if operands[0].is_vector else BOOL, result, result), result


def _select(_: Node, condition: Value, yes: Value, no: Value) -> Value:
    if len(condition) == 1:
        return yes if condition[0] else no
    return tuple(y if chosen else n for chosen, y, n in zip(condition, yes, no))


_select_bounds: Callable[..., Range] = each(
    lambda condition, yes, no: (
        yes if condition == TRUE else no if condition == FALSE else intervals.hull((yes, no))
    )
)

# The condition is one bool, or one for each component.
SELECT = Operator(
    "select", NUMERIC_KINDS, _select_signature, evaluate=_select, bounds=_select_bounds, tracks_taint=True
)
