"""The inputs of one run, and the results of calls outside the program. All follow from a seed."""

import math
from collections.abc import Iterable, Iterator, Sequence
from random import Random

from rewriter.ir.interpret import typed
from rewriter.ir.intervals import Interval, Range
from rewriter.ir.numbers import Number, Value
from rewriter.ir.types import Type

LONGEST_ARRAY, RUNTIME_LENGTH = 1024, 8

# The spans of floats and of integers. Most shaders are defined only on the first two.
_SPANS = ((0.05, 1, 0, 3), (-2, 2, -3, 5), (0.05, 1, 0, 1), (-40, 40, -70, 70))
# The style of a run's numbers is one of the spans, or one of these. Two styles use the thresholds, if any.
_AT_TIES, _AT_EXTREMES, _AT_THRESHOLDS = range(len(_SPANS), len(_SPANS) + 3)
_TIES = (0, 1, -1, 0.5, 2)
_NEAR_SHARE = 0.7  # of the numbers, in a run that uses the thresholds
_SPECIALS = (-0.0, math.inf, -math.inf, math.nan)

PartRange = tuple[Sequence[int], Range]  # the members and items that lead to a part, and its range


class RandomEnvironment:
    """A seeded source of input values and of results for external calls, which several runs share."""

    def __init__(self, seed: int, with_specials: bool, thresholds: Sequence[Number] = ()) -> None:
        self._seed, self._with_specials = seed, with_specials
        self._thresholds = [x for x in thresholds if math.isfinite(x)]
        self._inputs: dict[tuple[object, Type], Value] = {}

    @property
    def zeroes_variables(self) -> bool:
        """Whether an unset variable that `is_zeroed` holds zero, as in WebGL, and not an undefined value.

        Half of the seeds of each style say so. The others catch an output that has lost an initialiser.
        """
        return self._seed.bit_count() % 2 == 1

    def input(self, key: object, type_: Type, range_: Range = (), parts: Iterable[PartRange] = ()) -> Value:
        """Return the input named `key`, with it and its parts in range. The first request fixes the value."""
        if (key, type_) not in self._inputs:
            random = Random(f"{self._seed} {key}")
            value = self._drawn(str(key), type_, random, range_)
            for positions, limits in parts:
                value = _with_part_within(value, type_, positions, limits, random)
            self._inputs[key, type_] = value
        return self._inputs[key, type_]

    def call_result(self, key: object, type_: Type, args: Sequence[Value]) -> Value:
        """Return the result of an external call. Like a texture, it is smooth in its float arguments."""
        given = list(numbers_in(tuple(args)))
        name = f"{key} {[x for x in given if not isinstance(x, float)]}"
        random = Random(f"{self._seed} {name}")
        if type_.kind != "float":
            return self._drawn(name, type_, random, ())
        floats = [math.atan(x) for x in given if isinstance(x, float)]
        phases = (random.random() * 6 + sum(random.random() * x for x in floats) for _ in range(type_.size))
        return typed(tuple(0.5 + 0.45 * math.sin(phase) for phase in phases), type_)

    def _drawn(self, name: str, type_: Type, random: Random, range_: Range) -> Value:
        if type_.kind == "array":
            length = min(type_.length or RUNTIME_LENGTH, LONGEST_ARRAY)
            distinct = range(min(length, 2 * RUNTIME_LENGTH))
            items = [self._drawn(f"{name}[{at}]", type_.item, random, ()) for at in distinct]
            return tuple(items[at % len(items)] for at in range(length))
        if type_.kind == "struct":
            return tuple(self._drawn(f"{name}.{member}", part, random, ()) for member, part in type_.members)
        if not type_.is_numeric:
            return (random.randrange(1 << 30),)
        numbers = self._lanes(name, type_, random)
        return typed(
            tuple(map(_within, numbers, range_, [random] * type_.size) if range_ else numbers), type_
        )

    def _lanes(self, name: str, type_: Type, random: Random) -> list[Number]:
        """Return the components of the scalar, vector or matrix that `name` leads to within an input."""
        return [self._number(type_.element, random) for _ in range(type_.size)]

    def _number(self, element: Type, random: Random) -> Number:
        style = self._seed % (_AT_THRESHOLDS + 2 if self._thresholds else _AT_THRESHOLDS)
        if element.kind == "bool":
            return random.random() < 0.5
        if style < _AT_TIES:
            low, high, least, greatest = _SPANS[style]
            return random.uniform(low, high) if element.kind == "float" else random.randint(least, greatest)
        if style >= _AT_THRESHOLDS and random.random() < _NEAR_SHARE:
            return _near(random.choice(self._thresholds), element, random)
        if style != _AT_EXTREMES or random.random() < 0.5:
            return random.choice(_TIES)
        if element.is_integer:
            return random.choice([*element.limits, random.randint(*element.limits)])
        return random.choice(_SPECIALS) if self._with_specials else random.uniform(-1, 1)


def _near(threshold: Number, element: Type, random: Random) -> Number:
    """Return a number on the threshold, or to either side of it at a distance of any scale."""
    direction = random.choice((-1, 0, 1))
    if element.kind != "float":
        return threshold + direction
    return threshold + direction * math.ldexp(random.random() * (abs(threshold) or 1), -random.randrange(16))


def _with_part_within(value: Value, type_: Type, path: Sequence[int], range_: Range, random: Random) -> Value:
    if type_.is_numeric:
        start = path[0] * len(range_) if path else 0  # of a matrix's column
        lanes = [_within(x, limits, random) for x, limits in zip(value[start:], range_)]
        return typed((*value[:start], *lanes, *value[start + len(lanes) :]), type_)
    if (at := path[0]) >= len(value):
        return value
    inner = type_.item if type_.kind == "array" else type_.members[at][1]
    return (*value[:at], _with_part_within(value[at], inner, path[1:], range_, random), *value[at + 1 :])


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
    """Yield the scalars of a value, at any depth."""
    for part in value:
        yield from numbers_in(part) if isinstance(part, tuple) else [part]
