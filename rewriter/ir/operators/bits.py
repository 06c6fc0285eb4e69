"""Integers as bit patterns."""

import operator
from collections.abc import Callable, Sequence

from rewriter.ir import intervals
from rewriter.ir.intervals import EVERYTHING, Interval
from rewriter.ir.node import Node
from rewriter.ir.operator import BINARY, INTEGERS, UNARY, Operator, each, each_of, every_of, operand_bits, sig
from rewriter.ir.types import Type


def _unsigned(node: Node, x: int) -> int:
    return x % (1 << operand_bits(node))


def _and_bounds(a: Interval, b: Interval) -> Interval:
    masks = [x.high for x in (a, b) if x.low >= 0]
    return Interval(0, min(masks)) if masks else EVERYTHING


def _xor_bounds(a: Interval, b: Interval) -> Interval:
    if min(a.low, b.low) < 0:
        return EVERYTHING
    return Interval(0, (1 << int(max(a.high, b.high)).bit_length()) - 1)


def _or_bounds(a: Interval, b: Interval) -> Interval:
    return _xor_bounds(a, b)._replace(low=max(a.low, b.low)) if min(a.low, b.low) >= 0 else EVERYTHING


def _not_bounds(node: Node, x: Interval) -> Interval:
    all_ones = sum(node.type.limits)
    return Interval(all_ones - x.high, all_ones - x.low)


def _bitwise(name: str, function: Callable[[int, int], int], bounds: Callable[..., Interval]) -> Operator:
    return Operator(name, INTEGERS, BINARY, commutes=True, evaluate=each(function), bounds=each(bounds))


BIT_NOT = Operator("bit_not", INTEGERS, UNARY, evaluate=each(operator.invert), bounds=each_of(_not_bounds))
BIT_AND = _bitwise("bit_and", operator.and_, _and_bounds)
BIT_OR = _bitwise("bit_or", operator.or_, _or_bounds)
BIT_XOR = _bitwise("bit_xor", operator.xor, _xor_bounds)


def _shift_signature(element: Type, operands: Sequence[Type]) -> tuple[Sequence[Type], Type] | None:
    if len(operands) != 2 or operands[0].element != element or not operands[1].is_integer:
        return None
    return (operands[0], operands[1].shaped_like(operands[0])), operands[0]


def _shift(name: str, function: Callable[[int, int], int]) -> Operator:
    def bounds(node: Node, x: Interval, count: Interval) -> Interval:
        if not count.within(0, node.type.bits - 1):
            return EVERYTHING
        return intervals.spanning(function(int(end), int(by)) for end in x[:2] for by in count[:2])

    return Operator(
        name,
        INTEGERS,
        _shift_signature,
        evaluate=each_of(lambda node, x, count: function(x, count % node.type.bits)),
        domain=every_of(lambda node, _, count: 0 <= count < node.type.bits),
        bounds=each_of(bounds),
    )


SHIFT_LEFT = _shift("shift_left", operator.lshift)
SHIFT_RIGHT = _shift("shift_right", operator.rshift)
SHIFTS = (SHIFT_LEFT, SHIFT_RIGHT)  # both front ends make a constant count an int, so that patterns match it


def _field_fits(node: Node, offset: int, count: int) -> bool:
    return offset >= 0 and count >= 0 and offset + count <= node.type.bits


def _extract_field(node: Node, x: int, offset: int, count: int) -> int:
    if count == 0 or not _field_fits(node, offset, count):
        return 0
    field = (x >> offset) % (1 << count)
    is_negative = node.type.kind == "int" and field >> (count - 1)
    return field - (1 << count) if is_negative else field


def _insert_field(node: Node, base: int, field: int, offset: int, count: int) -> int:
    if not _field_fits(node, offset, count):
        return 0
    mask = ((1 << count) - 1) << offset
    return base & ~mask | (field << offset) & mask


BITFIELD_EXTRACT = Operator(
    "bitfieldExtract",
    INTEGERS,
    sig("T int int -> T"),
    evaluate=each_of(_extract_field),
    domain=every_of(lambda node, _, offset, count: _field_fits(node, offset, count)),
)
BITFIELD_INSERT = Operator(
    "bitfieldInsert",
    INTEGERS,
    sig("T T int int -> T"),
    evaluate=each_of(_insert_field),
    domain=every_of(lambda node, _, __, offset, count: _field_fits(node, offset, count)),
)
BITFIELD_REVERSE = Operator(
    "bitfieldReverse",
    INTEGERS,
    UNARY,
    evaluate=each_of(lambda node, x: int(f"{_unsigned(node, x):0{node.type.bits}b}"[::-1], 2)),
)
BIT_COUNT = Operator(
    "bitCount",
    INTEGERS,
    sig("T -> I"),
    evaluate=each_of(lambda node, x: _unsigned(node, x).bit_count()),
    bounds=each_of(lambda node, _: Interval(0, operand_bits(node))),
)
_bit_position = each_of(lambda node, _: Interval(-1, operand_bits(node) - 1))
FIND_LSB = Operator(
    "findLSB",
    INTEGERS,
    sig("T -> I"),
    evaluate=each(lambda x: (x & -x).bit_length() - 1),
    bounds=_bit_position,
)
FIND_MSB = Operator(
    "findMSB",
    INTEGERS,
    sig("T -> I"),
    evaluate=each(lambda x: max(x, ~x).bit_length() - 1),
    bounds=_bit_position,
)
