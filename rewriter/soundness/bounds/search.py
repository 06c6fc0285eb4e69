"""Searches for the input at which an approximation is worst: by sampling, and then by hill climbing."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice, product
from random import Random

from rewriter.ir.interpret import Evaluation
from rewriter.ir.node import Node, postorder
from rewriter.ir.numbers import LARGEST_FINITE, SMALLEST_NORMAL, Number, fit
from rewriter.ir.types import Type
from rewriter.rulebook.instance import Instance
from rewriter.soundness.bounds.claim import BoundClaim, Measurement, claims_at

_SAMPLES, _CLIMBS = 400, 4  # at an effort of 1
_MOST_CORNERS = 200
_FIRST_STEP, _MOST_STEPS = 2.0**-4, 60  # of a climb. A step is a share of the number that it moves.
_LEAST_STEP = 2.0**-12

_Point = tuple[Number, ...]  # the components of all the variables


def worst_of(claim: BoundClaim, effort: int = 1, seed: int = 0) -> Measurement | None:
    """Return the greatest error that is found, or None if no input is found at which the rule applies."""
    search, random = _Search(claim), Random(seed)
    samples = (search.sample(random) for _ in range(_SAMPLES * effort))
    return search.worst_from([*search.corners(), *samples], _CLIMBS * effort)


@lru_cache(maxsize=64)
def refutation_of(instance: Instance) -> str | None:
    """Describe an input at which an approximation that was used breaks its bound, if a search finds one."""
    for claim in claims_at(instance):
        if (worst := worst_of(claim)) and worst.is_beyond_bound:
            return f"rule {instance.rule.name} is not within {claim.bound}: {worst}"
    return None


def worst_near(claim: BoundClaim, suspects: Iterable[Mapping[Node, float]]) -> Measurement | None:
    """Return the greatest error that is found by climbing from the worst of these scalar inputs."""
    points = (tuple(suspect[x] for x in claim.instance.variables) for suspect in suspects)
    return _Search(claim).worst_from(points, 1)


class _Search:
    def __init__(self, claim: BoundClaim) -> None:
        instance, self._claim = claim.instance, claim
        elements = (x.type.element for x in instance.variables for _ in range(x.type.size))
        result = instance.pattern.type.element
        self._types = [x._replace(bits=claim.bits) if x == result else x for x in elements]
        self._limits, self._others = _constants_in(instance.conditions), _constants_in([instance.replacement])
        self._errors: dict[_Point, float] = {}

    def corners(self) -> Iterable[_Point]:
        """Return the inputs in which each component is simple, extreme, or a constant of the condition."""
        edges = ([0, 1, -1, *self._limits, *_extremes(type_)] for type_ in self._types)
        return islice(product(*edges), _MOST_CORNERS)

    def sample(self, random: Random) -> _Point:
        """Return a random input. Its components are often of one scale, so that their ratios vary."""
        scale = 2.0 ** random.choice((0, 0, 2, random.randint(-10, 10), random.randint(-126, 127)))
        return tuple(self._number(type_, scale, random) for type_ in self._types)

    def _number(self, type_: Type, scale: float, random: Random) -> Number:
        if type_.kind == "bool":
            return random.random() < 0.5
        style = random.random()
        if style < 0.1:
            return random.choice([0, *self._limits, *self._others])
        if style < 0.4 and self._limits:
            return random.uniform(random.choice([0, *self._limits]), random.choice(self._limits))
        return random.uniform(-1, 1) * (scale if type_.kind == "float" else 16)

    def worst_from(self, points: Iterable[_Point], climbs: int) -> Measurement | None:
        """Climb from the worst few points, and measure each summit precisely."""
        starts = sorted(dict.fromkeys(map(self._fitted, points)), key=self._error, reverse=True)[:climbs]
        summits = (self._measured(self._climbed(x), is_precise=True) for x in starts if self._error(x) >= 0)
        return max(filter(None, summits), key=lambda x: x.error, default=None)

    def _climbed(self, point: _Point) -> _Point:
        step = _FIRST_STEP
        for _ in range(_MOST_STEPS):
            moves = product(range(len(point)), (1 + step, 1 - step))
            near = (self._fitted((*point[:at], point[at] * by, *point[at + 1 :])) for at, by in moves)
            if (best := max(point, *near, key=self._error)) is point:
                step /= 2
            if step < _LEAST_STEP:
                break
            point = best
        return point

    def _fitted(self, point: _Point) -> _Point:
        return tuple(map(_in_type, point, self._types))

    def _error(self, point: _Point) -> float:
        """The error at a point, or -1 if nothing is claimed there."""
        if point not in self._errors:
            measurement = self._measured(point)
            self._errors[point] = measurement.error if measurement else -1
        return self._errors[point]

    def _measured(self, point: _Point, is_precise: bool = False) -> Measurement | None:
        numbers = iter(point)
        inputs = {x: Evaluation(tuple(islice(numbers, x.type.size))) for x in self._claim.instance.variables}
        return self._claim.at(inputs, is_precise)


def _constants_in(roots: Sequence[Node]) -> list[float]:
    numbers = (float(x) for node in postorder(roots) if node.is_constant for x in node.value)
    return list(dict.fromkeys(y for x in numbers if x and math.isfinite(x) for y in (x, -x)))


def _extremes(type_: Type) -> list[float]:
    sizes = (SMALLEST_NORMAL[type_.bits], LARGEST_FINITE[type_.bits]) if type_.kind == "float" else ()
    return [y for x in sizes for y in (x, -x)]


def _in_type(x: Number, type_: Type) -> Number:
    """The nearest number of the type that a bound covers: of floats, +0 or a normal one."""
    if type_.kind != "float":
        return fit(x, type_)
    size = min(abs(x), LARGEST_FINITE[type_.bits])
    return fit(math.copysign(size, x), type_) if size >= SMALLEST_NORMAL[type_.bits] else 0.0
