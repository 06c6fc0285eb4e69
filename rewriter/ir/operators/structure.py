"""Building values, taking them apart, and converting them."""

import math

from rewriter.ir import intervals
from rewriter.ir.intervals import EVERYTHING, UNDEFINED, Interval, Range
from rewriter.ir.node import Node
from rewriter.ir.numbers import Number, Value
from rewriter.ir.operator import Operator, each_of, every_of
from rewriter.ir.operators.matrix import columns_of
from rewriter.ir.types import Type


def _splat(node: Node, scalar: Value) -> Value:
    return scalar * node.type.size


def _swizzle(node: Node, vector: Value) -> Value:
    return tuple(vector[component] for component in node.detail)


def _construct(node: Node, *parts: Value) -> Value:
    return tuple(x for part in parts for x in part) if node.type.is_numeric else parts


# A scalar in every component. It makes the operands of a componentwise operator all one shape.
SPLAT = Operator("splat", componentwise=False, moves=True, evaluate=_splat, bounds=_splat)
SWIZZLE = Operator("swizzle", componentwise=False, moves=True, evaluate=_swizzle, bounds=_swizzle)
# A vector from scalars and vectors, a matrix from columns, an array or struct from its members.
CONSTRUCT = Operator("construct", componentwise=False, moves=True, evaluate=_construct, bounds=_construct)


def _items(node: Node, whole: Value) -> list[Value]:
    return columns_of(whole, node.type.size) if node.args[0].type.is_numeric else list(whole)


def _index(node: Node, whole: Value, position: Value) -> Value:
    items = _items(node, whole)
    return items[int(position[0]) % len(items)]


def _index_bounds(node: Node, whole: Range, position: Range) -> Range:
    if not whole:
        return (intervals.unknown(node.type),) * node.type.size
    items, (low, high, _) = _items(node, whole), position[0]
    if low < 0 or high >= len(items):
        return (UNDEFINED,) * node.type.size
    return tuple(map(intervals.hull, zip(*items[int(low) : int(high) + 1])))


INDEX = Operator(
    "index",
    componentwise=False,
    moves=True,
    evaluate=_index,
    domain=lambda node, whole, position: 0 <= position[0] < len(_items(node, whole)),
    bounds=_index_bounds,
)


MEMBER = Operator("member", componentwise=False, moves=True, evaluate=lambda node, whole: whole[node.detail])


def _zero(type_: Type) -> Value:
    if type_.kind == "struct":
        return tuple(_zero(member) for _, member in type_.members)
    return (_zero(type_.item),) * type_.length if type_.members else (0,) * type_.size


# What a variable holds before it is assigned. Any value will do, and zero is the one that is written.
UNSET = Operator("unset", componentwise=False, moves=True, evaluate=lambda node: _zero(node.type))
# A pure expression that is written where it is used, as `nonuniformEXT(i)`. Its detail is what it calls.
VERBATIM = Operator("verbatim", componentwise=False, moves=True, evaluate=lambda _, first=(), *rest: first)
CONSTANT_EXPRESSION = "constant expression"  # the detail of one that calls nothing, and must stay constant
LOGICAL_COPY = "CopyLogical"  # the detail of one that gives an array or struct another layout
# A value, held at the precision of the node's mode.
AT_PRECISION = Operator("at_precision", evaluate=lambda _, x: x, bounds=lambda _, x: x, tracks_taint=True)


def only_changes_sign(node: Node) -> bool:
    """Whether it converts between the signed and the unsigned integers of one width, which keeps the bits."""
    if node.op is not CONVERT:
        return False
    given, wanted = node.args[0].type, node.type
    return given.is_integer and wanted.is_integer and given.bits == wanted.bits


def _is_float_to_integer(node: Node) -> bool:
    return node.type.is_integer and node.args[0].type.kind == "float"


def _converts(node: Node, x: Number) -> bool:
    if not _is_float_to_integer(node):
        return True
    least, greatest = node.type.limits
    return bool(least <= x < greatest + 1)


def _convert(node: Node, x: Number) -> Number:
    if isinstance(x, int) and node.type.kind == "float" and node.type.bits < 64 and abs(x) >> 53:
        return x & ~0x7FF | 0x800 if x & 0x7FF else x  # rounds to odd, or a double could land on a false tie
    return x if _converts(node, x) else 0


def _convert_bounds(node: Node, x: Interval) -> Interval:
    if node.type.kind == "bool":
        return intervals.opposite(intervals.equal(x, intervals.FALSE))
    if not _is_float_to_integer(node):
        return x
    return (
        EVERYTHING
        if x.taint or x.is_unbounded or not _converts(node, x.low)
        else intervals.image(math.trunc, x)
    )


CONVERT = Operator(
    "convert",
    evaluate=each_of(_convert),
    domain=every_of(_converts),
    bounds=each_of(_convert_bounds),
    tracks_taint=True,
)
