"""Inputs to try a claim on: combinations of edge values, and whatever hypothesis comes up with."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from random import Random

from hypothesis import strategies

from rewriter.ir.interpret import Outcome
from rewriter.ir.node import Node, postorder
from rewriter.ir.numbers import Number, Value, fit
from rewriter.ir.types import Type
from rewriter.rulebook.instance import Instance
from rewriter.soundness.claim import Inputs
from rewriter.soundness.edges import edges, sharpest_edges

_UNDEFINED_SHARE = 0.05


class InputSpace:
    def __init__(self, instance: Instance) -> None:
        self._variables = instance.variables
        parts = postorder([instance.pattern, instance.replacement, *instance.conditions])
        constants = tuple(x for part in parts if part.is_constant for x in part.value)
        self._edges = {x: edges(x.type.element, constants) for x in self._variables}

    def grid(self, most: int, random: Random) -> Iterator[Inputs]:
        """Every combination of edge values, or of the sharpest, or as many of those as `most` allows."""
        choices = [self._edges[x] if len(self._edges) == 1 else _sharpest(x) for x in self._variables]
        if len(choices) > 4:  # too many to list
            combinations = [tuple(map(random.choice, choices)) for _ in range(most)]
        else:
            combinations = list(product(*choices))
        for numbers in random.sample(combinations, min(most, len(combinations))):
            yield {x: Outcome((number,) * x.type.size) for x, number in zip(self._variables, numbers)}

    def sample(self, random: Random) -> Inputs:
        """Few numbers to a value, and few to an input, so that ties arise and conditions hold throughout."""
        inputs, used = {}, list[tuple[Type, Number]]()
        for x in self._variables:
            element = x.type.element
            again = [number for type_, number in used if type_ == element]
            ordinary = [fit(random.uniform(-8, 8), element) for _ in range(x.type.size)]  # these round
            sources = [self._edges[x], _sharpest(x), _sharpest(x)[:5], ordinary, again or ordinary]
            palette = [random.choice(random.choice(sources)) for _ in range(random.randint(1, x.type.size))]
            used += [(element, number) for number in palette]
            # An undefined bool is still one of two values, and both are tried.
            defined = element.kind == "bool" or random.random() > _UNDEFINED_SHARE
            inputs[x] = Outcome(tuple(random.choices(palette, k=x.type.size)), defined)
        return inputs

    def strategy(self) -> strategies.SearchStrategy[Inputs]:
        values = strategies.tuples(*(values_of(x.type) for x in self._variables))
        return values.map(lambda drawn: dict(zip(self._variables, map(Outcome, drawn))))

    def plainer(self, inputs: Inputs) -> Iterator[Inputs]:
        """The inputs that are one step plainer than these."""
        for x, (value, defined) in inputs.items():
            if not defined:
                yield {**inputs, x: Outcome(value)}
            for at, number in enumerate(value):
                for edge in self._edges[x]:
                    if repr(edge) == repr(number):
                        break
                    yield {**inputs, x: Outcome((*value[:at], edge, *value[at + 1 :]), defined)}


def _sharpest(variable: Node) -> list[Number]:
    return sharpest_edges(variable.type.element)


@cache
def values_of(type_: Type) -> strategies.SearchStrategy[Value]:
    return strategies.tuples(*[_numbers(type_.element)] * type_.size)


def _numbers(element: Type) -> strategies.SearchStrategy[Number]:
    if element.kind == "bool":
        return strategies.booleans()
    if element.kind != "float":
        return strategies.integers(*element.limits) | strategies.integers(0, element.bits)
    width: Number = element.bits
    return strategies.floats(-8, 8, width=width) | strategies.floats(width=width)
