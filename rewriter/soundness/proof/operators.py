"""Each operator's value and domain, on terms. An operator that is missing here is uninterpreted."""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import z3

from rewriter.ir.node import Node
from rewriter.ir.numbers import Value
from rewriter.ir.operator import each, each_of
from rewriter.ir.operators import OPERATORS
from rewriter.ir.operators.geometric import dot
from rewriter.ir.operators.matrix import columns_of
from rewriter.ir.types import INT
from rewriter.soundness.proof.integers import Integer, Integers
from rewriter.soundness.proof.terms import TRUE, Bool, Formula, all_of

# The table's own formulas serve for these. None has a branch, but for `inverse` to leave its domain.
_BY_FORMULA = """
    neg add mul mix abs bit_not bit_and bit_or bit_xor cross reflect matmul outerProduct transpose
    determinant inverse resize diagonal splat swizzle construct at_precision
"""
_INT = Integers(INT)
_DEGREE = z3.If(z3.Real("degree") > 0, z3.Real("degree"), 1)  # in radians. All that is known is its sign.


def _chosen(condition: Formula, yes: Value, no: Value) -> Value:
    return tuple(a.where(condition, b) for a, b in zip(yes, no))


def _test(predicate: Callable[..., Formula]) -> Callable[..., Value]:
    return each(lambda *operands: Bool(predicate(*operands)))


def _minimum(a: Any, b: Any) -> Any:
    """Return the minimum, with -0 below 0. Z3's own leaves open which zero is the lesser."""
    return a.where((a < b) | b.is_nan | (a.equals(b) & a.is_negative), b)


def _maximum(a: Any, b: Any) -> Any:
    return a.where((a > b) | b.is_nan | (a.equals(b) & b.is_negative), b)


def _sign(x: Any) -> Any:
    return x.where(x.is_nan, x.coerce(1).where(x > 0, x.coerce(-1).where(x < 0, 0)))


def _smoothstep(start: Any, end: Any, x: Any) -> Any:
    t = _minimum(_maximum((x - start) / (end - start), x.coerce(0)), x.coerce(1))
    return t * t * (3 - 2 * t)


def _length(vector: Sequence[Any]) -> Any:
    return dot(vector, vector).sqrt()


def _normalize(_: Node, vector: Value) -> Value:
    length = _length(vector)
    return tuple(x / length for x in vector)


def _refract(_: Node, incident: Value, normal: Value, ratio: Value) -> Any:
    eta, cosine = ratio[0], dot(normal, incident)
    k = 1 - eta * eta * (1 - cosine * cosine)
    bent = (eta * i - (eta * cosine + k.sqrt()) * n for i, n in zip(incident, normal))
    return tuple(eta.coerce(0).where(k < 0, x) for x in bent)


def _select(_: Node, condition: Value, yes: Value, no: Value) -> Any:
    conditions = condition * len(yes) if len(condition) == 1 else condition
    return tuple(a.where(p.holds, b) for p, a, b in zip(conditions, yes, no))


def _index(node: Node, whole: Value, position: Value) -> Value:
    found, *others = columns_of(whole, node.type.size)
    for at, item in enumerate(others, 1):
        found = _chosen(position[0].equals(at), item, found)
    return found


def _last_set(bits: Sequence[tuple[int, Formula]]) -> Any:
    found = _INT.constant(-1)
    for at, is_set in bits:
        found = _INT.constant(at).where(is_set, found)
    return found


def _extract_field(x: Integer, offset: Integer, count: Integer) -> Any:
    above = x.sort.bits - count
    return x.coerce(0).where(count.equals(0), x << (above - offset) >> above)


def _insert_field(base: Integer, field: Integer, offset: Integer, count: Integer) -> Any:
    mask = ~(base.coerce(-1) << count) << offset
    return base & ~mask | (field << offset) & mask


