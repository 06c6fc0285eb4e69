"""The vector registers that the model's code needs, if it keeps its order."""

from collections.abc import Callable, Iterator, Sequence, Set
from itertools import accumulate

from rewriter.cost.compiler.listing import Scope
from rewriter.cost.compiler.values import PHI
from rewriter.ir.node import Node, postorder

_Point = tuple[int, Scope]  # a position in the code, and its scope


def most_registers(
    code: Sequence[tuple[Node, Scope]], home: Callable[[Scope], Scope], divergent: Set[Node]
) -> int:
    """Return the peak of live registers. `home` gives the scope that another's code ends up in."""
    born: dict[Node, _Point] = {}
    ends: dict[Scope, int] = {}
    uses: list[tuple[Node, _Point, _Point]] = []
    for at, (node, scope) in enumerate(code):
        if not node.op.moves:
            for arg in _operands(node):
                if arg.op is PHI and arg not in born:
                    born[arg] = ends.get(home(arg.detail.scope), at), home(arg.detail.scope)
                if arg in born:
                    uses.append((arg, born[arg], (at, scope)))
            born[node] = at, scope
            ends.update(dict.fromkeys(scope.outward(), at))
    last_uses: dict[tuple[Node, int], int] = {}
    for value, (birth, origin), (at, scope) in uses:
        while scope.parent and scope.depth > origin.depth:  # a loop needs it again on its next trip
            at, scope = at if scope.condition else ends[scope], scope.parent
        last_uses[value, birth] = max(at, last_uses.get((value, birth), 0))
    changes = [0] * (len(code) + 1)
    for (value, birth), death in last_uses.items():
        if _takes_vector_registers(value, divergent):
            changes[birth] += value.type.size
            changes[death] -= value.type.size
    return max(accumulate(changes))


def _operands(node: Node) -> Iterator[Node]:
    """The values that hold its operands. A move has no register of its own."""
    moves = postorder(node.args, lambda x: not (x.op.moves and x.args))
    return (x for user in (node, *moves) for x in user.args if not x.op.moves)


def _takes_vector_registers(value: Node, divergent: Set[Node]) -> bool:
    if value.type.kind == "float":  # a scalar unit can load one, but cannot compute it
        return value in divergent or value.op.componentwise
    return value.type.is_integer and value in divergent
