"""Arrays and structs as values, and values that are undefined."""

import sys

from rewriter.ir.node import Node, apply, constant, filled
from rewriter.ir.operators.structure import CONSTRUCT, INDEX, MEMBER, UNSET
from rewriter.ir.types import INT, Type


def unset(type_: Type) -> Node:
    """Return the undefined value (undef) of a type: what a variable holds before it is assigned."""
    return apply(UNSET, type_)


def part_types(type_: Type) -> list[Type]:
    """Return the type of each member of a struct, or of each item of an array, matrix or vector."""
    return [member for _, member in type_.members] if type_.kind == "struct" else [type_.item] * type_.length


def part(whole: Node, position: int) -> Node:
    """Return an item of an array, a column of a matrix, or a member of a struct."""
    if whole.type.kind == "struct":
        return apply(MEMBER, whole.type.members[position][1], whole, detail=position)
    return apply(INDEX, whole.type.item, whole, constant(INT, [position]))


def zero(type_: Type) -> Node:
    """Return the value of a type in which every number is zero. An opaque type's is undefined."""
    if type_.is_numeric:
        return filled(type_, 0)
    return apply(CONSTRUCT, type_, *map(zero, part_types(type_))) if type_.members else unset(type_)


def scalars_in(type_: Type, longest: int = sys.maxsize) -> int:
    """Return the number of scalars in a type, at all depths, with each array cut to `longest` items."""
    if type_.kind == "array":
        return min(type_.length, longest) * scalars_in(type_.item, longest)
    return sum(scalars_in(member, longest) for _, member in type_.members) if type_.members else type_.size


def holds_array(type_: Type) -> bool:
    """Whether the type is an array, or a struct with one at any depth."""
    return type_.kind == "array" or any(holds_array(member) for _, member in type_.members)