VALUES: dict[str, Any] = {
    **{name: OPERATORS[name].evaluate for name in _BY_FORMULA.split()},
    "div": each(operator.truediv),
    "rem": each(operator.mod),
    "truncated_rem": each(lambda a, b: a - b * (a / b).trunc()),
    "mod": each(lambda x, y: x - y * (x / y).floor()),
    "fma": each(lambda a, b, c: a.fma(b, c)),
    "sqrt": each(lambda x: x.sqrt()),
    "inversesqrt": each(lambda x: x.coerce(1) / x.sqrt()),
    "radians": each(lambda x: x.scaled(_DEGREE)),
    "degrees": each(lambda x: x.scaled(1 / _DEGREE)),
    "sign": each(_sign),
    "floor": each(lambda x: x.floor()),
    "ceil": each(lambda x: x.ceil()),
    "trunc": each(lambda x: x.trunc()),
    "round": each(lambda x: x.round_even()),
    "roundEven": each(lambda x: x.round_even()),
    "fract": each(lambda x: x - x.floor()),
    "min": each(_minimum),
    "max": each(_maximum),
    "clamp": each(lambda x, low, high: _minimum(_maximum(x, low), high)),
    "step": each(lambda edge, x: x.coerce(0).where(x < edge, 1)),
    "smoothstep": each(_smoothstep),
    "isnan": _test(lambda x: x.is_nan),
    "isinf": _test(lambda x: x.is_infinite),
    **{name: _test(getattr(operator, name)) for name in ("lt", "le", "gt", "ge")},
    "eq": _test(lambda a, b: a.equals(b)),
    "ne": _test(lambda a, b: ~a.equals(b)),
    "ordered_ne": _test(lambda a, b: (a < b) | (a > b)),
    "same": lambda _, a, b: (Bool(all_of([x.equals(y) for x, y in zip(a, b)])),),
    "not": _test(lambda p: ~p.holds),
    "and": _test(lambda p, q: p.holds & q.holds),
    "or": _test(lambda p, q: p.holds | q.holds),
    "xor": _test(lambda p, q: p.holds ^ q.holds),
    "any": lambda _, v: (Bool(z3.Or([p.holds for p in v])),),
    "all": lambda _, v: (Bool(z3.And([p.holds for p in v])),),
    "select": _select,
    "index": _index,
    "dot": lambda _, u, v: (u[0].sort.dot(u, v),),
    "length": lambda _, v: (_length(v),),
    "distance": lambda _, a, b: (_length([x - y for x, y in zip(a, b)]),),
    "normalize": _normalize,
    "refract": _refract,
    "faceforward": lambda _, n, i, reference: _chosen(dot(reference, i) < 0, n, tuple(-x for x in n)),
    "shift_left": each(operator.lshift),
    "shift_right": each(operator.rshift),
    "bitfieldExtract": each(_extract_field),
    "bitfieldInsert": each(_insert_field),
    "bitfieldReverse": each(Integer.reversed),
    "bitCount": each(lambda x: reduce(operator.add, (_INT.constant(1).where(bit, 0) for bit in x.bits()))),
    "findLSB": each(lambda x: _last_set(list(enumerate(x.bits()))[::-1])),
    "findMSB": each(lambda x: _last_set(list(enumerate((~x).where(x < 0, x).bits())))),
}


def _quotient_is_defined(node: Node, a: Any, b: Any) -> Formula:
    if node.type.kind != "int":
        return ~b.equals(0)
    return ~b.equals(0) & ~(b.equals(-1) & a.equals(node.type.limits[0]))


def _is_below(x: Integer, limit: int) -> Formula:
    return (x >= 0) & (x < limit)


def _field_fits(node: Node, *operands: Integer) -> Formula:
    *_, offset, count = operands
    return all_of([_is_below(x, node.type.bits + 1) for x in (offset, count, offset + count)])


def _converts(node: Node, x: Any) -> Formula:
    if not (node.type.is_integer and node.args[0].type.kind == "float"):
        return TRUE
    least, greatest = node.type.limits
    return x.lies_within(least, greatest + 1)


_is_shift_count = each_of(lambda node, _, count: _is_below(count, node.type.bits))
_is_positive = each(lambda x: ~(x <= 0))  # a NaN is within every domain
_is_a_sine = each(lambda x: ~(abs(x) > 1))
_is_a_number = each(lambda x: ~x.is_nan)

# Each gives conditions that must all hold.
DOMAINS: dict[str, Callable[..., Value]] = {
    "div": each_of(_quotient_is_defined),
    "truncated_rem": each_of(_quotient_is_defined),
    "rem": each(lambda a, b: (a >= 0) & (b > 0)),
    "mod": each(lambda _, y: ~y.equals(0)),
    "round": each(lambda x: ~abs(x - x.trunc()).equals(0.5)),
    "clamp": each(lambda _, low, high: ~(low > high)),
    "smoothstep": each(lambda start, end, _: ~(start >= end)),
    "normalize": lambda _, v: (~_length(v).equals(0),),
    "inverse": lambda node, m: (~VALUES["determinant"](node, m)[0].equals(0),),
    "index": lambda node, _, position: (_is_below(position[0], node.args[0].type.length),),
    "convert": each_of(_converts),
    "shift_left": _is_shift_count,
    "shift_right": _is_shift_count,
    "bitfieldExtract": each_of(_field_fits),
    "bitfieldInsert": each_of(_field_fits),
    "sqrt": each(lambda x: ~(x < 0)),
    "inversesqrt": _is_positive,
    "log": _is_positive,
    "log2": _is_positive,
    "asin": _is_a_sine,
    "acos": _is_a_sine,
    "acosh": each(lambda x: ~(x < 1)),
    "atanh": each(lambda x: ~(abs(x) >= 1)),
    "atan2": each(lambda y, x: ~(y.equals(0) & x.equals(0))),
    "pow": each(lambda x, y: ~((x < 0) | (x.equals(0) & (y <= 0)))),
    "floatBitsToInt": _is_a_number,
    "floatBitsToUint": _is_a_number,
    "unpackDouble2x32": _is_a_number,
}
