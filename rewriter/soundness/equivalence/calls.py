"""Made-up functions, which stand in for those that have no formula."""

from collections.abc import Sequence
from functools import cache
from itertools import count

from rewriter.ir.node import Node, apply, constant, transform
from rewriter.ir.numbers import Value
from rewriter.ir.operator import Operator
from rewriter.ir.types import UINT, Type
from rewriter.soundness.runs.world import World


def called(name: str, type_: Type, args: Sequence[Node], branch: tuple[Node, ...] | None = None) -> Node:
    """The result of a function that has no formula, such as `texture`.

    One that reads the neighbouring pixels is given its `branch`: the conditions under which they get there.
    """
    return apply(_outside(name), type_, *(x for arg in args for x in numeric_parts(arg)), detail=branch)


def told_apart(sides: Sequence[Node]) -> list[Node]:
    """Gives each call that reads the neighbouring pixels a number of its own, as one more argument.

    Arguments that are equal at this pixel need not be at the next, so only the same call has the same result.
    """
    numbers = count()

    def numbered(node: Node) -> Node:
        if not is_call(node) or node.detail is None:
            return node
        return node.head(*node.args, constant(UINT, [next(numbers)]))

    return transform(sides, numbered)


def is_call(node: Node) -> bool:
    return node.op.evaluate is _made_up


def numeric_parts(whole: Node) -> list[Node]:
    return [x for arg in whole.args for x in numeric_parts(arg)] if whole.type.members else [whole]


@cache
def _outside(name: str) -> Operator:
    return Operator(name, evaluate=_made_up, componentwise=False, listed=False)


def _made_up(node: Node, *args: Value) -> Value:
    """In doubles, which show the effect of a float's last bit."""
    plain = [tuple(x if isinstance(x, int) else float(x) for x in arg) for arg in args]
    type_ = node.type._replace(bits=64) if node.type.kind == "float" else node.type
    return World(0, with_specials=False).answer(node.op.name, type_, plain)
