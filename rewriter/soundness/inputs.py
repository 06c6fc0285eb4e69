"""Generates inputs to test a claim on: edge values, random values and draws by hypothesis."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product, takewhile
from random import Random
from typing import NamedTuple

from hypothesis import strategies

from rewriter.ir.interpret import Evaluation
from rewriter.ir.node import Node, postorder
from rewriter.ir.numbers import SMALLEST_NORMAL, Number, Value, bits_to_float, fit
from rewriter.ir.types import Type
from rewriter.soundness.claim import Equality, Inputs
from rewriter.soundness.edges import constant_edges, edges, main_edges

_UNDEFINED_SHARE = 0.05
_REPEATED_SHARE = 0.2
_LARGEST_BOUND = 1e300  # twice it, and the way to its negative, are still finite
_MOST_LISTED = 20_000  # combinations


class Pin(NamedTuple):
    """A number that is forced into some lanes of a variable."""

    variable: Node
    lanes: Sequence[int]
    number: Number

    def put_in(self, inputs: Inputs) -> Inputs:
        """Return a copy of the inputs with the number in its lanes."""
        value, defined = inputs[self.variable]
        changed = tuple(self.number if lane in self.lanes else x for lane, x in enumerate(value))
        return {**inputs, self.variable: Evaluation(changed, defined)}


class InputSpace:
    """The generators of inputs for the variables of one equality."""

    def __init__(self, instance: Equality) -> None:
        self._variables = instance.variables
        parts = postorder([instance.pattern, instance.replacement, *instance.conditions])
        self._constants = tuple(dict.fromkeys(x for part in parts if part.is_constant for x in part.value))
        self._edges = {x: edges(x.type.element, self._constants) for x in self._variables}

    def grid(self, most: int, random: Random) -> Iterator[Inputs]:
        """Yield combinations of the main edge values and the rule's constants, up to `most` of them."""
        choices = [self._main_edges_and_constants(x) for x in self._variables]
        if math.prod(map(len, choices)) > _MOST_LISTED:
            combinations = [tuple(map(random.choice, choices)) for _ in range(most)]
        else:
            combinations = list(product(*choices))
        for numbers in random.sample(combinations, min(most, len(combinations))):
            yield {x: Evaluation((number,) * x.type.size) for x, number in zip(self._variables, numbers)}

    def edge_pins(self) -> list[Pin]:
        """Return a pin for each edge value of each variable, in all of its lanes."""
        return [Pin(x, range(x.type.size), number) for x in self._variables for number in self._edges[x]]

    def lane_pins(self) -> list[Pin]:
        """Return a pin for each main edge value in each single lane of each vector and matrix."""
        return [
            Pin(x, (lane,), number)
            for x in self._variables
            if not x.type.is_scalar
            for lane in range(x.type.size)
            for number in self._main_edges_and_constants(x)
        ]

    def ordinary(self, random: Random) -> Inputs:
        """Return random, unremarkable inputs, which do not mask the effect of another variable."""
        return {
            x: Evaluation(tuple(_ordinary(x.type.element, random) for _ in range(x.type.size)))
            for x in self._variables
        }

    def sample(self, random: Random) -> Inputs:
        """Return random inputs that repeat numbers, so that ties arise. Some may be undefined."""
        inputs, used = {}, list[tuple[Type, Number]]()
        for x in self._variables:
            element = x.type.element
            again = [number for type_, number in used if type_ == element]
            palette = [
                random.choice(again)
                if again and random.random() < _REPEATED_SHARE
                else self.number(x, random)
                for _ in range(random.randint(1, x.type.size))
            ]
            used += [(element, number) for number in palette]
            defined = element.kind == "bool" or random.random() > _UNDEFINED_SHARE
            inputs[x] = Evaluation(tuple(random.choices(palette, k=x.type.size)), defined)
        return inputs

    def number(self, variable: Node, random: Random) -> Number:
        """Return a random number for one lane of this variable."""
        element = variable.type.element
        finite = [x for x in self._constants if abs(x) < _LARGEST_BOUND]
        match random.randrange(9):
            case 0:
                return random.choice(self._edges[variable])
            case 1:
                return random.choice(_main_edges(variable))
            case 2:
                return random.choice(_main_edges(variable)[:5])
            case 3:
                return _power_of_two(element, random)
            case 4:
                return _of_any_magnitude(element, random)
            case 5 if len(finite) > 1:
                return fit(random.uniform(*random.sample(finite, 2)), element)
            case 6 if finite:  # a power of two beside a constant
                return fit(math.ldexp(random.choice((0.5, 1)), math.frexp(random.choice(finite))[1]), element)
            case _:
                return _ordinary(element, random)

    def strategy(self) -> strategies.SearchStrategy[Inputs]:
        """Return a hypothesis strategy for defined inputs."""
        values = strategies.tuples(*(values_of(x.type) for x in self._variables))
        return values.map(lambda drawn: dict(zip(self._variables, map(Evaluation, drawn))))

    def simpler_numbers(self, variable: Node, number: Number) -> Iterator[Number]:
        """Yield the variable's edge values that are simpler than `number`, for shrinking."""
        return takewhile(lambda edge: repr(edge) != repr(number), self._edges[variable])

    def _main_edges_and_constants(self, variable: Node) -> list[Number]:
        main = _main_edges(variable)
        return [
            *main,
            *(x for x in constant_edges(variable.type.element, self._constants) if x not in main),
        ]


def undefined_in_turn(inputs: Inputs) -> Iterator[Inputs]:
    """Yield the inputs with one variable undefined at a time.

    Bools are skipped: an undefined bool is still one of two values, and both are tried.
    """
    return (
        {**inputs, x: Evaluation(value, False)} for x, (value, _) in inputs.items() if x.type.kind != "bool"
    )


def _ordinary(element: Type, random: Random) -> Number:
    if element.kind == "bool":
        return random.random() < 0.5
    # A float of these has a full mantissa, and so rounds.
    return fit(random.uniform(0 if element.kind == "uint" else -8, 8), element)


def _of_any_magnitude(element: Type, random: Random) -> Number:
    if element.kind == "float":
        return bits_to_float(random.getrandbits(element.bits), element.bits)
    return fit(random.choice((1, -1)) * random.getrandbits(random.randint(1, element.bits)), element)


def _power_of_two(element: Type, random: Random) -> Number:
    """Return a random power of two or, for an integer, sometimes the mask below one."""
    if element.kind == "float":
        most = random.choice((8, -int(math.log2(SMALLEST_NORMAL[element.bits]))))
        return math.ldexp(random.choice((1, -1)), random.randint(-most, most))
    return fit((1 << random.randrange(element.bits)) - random.choice((0, 0, 1)), element)


def _main_edges(variable: Node) -> list[Number]:
    return main_edges(variable.type.element)


@cache
def values_of(type_: Type) -> strategies.SearchStrategy[Value]:
    """Return a hypothesis strategy for values of a type."""
    return strategies.tuples(*[_numbers(type_.element)] * type_.size)


def _numbers(element: Type) -> strategies.SearchStrategy[Number]:
    if element.kind == "bool":
        return strategies.booleans()
    if element.kind != "float":
        return strategies.integers(*element.limits) | strategies.integers(0, element.bits)
    width: Number = element.bits
    return strategies.floats(-8, 8, width=width) | strategies.floats(width=width)
