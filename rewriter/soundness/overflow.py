"""Finds inputs at which a `rounding` rule's replacement overflows or underflows, and not its pattern."""

import math
from collections.abc import Iterator
from itertools import compress
from random import Random
from typing import NamedTuple

from rewriter.ir.interpret import Evaluation, trace
from rewriter.ir.node import ROUNDING, Node, postorder
from rewriter.ir.numbers import MANTISSA_BITS, SMALLEST_NORMAL, Number, Value, fit, round_float
from rewriter.rulebook.instance import Instance
from rewriter.soundness.claim import Claim, ClaimStatus, Inputs, PointResult
from rewriter.soundness.counterexample import Counterexample
from rewriter.soundness.named_rule import NamedRule
from rewriter.soundness.reals import PrecisionExceeded, context_of, with_enough_precision
from rewriter.soundness.search import smallest_of_each_kind

_POINTS = 600
_MAGNITUDES = (1, 2, 0.5, 80, 100, 1e10, 1e-10, 1e20, 1e-20, 1e30, 1e-30, 3e38, 2e-38)
_NEGATIVE_SHARE = 0.25
_TOLERANCE = 0.01  # of the pattern's value: a smaller error is left to `rounding`


class OutOfRange(NamedTuple):
    """An overflow or underflow in a rule's replacement, with an input that shows it."""

    what: str  # "overflow" or "underflow"
    example: Counterexample


def find_out_of_range(named_rule: NamedRule) -> OutOfRange | None:
    """Search for an input at which only the replacement leaves the range of floats."""
    for rule in named_rule.directions:
        for instance in smallest_of_each_kind(named_rule.rulebook.meanings_of(rule)):
            if instance.relaxations & ROUNDING and (found := next(_cases_out_of_range(instance), None)):
                return found
    return None


def _cases_out_of_range(instance: Instance) -> Iterator[OutOfRange]:
    claim, random = Claim(instance), Random(0)
    pattern, replacement = postorder([instance.pattern]), postorder([instance.replacement])
    for _ in range(_POINTS):
        inputs = {x: Evaluation(_value(x, random)) for x in instance.variables}
        before, after = trace(pattern, inputs)[pattern[-1]], trace(replacement, inputs)[replacement[-1]]
        is_far = list(map(_is_far, before.value, after.value))
        if not (before.defined and any(is_far) and claim.applies(inputs)):
            continue
        try:
            if _range_errors(pattern, inputs) or len(errors := _range_errors(replacement, inputs)) != 1:
                continue
        except PrecisionExceeded:
            continue
        # An error that remains with unbounded exponents is due to rounding, as when a sum cancels.
        would_be, would_become = (trace(x, inputs, _unbounded)[x[-1]].value for x in (pattern, replacement))
        cured = (not _is_far(*pair) for pair in compress(zip(before.value, would_become), is_far))
        if any(cured) and _are_near(before.value, would_be):
            point_result = PointResult(ClaimStatus.DIFFERS, (before, after))
            yield OutOfRange(errors.pop(), Counterexample(instance.rule, instance, inputs, point_result))


def _value(variable: Node, random: Random) -> tuple[Number, ...]:
    """Return a random value that has few distinct magnitudes, which keeps an example readable."""
    type_ = variable.type
    if type_.kind != "float":
        return tuple(fit(random.randrange(4), type_) for _ in range(type_.size))
    palette = random.choices(_MAGNITUDES, k=2)
    signs = random.choices((1, -1), (1 - _NEGATIVE_SHARE, _NEGATIVE_SHARE), k=type_.size)
    return tuple(fit(sign * random.choice(palette), type_) for sign in signs)


def _is_far(before: Number, after: Number) -> bool:
    return math.isfinite(before) and not abs(float(after) - float(before)) <= _TOLERANCE * abs(before)


def _are_near(floats: Value, reals: Value) -> bool:
    return all(map(math.isfinite, floats)) and not any(map(_is_far, floats, reals))


def _unbounded(x: Number, bits: int) -> Number:
    """An `Arithmetic` that rounds as floats do, and has every exponent."""
    return context_of(MANTISSA_BITS[bits] + 1).mpf(x)


def _range_errors(order: list[Node], inputs: Inputs) -> set[str]:
    """Return which of "overflow" and "underflow" the exact values of these nodes would suffer."""
    evaluations, errors = with_enough_precision(lambda reals: reals.trace(order, inputs)), set()
    for node in order:
        for x in evaluations[node].value if node.type.kind == "float" else ():
            if 0 < abs(x) < SMALLEST_NORMAL[node.type.bits]:
                errors.add("underflow")
            elif math.isinf(round_float(float(x), node.type.bits)):
                errors.add("overflow")
    return errors
