"""Places in memory (l-values). A place is a node: members, indices and a swizzle over a variable's leaf."""

from collections.abc import Callable, Sequence

from rewriter.ir.node import Node
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.structure import INDEX, MEMBER, SWIZZLE
from rewriter.ir.program import BUFFER, Variable

ACCESSES = (MEMBER, INDEX, SWIZZLE)


def steps_of(place: Node) -> list[Node]:
    """Return the accesses of a place, from the variable outward."""
    steps = []
    while place.op in ACCESSES:
        steps.append(place)
        place = place.args[0]
    return steps[::-1]


def base_of(place: Node) -> Node:
    """Return what a chain of accesses starts from. For a place, that is its variable's leaf."""
    while place.op in ACCESSES:
        place = place.args[0]
    return place


def variable_of(place: Node) -> Variable:
    """Return the variable that a place lies in."""
    found: Variable = base_of(place).detail
    return found


def is_place(node: Node) -> bool:
    """Whether the node is a variable in memory, or a part of one."""
    base = base_of(node)
    return base.op is VARIABLE and isinstance(base.detail, Variable) and base.detail.is_memory


def indices_of(place: Node) -> list[Node]:
    """Return the index operands of a place, from the variable outward."""
    return [step.args[1] for step in steps_of(place) if step.op is INDEX]


def followed(base: Node, steps: Sequence[Node], index: Callable[[Node], Node] = lambda node: node) -> Node:
    """Apply the same accesses to another base, with each index mapped through `index`."""
    for step in steps:
        base = step.head(base, *map(index, step.args[1:]))
    return base


def with_indices(place: Node, index: Callable[[Node], Node]) -> Node:
    """Return the place with each index mapped through `index`."""
    return followed(base_of(place), steps_of(place), index)


def position_of(step: Node) -> int | None:
    """Return the item or member that an access selects, if that is constant."""
    if step.op is MEMBER:
        return int(step.detail)
    return int(step.args[1].value[0]) if step.op is INDEX and step.args[1].is_constant else None


def is_dynamic(place: Node) -> bool:
    """Whether any index of the place is not a constant."""
    return not all(index.is_constant for index in indices_of(place))


def may_overlap(a: Node, b: Node) -> bool:
    """Whether two places may alias."""
    variable, other = variable_of(a), variable_of(b)
    if variable is not other:
        return variable.storage == other.storage == BUFFER
    if variable.storage == BUFFER and variable.type.kind == "array":
        return True  # two items of an array of buffers may be bound to the same memory
    positions = zip(map(position_of, steps_of(a)), map(position_of, steps_of(b)))
    return not any(x != y and None not in (x, y) for x, y in positions)
