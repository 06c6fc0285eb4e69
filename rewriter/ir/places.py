"""Places in memory. A place is a node too: members, indices and a swizzle, over a variable's leaf."""

from collections.abc import Callable, Sequence

from rewriter.ir.node import Node
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.structure import INDEX, MEMBER, SWIZZLE
from rewriter.ir.program import BUFFER, Variable

ACCESSES = (MEMBER, INDEX, SWIZZLE)


def steps_of(place: Node) -> list[Node]:
    """The accesses, from the variable outward."""
    steps = []
    while place.op in ACCESSES:
        steps.append(place)
        place = place.args[0]
    return steps[::-1]


def base_of(place: Node) -> Node:
    while place.op in ACCESSES:
        place = place.args[0]
    return place


def variable_of(place: Node) -> Variable:
    found: Variable = base_of(place).detail
    return found


def is_place(node: Node) -> bool:
    base = base_of(node)
    return base.op is VARIABLE and isinstance(base.detail, Variable) and base.detail.is_memory


def indices_of(place: Node) -> list[Node]:
    return [step.args[1] for step in steps_of(place) if step.op is INDEX]


def followed(base: Node, steps: Sequence[Node], index: Callable[[Node], Node] = lambda node: node) -> Node:
    """The same accesses, from another base."""
    for step in steps:
        base = step.head(base, *map(index, step.args[1:]))
    return base


def with_indices(place: Node, index: Callable[[Node], Node]) -> Node:
    return followed(base_of(place), steps_of(place), index)


def position_of(step: Node) -> int | None:
    """The item or member that a step selects, if that is constant."""
    if step.op is MEMBER:
        return int(step.detail)
    return int(step.args[1].value[0]) if step.op is INDEX and step.args[1].is_constant else None


def is_dynamic(place: Node) -> bool:
    return not all(index.is_constant for index in indices_of(place))


def may_overlap(a: Node, b: Node) -> bool:
    variable, other = variable_of(a), variable_of(b)
    if variable is not other:
        return variable.storage == other.storage == BUFFER
    if variable.storage == BUFFER and variable.type.kind == "array":
        return True  # two items of an array of buffers may be bound to the same memory
    positions = zip(map(position_of, steps_of(a)), map(position_of, steps_of(b)))
    return not any(x != y and None not in (x, y) for x, y in positions)
