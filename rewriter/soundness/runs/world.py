"""The inputs of one run, and the answers of whatever is outside the program. All follow from a seed."""

import math
from collections.abc import Iterator, Sequence
from random import Random

from rewriter.ir.aggregates import part_types
from rewriter.ir.interpret import typed
from rewriter.ir.intervals import Interval, Range
from rewriter.ir.numbers import Number, Value
from rewriter.ir.types import Type

LONGEST_ARRAY, RUNTIME_LENGTH = 1024, 8

# The spans of floats and of integers. Most shaders are defined only on the first two.
_SPANS = ((0.05, 1, 0, 3), (-2, 2, -3, 5), (0.05, 1, 0, 1), (-40, 40, -70, 70))
# The style of a run's numbers is one of the spans, or one of these. Two are given to the landmarks, if any.
_AT_TIES, _AT_EXTREMES, _AT_LANDMARKS = range(len(_SPANS), len(_SPANS) + 3)
_TIES = (0, 1, -1, 0.5, 2)
_NEAR_SHARE = 0.7  # of the numbers, in a run that is given to the landmarks
_SPECIALS = (-0.0, math.inf, -math.inf, math.nan)


class World:
    def __init__(self, seed: int, with_specials: bool, landmarks: Sequence[Number] = ()) -> None:
        self._seed, self._with_specials = seed, with_specials
        self._landmarks = [x for x in landmarks if math.isfinite(x)]
        self._inputs: dict[tuple[object, Type], Value] = {}

    def input(self, key: object, type_: Type, range_: Range = ()) -> Value:
        """Each component lies in its interval, where it has one. The first to ask settles the value."""
        if (key, type_) not in self._inputs:
            self._inputs[key, type_] = self._drawn(type_, Random(f"{self._seed} {key}"), range_)
        return self._inputs[key, type_]

    def answer(self, key: object, type_: Type, args: Sequence[Value]) -> Value:
        """Like a texture, it changes smoothly with the floats that it is given."""
        given = list(numbers_in(tuple(args)))
        random = Random(f"{self._seed} {key} {[x for x in given if not isinstance(x, float)]}")
        if type_.kind != "float":
            return self._drawn(type_, random, ())
        floats = [math.atan(x) for x in given if isinstance(x, float)]
        phases = (random.random() * 6 + sum(random.random() * x for x in floats) for _ in range(type_.size))
        return typed(tuple(0.5 + 0.45 * math.sin(phase) for phase in phases), type_)

    def _drawn(self, type_: Type, random: Random, range_: Range) -> Value:
        if type_.kind == "array":
            length = min(type_.length or RUNTIME_LENGTH, LONGEST_ARRAY)
            items = [self._drawn(type_.item, random, ()) for _ in range(min(length, 2 * RUNTIME_LENGTH))]
            return tuple(items[at % len(items)] for at in range(length))
        if type_.kind == "struct":
            return tuple(self._drawn(member, random, ()) for member in part_types(type_))
        if not type_.is_numeric:
            return (random.randrange(1 << 30),)
        numbers = [self._number(type_.element, random) for _ in range(type_.size)]
        return typed(
            tuple(map(_within, numbers, range_, [random] * type_.size) if range_ else numbers), type_
        )

    def _number(self, element: Type, random: Random) -> Number:
        style = self._seed % (_AT_LANDMARKS + 2 if self._landmarks else _AT_LANDMARKS)
        if element.kind == "bool":
            return random.random() < 0.5
        if style < _AT_TIES:
            low, high, least, greatest = _SPANS[style]
            return random.uniform(low, high) if element.kind == "float" else random.randint(least, greatest)
        if style >= _AT_LANDMARKS and random.random() < _NEAR_SHARE:
            return _near(random.choice(self._landmarks), element, random)
        if style != _AT_EXTREMES or random.random() < 0.5:
            return random.choice(_TIES)
        if element.is_integer:
            return random.choice([*element.limits, random.randint(*element.limits)])
        return random.choice(_SPECIALS) if self._with_specials else random.uniform(-1, 1)


def _near(landmark: Number, element: Type, random: Random) -> Number:
    """On it, or to either side. A float's distance is from a few parts in a million to the whole."""
    way = random.choice((-1, 0, 1))
    if element.kind != "float":
        return landmark + way
    return landmark + way * math.ldexp(random.random() * (abs(landmark) or 1), -random.randrange(16))


def _within(number: Number, interval: Interval, random: Random) -> Number:
    low, high, _ = interval
    if interval.holds(number) or (number != number and interval.taint):
        return number
    if isinstance(low, int) and isinstance(high, int):
        return random.randint(low, high)
    if not interval.is_unbounded:
        return random.uniform(low, high)
    if math.isfinite(low):
        return low + random.random()
    return high - random.random() if math.isfinite(high) else 0


def numbers_in(value: Value) -> Iterator[Number]:
    for part in value:
        yield from numbers_in(part) if isinstance(part, tuple) else [part]
