"""How far regrouping may move a value: a running error bound, taken in doubles.

Doubles have 29 more bits than floats, so they stand in for the reals. There, an answer differs from its
query only by the constants that were folded as floats. Regrouping folds `(x + a) + b` with an error
of an ulp of `a + b`, which is within an ulp of each operand. So each operation that rounds is charged an
ulp of its operands and of its result, and each error is carried forward by probing both of its ends.
"""

from rewriter.ir.interpret import Evaluation, step, trace
from rewriter.ir.intervals import epsilon
from rewriter.ir.node import postorder
from rewriter.ir.numbers import ROUNDED

_ULP = epsilon(32)
_LINEAR_UP_TO = 1e-2  # beyond this error, probing the ends says too little about what lies between
_NO_OVERFLOW = 1e12  # a product of three such numbers, or of their reciprocals, is still a float
_NEVER_ROUND = {"neg", "abs", "sign", "min", "max", "clamp", "select", "guard", "step", "transpose"}
_NEVER_ROUND |= {"floor", "ceil", "trunc", "round"}


class IllConditioned(Exception):
    """Rounding alone could flip a decision, leave a domain or overflow, so no bound holds."""


def in_doubles(x, _bits):
    return ROUNDED[64](x)


def value_and_error(root, inputs):
    """The outcome in doubles, and a bound for each component."""
    order = postorder([root])
    outcomes = trace(order, {x: Evaluation(value) for x, value in inputs.items()}, in_doubles)
    errors = {}
    for node in order:
        value, defined = outcomes[node]
        if defined and not all(x == 0 or 1 / _NO_OVERFLOW < abs(x) < _NO_OVERFLOW for x in value):
            raise IllConditioned
        errors[node] = _error_of(node, outcomes, errors) if node.args and defined else [0] * len(value)
    return outcomes[root], errors[root]


def _error_of(node, outcomes, errors):
    is_float = node.type.kind == "float"
    ulp = _ULP if is_float and not node.op.moves and node.op.name not in _NEVER_ROUND else 0
    operands, value = [outcomes[arg] for arg in node.args], outcomes[node].value
    slack = {
        (position, at): errors[arg][at] + ulp * abs(x)
        for position, arg in enumerate(node.args)
        for at, x in enumerate(outcomes[arg].value)
        if arg.type.kind == "float" and outcomes[arg].defined and (errors[arg][at] or (ulp and x))
    }
    total = [ulp * abs(x) for x in value]
    # One component at a time, then all at once, which a product of two zeros needs.
    for moved in [*({place: by} for place, by in slack.items()), slack]:
        ends = [step(node, _nudged(operands, moved, sign), in_doubles) for sign in (1, -1)]
        if not all(end.defined and all(x == x for x in end.value) for end in ends):
            raise IllConditioned
        total = [sum_ + max(abs(end.value[at] - value[at]) for end in ends) for at, sum_ in enumerate(total)]
    if any(error > (_LINEAR_UP_TO if is_float else 0) for error in total):
        raise IllConditioned
    return total


def _nudged(operands, moved, sign):
    return [
        Evaluation(
            tuple(
                x + sign * moved[position, at] if (position, at) in moved else x for at, x in enumerate(value)
            ),
            defined,
        )
        for position, (value, defined) in enumerate(operands)
    ]
