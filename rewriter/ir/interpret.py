"""The interpreter for DAGs of pure values, on concrete inputs."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from rewriter.ir.node import Node, postorder
from rewriter.ir.numbers import ROUNDED, Number, Value, fit
from rewriter.ir.operators.logic import AND, OR, SELECT
from rewriter.ir.types import Type

# Makes a float of the given width into the kind of number to compute with.
Arithmetic = Callable[[Number, int], Number]


class Evaluation(NamedTuple):
    """A value, and whether GLSL defines it. An undefined float is still what IEEE 754 would give."""

    value: Value
    defined: bool = True


def ieee(x: Number, bits: int) -> Number:
    """Return the number as an IEEE 754 float of that width. This is the default `Arithmetic`."""
    return ROUNDED[bits].of(float(x))


def interpret(root: Node, inputs: Mapping[Node, Value], arithmetic: Arithmetic = ieee) -> Evaluation:
    """Evaluate a value, given that of each input."""
    given = {node: Evaluation(value) for node, value in inputs.items()}
    return trace(postorder([root]), given, arithmetic)[root]


def trace(
    order: Sequence[Node], given: Mapping[Node, Evaluation], arithmetic: Arithmetic = ieee
) -> dict[Node, Evaluation]:
    """Evaluate every node of a postorder. Those that are `given` are not computed."""
    evaluations: dict[Node, Evaluation] = {}
    for node in order:
        if node.op.evaluate and node not in given:
            evaluations[node] = step(node, [evaluations[arg] for arg in node.args], arithmetic)
        else:
            value, defined = Evaluation(node.value) if node.is_constant else given[node]
            evaluations[node] = Evaluation(typed(value, node.type, arithmetic), defined)
    return evaluations


def step(node: Node, operands: Sequence[Evaluation], arithmetic: Arithmetic = ieee) -> Evaluation:
    """Evaluate one operation, on operands that `typed` has made."""
    assert node.op.evaluate is not None
    values = [operand.value for operand in operands]
    defined = _operands_are_defined(node, operands) and (not node.op.domain or node.op.domain(node, *values))
    value = node.op.evaluate(node, *values)
    is_typed = node.op.moves and node.args and node.type.members  # and a large array is slow to go through
    return Evaluation(value if is_typed else typed(value, node.type, arithmetic), bool(defined))


def typed(value: Value, type_: Type, arithmetic: Arithmetic = ieee) -> Value:
    """Convert each number of a value to its type: floats enter the arithmetic, and integers wrap."""
    if type_.kind == "float":
        return tuple(arithmetic(x, type_.bits) for x in value)
    if type_.kind == "array":
        return tuple(typed(item, type_.item, arithmetic) for item in value)
    if type_.kind == "struct":
        return tuple(typed(part, member, arithmetic) for part, (_, member) in zip(value, type_.members))
    return tuple(fit(x, type_) for x in value) if type_.is_numeric else value


def _operands_are_defined(node: Node, operands: Sequence[Evaluation]) -> bool:
    """Whether the operands that decide the result are defined."""
    if node.op is SELECT:
        condition, yes, no = operands
        return condition.defined and all((yes if chosen else no).defined for chosen in condition.value)
    if node.op in (AND, OR):
        deciding = node.op is OR
        if any(operand.defined and set(operand.value) == {deciding} for operand in operands):
            return True
    return all(operand.defined for operand in operands)
