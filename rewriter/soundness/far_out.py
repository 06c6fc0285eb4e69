"""Evaluates over the reals, to a fixed number of digits, at inputs too far out for exact arithmetic.

At `x = 5000`, `1 - exp(-x)` has more digits than `reals.py` can hold, but its first hundred are easy to get.
Which digits to trust is found by stochastic arithmetic: each run perturbs every number by more than its
rounding error, and the runs must agree. That can show that two values differ, and never that they are equal.
"""

from collections.abc import Mapping, Sequence
from random import Random

from rewriter.ir.interpret import Evaluation, step, typed
from rewriter.ir.node import Node
from rewriter.ir.numbers import Number
from rewriter.ir.operators import arithmetic, common, geometric
from rewriter.soundness.reals import SCALE_FREE, PrecisionExceeded, are_equal, context_of

_CONTEXT = context_of(512)
_PERTURBATION, _SPREAD, _DIFFERENCE = (_CONTEXT.ldexp(1, -bits) for bits in (384, 128, 64))  # all relative
_RUNS = 24
_GREATEST_EXPONENT = 1100  # beyond the doubles: `floor` or `exp` of a larger number could fill the memory

# These pass the noise of an operand on. Any other could hide it, as `min` does with a noise that is huge.
_PROPAGATE_NOISE = {arithmetic.NEG, arithmetic.ADD, arithmetic.MUL}
_OF_ANY_MAGNITUDE = {*SCALE_FREE, arithmetic.ADD, arithmetic.FMA, common.MIX, geometric.DOT, geometric.LENGTH}


def approximate(
    order: Sequence[Node], inputs: Mapping[Node, Evaluation], seed: int = 0
) -> dict[Node, Evaluation]:
    """Evaluate every node of a postorder in one perturbed run. Raise `PrecisionExceeded` on failure."""
    random = Random(seed)

    def perturbed(x: Number, _: int) -> Number:
        return _CONTEXT.mpf(x) * (1 + _PERTURBATION * random.uniform(-1, 1))

    evaluations: dict[Node, Evaluation] = {}
    for node in order:
        if node.op.evaluate:
            operands = [evaluations[arg] for arg in node.args]
            if not (node.op.moves or node.op in _OF_ANY_MAGNITUDE) and _is_out_of_reach(node, operands):
                raise PrecisionExceeded
            evaluations[node] = step(node, operands, perturbed)
        else:
            value, defined = Evaluation(node.value) if node.is_constant else inputs[node]
            evaluations[node] = Evaluation(typed(value, node.type, perturbed), defined)
    return evaluations


def is_reliable(order: Sequence[Node], sides: Sequence[Node], inputs: Mapping[Node, Evaluation]) -> bool:
    """Whether differently perturbed runs agree, so that the sides from `approximate` can be trusted."""
    hiding = (node for node in order if not (node.op.moves or node.op in _PROPAGATE_NOISE))
    watched = {*sides, *(arg for node in hiding for arg in node.args)}
    first = approximate(order, inputs)
    return all(
        first[node].defined == run[node].defined
        and all(_are_within(_SPREAD, *pair) for pair in zip(first[node].value, run[node].value))
        for run in (approximate(order, inputs, seed) for seed in range(1, _RUNS))
        for node in watched
    )


def may_be_equal(a: Number, b: Number) -> bool:
    """Whether two numbers from `approximate` agree in as many digits as are compared."""
    return _are_within(_DIFFERENCE, a, b)


def _are_within(tolerance: Number, a: Number, b: Number) -> bool:
    return are_equal(a, b) or (not isinstance(a, int) and bool(abs(a - b) < tolerance * abs(a)))


def _is_out_of_reach(node: Node, operands: Sequence[Evaluation]) -> bool:
    exponents = [_CONTEXT.mag(x) for value, _ in operands for x in value if _CONTEXT.isnormal(x)]
    divides = node.op in (arithmetic.MOD, arithmetic.TRUNCATED_REM)  # so a tiny number makes a huge one
    return any((abs(x) if divides else x) > _GREATEST_EXPONENT for x in exponents)
