"""Classifies a `rounding` rule by its first-order error bound.

Rounding an intermediate t of a form f moves the result by up to |t * df/dt| ulps. A term that is a multiple
of f is harmless, and the others are what cancellation magnifies. `a * c - b * c` has a * c and b * c, and
`(a - b) * c` has none: so factoring adds no error, and distributing does. The terms are computed at two
generic inputs, where they are proportional only if they are the same function.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import cycle
from random import Random

from rewriter.analysis.float_terms import (
    CANCELLING,
    SUMS,
    is_plain_power_of_two,
    mix_as_difference,
    unwrapped,
)
from rewriter.ir.interpret import Evaluation, trace
from rewriter.ir.intrinsics import Intrinsic, Lookup
from rewriter.ir.node import Node, postorder, transform, variable
from rewriter.ir.numbers import Number
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.arithmetic import ADD, MUL, NEG
from rewriter.ir.operators.common import ABS, CLAMP, MAX, MIN, SMOOTHSTEP, STEP
from rewriter.ir.operators.geometric import DISTANCE, DOT, LENGTH, NORMALIZE, REFLECT
from rewriter.ir.operators.logic import SELECT
from rewriter.ir.operators.matrix import INVERSE, MATMUL
from rewriter.rulebook.instance import Stability

_EXACT = (NEG, ABS, MIN, MAX, CLAMP, SELECT)
_OPAQUE = (MIN, MAX, CLAMP, SELECT, STEP, DOT, MATMUL)  # they have flat pieces, or sums of their own
_SQUARING = (LENGTH, DISTANCE, NORMALIZE)
_LINEAR_ALGEBRA = (MATMUL, INVERSE, REFLECT)
_NUDGE, _TOLERANCE = 1e-7, 1e-4
# Huge and tiny inputs tell the degrees of the intermediates, and those of both signs what `exp` does to them.
_SCALES = ((2.0**24,), (2.0**-24,), (50, -50))
_SLACK = 12  # in powers of two

_Inputs = Mapping[Node, Evaluation]
_Term = list[float]  # at each input, for each component of the result


@cache
def stability_of(pattern: Node, replacement: Node, *conditions: Node) -> Stability:
    """Compare the two sides of a rule instance. Its conditions say what a derivative takes as uniform."""
    calls = [{x for x in postorder([side]) if isinstance(x.op, Intrinsic)} for side in (pattern, replacement)]
    if any(isinstance(x.op, Lookup) for x in calls[1] - calls[0]):
        return Stability.MAY_CANCEL  # nothing is known of how a texture magnifies an error
    if calls[0]:
        from rewriter.rulebook.meaning import expanded

        sides = transform(
            [pattern, replacement], lambda x: variable(x.type, x) if isinstance(x.op, Lookup) else x
        )
        (pattern, replacement), _ = expanded(sides, conditions, is_settled=True)
    operators, made = ({node.op for node in postorder([side])} for side in (pattern, replacement))
    has_sums = not operators.isdisjoint(SUMS)
    if not has_sums and not operators.isdisjoint(_LINEAR_ALGEBRA):
        return Stability.SAME  # any order of a matrix product has the same error bound, in norm
    old, new = (postorder(transform([side], mix_as_difference)) for side in (pattern, replacement))
    for scales in _SCALES:
        inputs = _generic_input(old, scales)
        if _widest_exponent(new, inputs) > _widest_exponent(old, inputs) + _SLACK:
            return Stability.MAY_OVERFLOW
    # What cancels may be an error that the author is after. And a sample does not see into these operators.
    drops_a_term = ADD in operators and any(x.op is VARIABLE and x not in new for x in old)
    hides_a_sum = has_sums and not made.isdisjoint(SUMS) and not operators.isdisjoint(_OPAQUE)
    if drops_a_term or hides_a_sum or SMOOTHSTEP in operators & made:
        return Stability.MAY_CANCEL
    old_terms, new_terms = _error_terms(old, old), _error_terms(new, old)
    if not _are_covered(new_terms, old_terms):
        return Stability.MAY_CANCEL
    is_better = not operators.isdisjoint(CANCELLING) and not _are_covered(old_terms, new_terms)
    return Stability.BETTER if is_better else Stability.SAME


def _generic_input(order: Sequence[Node], scales: Sequence[float] = (1,), seed: int = 0) -> _Inputs:
    """The variables take the scales in turn."""
    random, inputs = Random(seed), {}
    for x, scale in zip((x for x in order if x.op is VARIABLE), cycle(scales)):
        numbers = (
            random.uniform(0.6, 1) * scale if x.type.kind == "float" else 1 for _ in range(x.type.size)
        )
        inputs[x] = Evaluation(tuple(numbers))
    return inputs


def _in_doubles(x: Number, bits: int) -> float:
    return float(x)


def _widest_exponent(order: Sequence[Node], inputs: _Inputs) -> float:
    """How far from 1 an intermediate gets, in powers of two. An overflow counts as infinitely far."""
    values = trace(order, inputs, _in_doubles)
    held = [(x, 1) for x in order if x.type.kind == "float"]
    held += [(x, 2) for node in order if node.op in _SQUARING for x in node.args]
    return max(
        (abs(math.log2(abs(y))) * power for x, power in held for y in values[x].value if abs(y) > 0),
        default=0,
    )


def _error_terms(order: Sequence[Node], pattern: Sequence[Node]) -> list[_Term]:
    """|t * df/dt| by finite differences, for each intermediate t that rounds. Not multiples of f."""
    root, points = order[-1], [_generic_input(pattern, seed=seed) for seed in range(2)]
    runs = [(inputs, trace(order, inputs, _in_doubles)) for inputs in points]

    def term(node: Node) -> Iterator[float]:
        for inputs, values in runs:
            nudged = Evaluation(tuple(x * (1 + _NUDGE) for x in values[node].value))
            moved = trace(order, {**inputs, node: nudged}, _in_doubles)[root].value
            yield from (abs(x - y) / _NUDGE for x, y in zip(moved, values[root].value))

    rounding = filter(_rounds, order)
    result = [abs(x) for _, values in runs for x in values[root].value]
    terms = (list(term(node)) for node in rounding)
    return [
        x for x in terms if math.hypot(*x) > _TOLERANCE * math.hypot(*result) and not _multiple(x, result)
    ]


def _rounds(node: Node) -> bool:
    if node.op is MUL and any(is_plain_power_of_two(unwrapped(arg)) for arg in node.args):
        return False
    return node.type.kind == "float" and not node.op.moves and node.op not in _EXACT


def _multiple(term: _Term, unit: _Term) -> float:
    """How many times the unit a term is, or 0 if they are not proportional."""
    ratio = math.hypot(*term) / math.hypot(*unit) if any(unit) else 0
    return ratio if math.dist(term, [x * ratio for x in unit]) <= _TOLERANCE * math.hypot(*term) else 0


def _are_covered(terms: Sequence[_Term], others: Sequence[_Term]) -> bool:
    """Whether the others have each of the terms, at least as often."""
    return all(
        sum(_multiple(x, unit) for x in terms) <= sum(_multiple(x, unit) for x in others) + _TOLERANCE
        for unit in terms
    )
