"""Finds where a `rounding` rule's replacement leaves the range of floats, and its pattern does not."""

import math
from collections.abc import Iterator
from itertools import compress
from random import Random
from typing import NamedTuple

from rewriter.ir.interpret import Evaluation, trace
from rewriter.ir.node import ROUNDING, Node, postorder
from rewriter.ir.numbers import MANTISSA_BITS, SMALLEST_NORMAL, Number, Value, fit, round_float
from rewriter.rulebook.instance import Instance
from rewriter.soundness.claim import Claim, Finding, Inputs, Ruling
from rewriter.soundness.counterexample import Counterexample
from rewriter.soundness.named_rule import NamedRule
from rewriter.soundness.reals import OutOfReach, context_of, precisely
from rewriter.soundness.search import smallest_of_each_kind

_POINTS = 600
_MAGNITUDES = (1, 2, 0.5, 80, 100, 1e10, 1e-10, 1e20, 1e-20, 1e30, 1e-30, 3e38, 2e-38)
_NEGATIVE_SHARE = 0.25
_HARM = 0.01  # of the pattern's value: a smaller error is left to `rounding`


class Excursion(NamedTuple):
    what: str  # "overflow" or "underflow"
    example: Counterexample


def excursion(statement: NamedRule) -> Excursion | None:
    for rule in statement.directions:
        for instance in smallest_of_each_kind(statement.rulebook.instances_of(rule)):
            if instance.relaxations & ROUNDING and (found := next(_excursions(instance), None)):
                return found
    return None


def _excursions(instance: Instance) -> Iterator[Excursion]:
    claim, random = Claim(instance), Random(0)
    pattern, replacement = postorder([instance.pattern]), postorder([instance.replacement])
    for _ in range(_POINTS):
        inputs = {x: Evaluation(_value(x, random)) for x in instance.variables}
        before, after = trace(pattern, inputs)[pattern[-1]], trace(replacement, inputs)[replacement[-1]]
        harmed = list(map(_is_harmed, before.value, after.value))
        if not (before.defined and any(harmed) and claim.applies(inputs)):
            continue
        try:
            if _ways_out(pattern, inputs) or len(ways := _ways_out(replacement, inputs)) != 1:
                continue
        except OutOfReach:
            continue
        # Harm that is still there without a limit to the exponent is rounding's, as when a sum cancels.
        would_be, would_become = (trace(x, inputs, _unbounded)[x[-1]].value for x in (pattern, replacement))
        cured = (not _is_harmed(*pair) for pair in compress(zip(before.value, would_become), harmed))
        if any(cured) and _are_near(before.value, would_be):
            finding = Finding(Ruling.DIFFERS, (before, after))
            yield Excursion(ways.pop(), Counterexample(instance.rule, instance, inputs, finding))


def _value(variable: Node, random: Random) -> tuple[Number, ...]:
    """Few magnitudes to a value, which keeps an example readable."""
    type_ = variable.type
    if type_.kind != "float":
        return tuple(fit(random.randrange(4), type_) for _ in range(type_.size))
    palette = random.choices(_MAGNITUDES, k=2)
    signs = random.choices((1, -1), (1 - _NEGATIVE_SHARE, _NEGATIVE_SHARE), k=type_.size)
    return tuple(fit(sign * random.choice(palette), type_) for sign in signs)


def _is_harmed(before: Number, after: Number) -> bool:
    return math.isfinite(before) and not abs(float(after) - float(before)) <= _HARM * abs(before)


def _are_near(floats: Value, reals: Value) -> bool:
    return all(map(math.isfinite, floats)) and not any(map(_is_harmed, floats, reals))


def _unbounded(x: Number, bits: int) -> Number:
    """An `Arithmetic` that rounds as floats do, and has every exponent."""
    return context_of(MANTISSA_BITS[bits] + 1).mpf(x)


def _ways_out(order: list[Node], inputs: Inputs) -> set[str]:
    """How the values that no normal float is near lie outside their range."""
    outcomes, ways = precisely(lambda reals: reals.trace(order, inputs)), set()
    for node in order:
        for x in outcomes[node].value if node.type.kind == "float" else ():
            if 0 < abs(x) < SMALLEST_NORMAL[node.type.bits]:
                ways.add("underflow")
            elif math.isinf(round_float(float(x), node.type.bits)):
                ways.add("overflow")
    return ways
