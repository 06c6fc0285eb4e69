"""The errors that approximations may bring, as noise for the verifier to allow for."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random

from rewriter.ir.interpret import Evaluation, typed
from rewriter.ir.node import Node, postorder
from rewriter.ir.operator import OPERATORS, Operator
from rewriter.ir.program import Call, Function
from rewriter.ir.skeleton import roots_of, walk
from rewriter.rulebook.instance import Instance
from rewriter.rulebook.rule import ErrorBound

AllowedErrors = Mapping[Operator, Sequence[ErrorBound]]


def allowed_errors(used: Iterable[Instance], functions: Iterable[Function]) -> AllowedErrors:
    """Give the bound of each approximation to the operator at the root of its pattern.

    If the functions have no such operator, the algebra made it from others, so each may have the error.
    """
    errors: dict[Operator, list[ErrorBound]] = {}
    for instance in used:
        assert instance.rule.bound is not None
        errors.setdefault(instance.pattern.op, []).append(instance.rule.bound)
    present = _operators_in(functions) if errors else set()
    anywhere = [bound for op, bounds in errors.items() if op not in present for bound in bounds]
    return {op: errors.get(op, []) + anywhere for op in OPERATORS.values() if op in errors or anywhere}


def with_error(node: Node, result: Evaluation, errors: AllowedErrors, random: Random) -> Evaluation:
    """Return an operation's result, moved at random by up to the error that is allowed it."""
    if node.op not in errors or node.op.moves or node.type.kind != "float":
        return result

    def moved(x: float) -> float:
        allowed = max(bound.limit * (abs(x) if bound.is_relative else 1) for bound in errors[node.op])
        return float(x) + allowed * random.choice((-1, 1, random.uniform(-1, 1)))

    return result._replace(value=typed(tuple(map(moved, result.value)), node.type))


def _operators_in(functions: Iterable[Function]) -> set[Operator]:
    reached = list(functions)
    for function in reached:  # which grows as it is read
        reached += {x.callee for x in walk(function.body or ()) if isinstance(x, Call)}.difference(reached)
    return {node.op for node in postorder(root for x in reached for root in roots_of(x.body or ()))}
