"""Stores arrays item by item, for the versions that have no arrays as values.

s = S(float[2](a, b));   ->   s.items[0] = a; s.items[1] = b;
"""

from collections.abc import Iterator

from rewriter.emit.language import unwritable
from rewriter.emit.trees import CALL, variables_in
from rewriter.ir.aggregates import holds_array, part, part_types
from rewriter.ir.node import Node, postorder
from rewriter.ir.operators.structure import CONSTRUCT, UNSET
from rewriter.ir.places import variable_of
from rewriter.ir.program import Block, Statement, Store
from rewriter.ir.skeleton import blocks_of, operands_of, with_blocks


def split_array_stores(block: Block) -> list[Statement]:
    """Replace each store of an array by stores of its items. Raises `Bailout` where that fails."""
    statements: list[Statement] = []
    for statement in block:
        if isinstance(statement, Store) and _can_split(statement):
            statements += _items(*statement)
        elif any(x.op is CONSTRUCT and holds_array(x.type) for x in postorder(operands_of(statement))):
            raise unwritable("this version has no arrays as values")
        else:
            statements.append(with_blocks(statement, [split_array_stores(x) for x in blocks_of(statement)]))
    return statements


def _can_split(store: Store) -> bool:
    """A call's result is left whole: the author's compiler took it so."""
    if not holds_array(store.place.type) or store.value.op in (UNSET, CALL):
        return False
    if variable_of(store.place) in variables_in(store.value):
        raise unwritable("this version has no arrays as values")
    return True


def _items(place: Node, value: Node) -> Iterator[Store]:
    if value.op is UNSET:
        return
    if not holds_array(place.type) or value.op is CALL:
        yield Store(place, value)
        return
    for at in range(len(part_types(place.type))):
        yield from _items(part(place, at), value.args[at] if value.op is CONSTRUCT else part(value, at))
