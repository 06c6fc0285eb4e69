"""The arrays that a block copies. A driver removes a copy that only constants index, and keeps the others."""

from collections.abc import Iterator
from functools import cached_property

from rewriter.ir.aggregates import holds_array, scalars_in
from rewriter.ir.node import Node, postorder
from rewriter.ir.operators.structure import CONSTRUCT, INDEX, UNSET
from rewriter.ir.places import base_of, variable_of
from rewriter.ir.program import IN, LOCAL, PRIVATE, Block, Call, Load, Statement, Store
from rewriter.ir.skeleton import places_of, roots_of, walk


class ArrayCopies:
    """The size of the copies that each statement of one block makes. A constructor has its own price."""

    def __init__(self, block: Block) -> None:
        self._block = block

    def scalars_copied_by(self, statement: Statement) -> int:
        """Return how many numbers the statement copies, in arrays that may be read at a computed index."""
        return sum(scalars_in(x.type) for x in self._copied_by(statement) if x.op not in (CONSTRUCT, UNSET))

    def _copied_by(self, statement: Statement) -> Iterator[Node]:
        match statement:
            case Load(value, _) if holds_array(value.type) and value in self._indexed:
                yield value
            case Store(place, value) if holds_array(value.type) and base_of(place) in self._indexed:
                if variable_of(place).storage in (LOCAL, PRIVATE):
                    yield value
            case Call(_, callee, args, directions) if callee.body is not None:
                yield from (x for x, way in zip(args, directions) if way == IN and holds_array(x.type))

    @cached_property
    def _indexed(self) -> set[Node]:
        """The leaves that hold an array with a computed index."""
        places = [place for statement in walk(self._block) for place in places_of(statement)]
        accesses = (x for x in postorder([*roots_of(self._block), *places]) if x.op is INDEX)
        return {base_of(x) for x in accesses if x.args[0].type.members and not x.args[1].is_constant}
