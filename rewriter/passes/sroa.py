"""Scalar replacement of aggregates (SROA): splits local arrays and structs that only constants index.

    float w[2] = v;           float w_0 = v[0], w_1 = v[1];
    w[1] = w[0] * x;     ->   w_1 = w_0 * x;

A matrix needs no splitting: it is promoted whole, and its columns then fold out of its constructor.
"""

from collections.abc import Iterable

from rewriter.ir.aggregates import part, part_types
from rewriter.ir.node import Node, apply
from rewriter.ir.operators.structure import CONSTRUCT
from rewriter.ir.places import followed, position_of, steps_of, variable_of
from rewriter.ir.program import LOCAL, Block, Call, Load, Name, Statement, Store, Variable, result
from rewriter.ir.shuffle import normalise
from rewriter.ir.skeleton import Rebuilder, places_of, walk
from rewriter.ir.types import Type

MOST_PARTS, MOST_PARTS_IN_ALL = 256, 1024


def split_aggregates(block: Block) -> Block:
    """Replace each such local with one variable for each of its parts.

    It goes one level at a time, so that a struct is split even where an array in it cannot be.
    """
    while whole := _splittable(block):
        block = _Splitter(whole).block(block)
    return block


def _splittable(block: Block) -> list[Variable]:
    is_splittable: dict[Variable, bool] = {}
    for statement in walk(block):
        for place in places_of(statement):
            variable, steps = variable_of(place), steps_of(place)
            if variable.storage == LOCAL and variable.type.members:
                can_split = position_of(steps[0]) is not None if steps else not isinstance(statement, Call)
                is_splittable[variable] = is_splittable.get(variable, True) and can_split
    return [
        x
        for x, can_split in is_splittable.items()
        if can_split and 1 <= _parts_in(x.type) <= MOST_PARTS_IN_ALL
    ]


def _parts_in(type_: Type) -> int:
    """The number of variables that the type splits into, at every depth, or 0 if it is not split."""
    if type_.kind == "array":
        return type_.length * max(_parts_in(type_.item), 1) if type_.length <= MOST_PARTS else 0
    return sum(max(_parts_in(member), 1) for _, member in type_.members)


def _parts_of(whole: Variable) -> list[Variable]:
    parts = []
    for at, type_ in enumerate(part_types(whole.type)):
        is_struct = whole.type.kind == "struct"
        name = whole.type.members[at][0] if is_struct else str(at)
        piece = Variable(
            f"{whole.name}_{name}", type_, LOCAL, whole.type.precisions[at] if is_struct else whole.precision
        )
        piece.is_part, piece.is_precise, piece.is_zeroed = True, whole.is_precise, whole.is_zeroed
        parts.append(piece)
    return parts


class _Splitter(Rebuilder):
    def __init__(self, whole: list[Variable]) -> None:
        super().__init__()
        self._parts = {variable: _parts_of(variable) for variable in whole}

    def statement(self, statement: Statement) -> Iterable[Statement]:
        if not isinstance(statement, Load | Store) or statement.place.detail not in self._parts:
            return super().statement(statement)
        parts = self._parts[statement.place.detail]
        if isinstance(statement, Store):
            value = self.value(statement.value)
            stores = [Store(piece.leaf, normalise(part(value, at))) for at, piece in enumerate(parts)]
            return [Name(statement.place.detail, value), *stores]
        loads = [Load(result(piece.type, piece.precision), piece.leaf) for piece in parts]
        self.values[statement.result] = apply(
            CONSTRUCT, statement.result.type, *(load.result for load in loads)
        )
        return loads

    def place(self, place: Node) -> Node:
        if variable_of(place) not in self._parts:
            return super().place(place)
        first, *rest = steps_of(place)
        parts = self._parts[variable_of(place)]
        at = position_of(first) or 0
        if not 0 <= at < len(parts):  # undefined, so it gets a variable that nothing else touches
            return followed(parts[0].version(LOCAL).leaf, rest, self.value)
        return followed(parts[at].leaf, rest, self.value)
