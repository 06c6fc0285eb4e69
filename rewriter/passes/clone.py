"""A utility for passes: clones code, so that the copy can stand beside the original."""

from collections.abc import Iterable

from rewriter.ir.node import Node
from rewriter.ir.places import base_of, followed, steps_of, variable_of
from rewriter.ir.program import (
    RESULT,
    Block,
    Call,
    Comment,
    Copies,
    Load,
    Loop,
    Merge,
    Statement,
    Variable,
)
from rewriter.ir.skeleton import Rebuilder, results_of, walk


class Relocator(Rebuilder):
    """A rebuilder that redirects each access to a variable in `places` to the place given for it."""

    def __init__(self, places: dict[Variable, Node]) -> None:
        super().__init__()
        self.places = places

    def place(self, place: Node) -> Node:
        return followed(self.places.get(variable_of(place), base_of(place)), steps_of(place), self.value)


class Cloner(Relocator):
    """A relocator whose copy of `block` defines new leaves and new loops, and has no comments."""

    def __init__(self, block: Block, places: dict[Variable, Node] | None = None) -> None:
        super().__init__(places or {})
        self.values = {leaf: leaf.detail.version(RESULT).leaf for x in walk(block) for leaf in results_of(x)}

    def statement(self, statement: Statement) -> Iterable[Statement]:
        statement = self.inside(self.own(statement))
        match statement:
            case Comment():
                return []
            case Load() | Call() if statement.result:
                return [statement._replace(result=self.value(statement.result))]
            case Copies():
                return [Copies({self.value(phi): value for phi, value in statement.values.items()})]
            case Merge():
                return [Merge(tuple(map(self.value, statement.phis)))]
            case Loop():
                return [statement._replace(key=object())]
        return [statement]
