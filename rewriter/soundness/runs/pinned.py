"""An environment in which each scalar input has a name, and can be pinned to a chosen value."""

import re
from collections.abc import Container, Mapping, Sequence
from random import Random
from typing import NamedTuple

from rewriter.ir.interpret import typed
from rewriter.ir.numbers import Number, Value, bits_to_float, fit, float_to_bits
from rewriter.ir.types import Type
from rewriter.soundness.runs.environment import RandomEnvironment, numbers_in

# Of the floats that are not pinned. No two are equal, so a value tells which input it came from.
_SPANS = ((0.05, 1), (-40, 40), (-2, 2), (0.05, 1), (1, 40))
_GREATEST_INTEGER = 3
_INDEX = re.compile(r"\[\d+\]")


class Scalar(NamedTuple):
    """One component of an input, or of the result of an external call."""

    name: str  # of the scalar, vector or matrix that holds it, such as `lights[2].colour`
    lane: int
    type: Type

    @property
    def family(self) -> str:
        """Its name without indices, which it shares with the other items of an array."""
        return _INDEX.sub("", self.name)


Pins = Mapping[Scalar, float]


class PinnedEnvironment(RandomEnvironment):
    """Random inputs of ordinary size, except for those that are pinned.

    An integer whose family is `encoded` holds the bits of a float. With `None`, every 32-bit integer does.
    """

    def __init__(self, seed: int, encoded: Container[str] | None, pins: Pins | None = None) -> None:
        super().__init__(seed, with_specials=False)
        self._encoded, self.pins = encoded, pins or {}
        self.values: dict[str, Value] = {}  # of each scalar, vector and matrix that has been asked for
        self.scalars: list[tuple[Scalar, Number]] = []  # the same, lane by lane

    def pinned(self, pins: Pins) -> "PinnedEnvironment":
        """Return an environment with these pins, and the same random values for the rest."""
        return PinnedEnvironment(self._seed, self._encoded, pins)

    def is_float(self, scalar: Scalar) -> bool:
        """Whether the scalar is a float, or holds the bits of one."""
        if scalar.type.is_integer and scalar.type.bits == 32:
            return self._encoded is None or (bool(self._encoded) and scalar.family in self._encoded)
        return scalar.type.kind == "float"

    def number_in(self, scalar: Scalar) -> float:
        """Return the number that a scalar stands for, once a run has read it."""
        value = self.values[scalar.name][scalar.lane]
        return bits_to_float(value, 32) if scalar.type.is_integer and self.is_float(scalar) else float(value)

    def call_result(self, key: object, type_: Type, args: Sequence[Value]) -> Value:
        smooth = super().call_result(key, type_, args)
        if type_.kind != "float":
            return smooth
        name = self._call_name(key, [x for x in numbers_in(tuple(args)) if not isinstance(x, float)])
        return typed(tuple(self._with_pins(name, type_, smooth)), type_)

    def _call_name(self, key: object, integers: Sequence[Number]) -> str:
        while isinstance(key, tuple):
            key = key[0]
        return f"{key}({', '.join([*map(str, integers), '...'])})"

    def _lanes(self, name: str, type_: Type, random: Random) -> list[Number]:
        if type_.kind == "bool":
            return super()._lanes(name, type_, random)
        low, high = _SPANS[self._seed % len(_SPANS)]
        if self.is_float(Scalar(name, 0, type_.element)):
            return self._with_pins(name, type_, [random.uniform(low, high) for _ in range(type_.size)])
        return self._with_pins(name, type_, [random.randint(0, _GREATEST_INTEGER) for _ in range(type_.size)])

    def _with_pins(self, name: str, type_: Type, numbers: Sequence[Number]) -> list[Number]:
        scalars = [Scalar(name, lane, type_.element) for lane in range(type_.size)]
        values = [self._stored(x, self.pins.get(x, number)) for x, number in zip(scalars, numbers)]
        self.values[name] = tuple(values)
        self.scalars += zip(scalars, values)
        return values

    def _stored(self, scalar: Scalar, number: float) -> Number:
        if scalar.type.is_integer:
            number = float_to_bits(number, 32) if self.is_float(scalar) else round(number)
        return fit(number, scalar.type)
