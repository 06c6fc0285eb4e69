"""Arrays and structs as values, and values that are undefined."""

import sys

from rewriter.ir.node import Node, apply, constant, filled
from rewriter.ir.operators.structure import CONSTRUCT, INDEX, MEMBER, UNSET
from rewriter.ir.types import INT, Type


def unset(type_: Type) -> Node:
    """What a variable holds before it is assigned."""
    return apply(UNSET, type_)


def part_types(type_: Type) -> list[Type]:
    return [member for _, member in type_.members] if type_.kind == "struct" else [type_.item] * type_.length


def part(whole: Node, position: int) -> Node:
    """An item of an array, a column of a matrix, or a member of a struct."""
    if whole.type.kind == "struct":
        return apply(MEMBER, whole.type.members[position][1], whole, detail=position)
    return apply(INDEX, whole.type.item, whole, constant(INT, [position]))


def zero(type_: Type) -> Node:
    if type_.is_numeric:
        return filled(type_, 0)
    return apply(CONSTRUCT, type_, *map(zero, part_types(type_))) if type_.members else unset(type_)


def scalars_in(type_: Type, longest: int = sys.maxsize) -> int:
    """At all depths, with each array cut to the `longest`."""
    if type_.kind == "array":
        return min(type_.length, longest) * scalars_in(type_.item, longest)
    return sum(scalars_in(member, longest) for _, member in type_.members) if type_.members else type_.size


def holds_array(type_: Type) -> bool:
    return type_.kind == "array" or any(holds_array(member) for _, member in type_.members)
