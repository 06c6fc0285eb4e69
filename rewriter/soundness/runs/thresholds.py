"""Finds a function's thresholds: the constants near which its behaviour is most likely to change."""

from collections.abc import Iterator

from rewriter.ir.node import Node, postorder
from rewriter.ir.numbers import Number
from rewriter.ir.operators.arithmetic import ADD
from rewriter.ir.operators.common import ABS, CLAMP, MAX, MIN, SMOOTHSTEP, STEP
from rewriter.ir.operators.logic import COMPARISONS, SAME
from rewriter.ir.program import Block, Call, Function, Switch
from rewriter.ir.skeleton import roots_of, walk

_TESTS = (*COMPARISONS, SAME, MIN, MAX, CLAMP, STEP, SMOOTHSTEP)


def thresholds_of(function: Function) -> list[Number]:
    """Return the constants that the function, or one that it calls, compares anything with."""
    numbers = list[Number]()
    for body in _bodies_reached(function):
        cases = (case for x in walk(body) if isinstance(x, Switch) for case in x.cases)
        numbers += [label.value[0] for case in cases for label in case.labels if label]
        tests = (node for node in postorder(roots_of(body)) if node.op in _TESTS)
        numbers += [x for node in tests for arg in node.args for x in _thresholds_in(arg)]
    return list(dict.fromkeys(numbers))


def nodes_reached(function: Function) -> list[Node]:
    """Return the nodes of the function, and of those that it calls."""
    return postorder(root for body in _bodies_reached(function) for root in roots_of(body))


def _bodies_reached(function: Function) -> Iterator[Block]:
    functions = [function]
    for caller in functions:  # which grows as it is read
        yield (body := caller.body or [])
        for statement in walk(body):
            if isinstance(statement, Call) and statement.callee not in functions:
                functions.append(statement.callee)


def _thresholds_in(operand: Node) -> Iterator[Number]:
    """Yield the thresholds in an operand of a comparison: its own value, or the 7 of `abs(x - 7)`."""
    if operand.is_constant:
        yield from operand.value
    inner = operand.args[0] if operand.op is ABS else operand
    if inner.op is ADD:
        yield from (-x for addend in inner.args if addend.is_constant for x in addend.value)
