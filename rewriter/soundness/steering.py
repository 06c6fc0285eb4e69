"""Moves an input to where a rule's condition holds, or to where two things that the rule compares tie.

Chance finds neither `a + b == 1000` nor `x > 5.25 && x < 5.26`.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import combinations
from random import Random
from typing import NamedTuple

from rewriter.ir.interpret import Outcome, trace
from rewriter.ir.node import Node, postorder
from rewriter.ir.numbers import Number, bits_to_float, fit, float_to_bits
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.common import CLAMP, MAX, MIN, STEP
from rewriter.ir.operators.logic import COMPARISONS, EQ
from rewriter.ir.types import Type
from rewriter.rulebook.builder import PREDICATES
from rewriter.soundness.claim import Claim, Condition, Inputs
from rewriter.soundness.edges import neighbour
from rewriter.soundness.inputs import InputSpace, Pin

_MOVES = 24  # to meet a condition, from one input
_PINNED_MOVES = 6  # a pin often leaves no way to meet it
# The share of those moves that solve for a tie. The others are blind, and many times as quick.
_TIE_SHARE, _TIE_SHARE_OF_EQUALITY = 0.12, 0.4
_STEPS = (0, 0, -1, 1)  # from a tie to the number that is tried
_BRACKETS = 4  # numbers that are tried for the far side of a tie
_COMPARING = (*COMPARISONS, MIN, MAX, CLAMP, STEP)


class _Pair(NamedTuple):
    """Two values that are compared."""

    sides: tuple[Node, Node]
    order: list[Node]

    @property
    def size(self) -> int:
        return self.sides[0].type.size

    def at(self, inputs: Inputs, lane: int) -> list[Number]:
        outcomes = trace(self.order, inputs)
        numbers = (outcomes[side].value[lane] for side in self.sides)
        return [float(x) if isinstance(x, float) else x for x in numbers]  # whose difference does not round


class Steering:
    def __init__(self, claim: Claim, space: InputSpace, random: Random) -> None:
        self._claim, self._space, self._random = claim, space, random
        instance = claim.instance
        self._pairs = _pairs_under(instance.pattern, instance.replacement)

    def satisfying(self, inputs: Inputs, pinned: Node | None = None) -> Inputs | None:
        """A nearby input that meets the condition, found by a random walk that leaves `pinned` alone."""
        for _ in range(_PINNED_MOVES if pinned else _MOVES):
            unmet = ((x, lanes) for x in self._claim.conditions if (lanes := x.failing_lanes(inputs)))
            condition, lanes = next(unmet, (None, []))
            if condition is None:
                return inputs
            free = [x for x in condition.variables if x is not pinned]
            if not free:
                break
            inputs = self._moved(inputs, condition, lanes, self._random.choice(free))
        return None

    def tied(self, inputs: Inputs) -> Inputs:
        """A nearby input at which some of the comparisons in the rule's two sides tie, or all but tie."""
        count = self._random.randint(1, len(self._pairs)) if self._pairs else 0
        step = self._random.choice(_STEPS)
        for pair in self._random.sample(self._pairs, count):
            variable = self._random.choice(_variables_under(*pair.sides))
            for lane in self._random.choice([range(pair.size), [self._random.randrange(pair.size)]]):
                inputs = self._tie(inputs, pair, lane, variable, step).put_in(inputs)
        return inputs

    def _moved(self, inputs: Inputs, condition: Condition, lanes: list[int], variable: Node) -> Inputs:
        inputs = {**inputs, variable: Outcome(inputs[variable].value)}  # nothing is proved of the undefined
        pairs = [x for x in _pairs_under(condition.root) if variable in x.order]
        size = condition.root.type.size
        share = _TIE_SHARE_OF_EQUALITY if condition.root.op is EQ else _TIE_SHARE
        if pairs and self._random.random() < share:
            pair, step = self._random.choice(pairs), self._random.choice(_STEPS)
            for lane in lanes if pair.size == size else range(pair.size):
                inputs = self._tie(inputs, pair, lane, variable, step).put_in(inputs)
            return inputs
        if variable.type.size != size:
            lanes = self._random.sample(
                range(variable.type.size), self._random.randint(1, variable.type.size)
            )
        return Pin(variable, lanes, self._space.number(variable, self._random)).put_in(inputs)

    def _tie(self, inputs: Inputs, pair: _Pair, lane: int, variable: Node, step: int) -> Pin:
        element, size = variable.type.element, variable.type.size
        moved = lane if size == pair.size else self._random.randrange(size)

        def gap(number: Number) -> Number:
            left, right = pair.at(Pin(variable, (moved,), number).put_in(inputs), lane)
            return 0 if left == right else left - right

        start, (left, right) = inputs[variable].value[moved], pair.at(inputs, lane)
        # These solve most comparisons outright, and bracket most others.
        guesses = [right, left, start + (right - left), start - (right - left)]
        numbers = [fit(x, element) for x in guesses if element.kind == "float" or math.isfinite(x)]
        numbers += [self._space.number(variable, self._random) for _ in range(_BRACKETS)]
        number = _root(gap, [start, *numbers], element)
        return Pin(variable, (moved,), neighbour(number, element, upward=step > 0) if step else number)


@lru_cache(maxsize=256)
def _variables_under(*roots: Node) -> list[Node]:
    return [node for node in postorder(roots) if node.op is VARIABLE]


@lru_cache(maxsize=256)
def _pairs_under(*roots: Node) -> list[_Pair]:
    compared = (x for node in postorder(roots) if node.op in _COMPARING for x in combinations(node.args, 2))
    pairs = [_Pair(sides, postorder(sides)) for sides in dict.fromkeys(compared)]
    predicates = set(PREDICATES.values())
    return [x for x in pairs if _variables_under(*x.sides) and predicates.isdisjoint(y.op for y in x.order)]


def _root(gap: Callable[[Number], Number], numbers: list[Number], element: Type) -> Number:
    """Where `gap` is zero or changes sign, at or between these numbers. Failing that, the last of them."""
    by_sign: dict[bool, Number] = {}
    for number in numbers:
        if (found := gap(number)) == 0:
            return number
        if found == found and number == number:
            by_sign[found > 0] = number
    if len(by_sign) < 2:
        return numbers[-1]
    under, over = _rank(by_sign[False], element), _rank(by_sign[True], element)
    while abs(over - under) > 1:
        middle = (under + over) // 2
        under, over = (under, middle) if gap(_ranked(middle, element)) >= 0 else (middle, over)
    return _ranked(over, element)


def _rank(x: Number, element: Type) -> int:
    """The position of a number among those of its type, counted from zero."""
    if element.kind != "float":
        return int(x)
    return float_to_bits(abs(x), element.bits) * (-1 if x < 0 else 1)


def _ranked(rank: int, element: Type) -> Number:
    if element.kind != "float":
        return fit(rank, element)
    return math.copysign(bits_to_float(abs(rank), element.bits), rank)
