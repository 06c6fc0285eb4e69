"""Uninterpreted functions, which stand in for those that have no formula."""

from collections.abc import Sequence
from functools import cache
from itertools import count

from rewriter.ir.node import Node, apply, constant, transform
from rewriter.ir.numbers import Value
from rewriter.ir.operator import Operator
from rewriter.ir.types import UINT, Type
from rewriter.soundness.runs.environment import RandomEnvironment


def uninterpreted_call(
    name: str, type_: Type, args: Sequence[Node], branch: tuple[Node, ...] | None = None
) -> Node:
    """Return a node for the result of a function that has no formula, such as `texture`.

    One that reads the neighbouring pixels is given its `branch`: the conditions under which they get there.
    """
    return apply(_operator_for(name), type_, *(x for arg in args for x in numeric_parts(arg)), detail=branch)


def with_numbered_calls(sides: Sequence[Node]) -> list[Node]:
    """Give each call that reads the neighbouring pixels a unique number, as one more argument.

    Arguments that are equal at this pixel need not be at the next, so only the same call has the same result.
    """
    numbers = count()

    def numbered(node: Node) -> Node:
        if not is_call(node) or node.detail is None:
            return node
        return node.head(*node.args, constant(UINT, [next(numbers)]))

    return transform(sides, numbered)


def is_call(node: Node) -> bool:
    """Whether the node is a call of an uninterpreted function."""
    return node.op.evaluate is _evaluate_call


def numeric_parts(whole: Node) -> list[Node]:
    """Flatten a constructed array or struct into its scalars, vectors and matrices."""
    return [x for arg in whole.args for x in numeric_parts(arg)] if whole.type.members else [whole]


@cache
def _operator_for(name: str) -> Operator:
    return Operator(name, evaluate=_evaluate_call, componentwise=False, listed=False)


def _evaluate_call(node: Node, *args: Value) -> Value:
    """Evaluate a call as a fixed pseudo-random function, in doubles so that a float's last bit shows."""
    plain = [tuple(x if isinstance(x, int) else float(x) for x in arg) for arg in args]
    type_ = node.type._replace(bits=64) if node.type.kind == "float" else node.type
    return RandomEnvironment(0, with_specials=False).call_result(node.op.name, type_, plain)
