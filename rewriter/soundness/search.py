"""Searches for an input that refutes a rule. The search is seeded, so its result is reproducible."""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from random import Random
from typing import NamedTuple, TypeVar, cast

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings, strategies

from rewriter.ir.interpret import Evaluation
from rewriter.ir.node import ROUNDING, Node, postorder
from rewriter.ir.numbers import Number, fit
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.structure import SPLAT
from rewriter.rulebook.book import Rulebook
from rewriter.rulebook.instance import Instance
from rewriter.rulebook.rule import Rule
from rewriter.soundness import sweeps
from rewriter.soundness.claim import Claim, ClaimStatus, Inputs
from rewriter.soundness.counterexample import Counterexample
from rewriter.soundness.guided_search import GuidedSearch
from rewriter.soundness.inputs import InputSpace, Pin, undefined_in_turn
from rewriter.soundness.named_rule import BIT_SIZES
from rewriter.soundness.semantics import InstanceSemantics, semantics_of
from rewriter.soundness.shrink import shrunk
from rewriter.soundness.skipped import SkipLog

T = TypeVar("T")
_Trials = Iterator[tuple[Claim, Inputs]]

# At an effort of one. The first four count scalar points: a vector or a real number takes several.
_GRID_POINTS = 800
_EDGE_POINTS = 1000
_UNDEFINED_POINTS = 60  # for each variable
_LANE_POINTS = 2400
_DESCENTS = 36  # towards the boundaries at which a side jumps, bends or leaves its domain
_OTHER_SIZES_SHARE = 0.06  # of the grid, edges, undefined points and descents, for each bit size but 32
_SAMPLES = 100  # shared among the 32-bit instances, and at least one for each
_RESIZED = 4  # instances that are sampled at each other bit size
_DRAWS = 10  # by hypothesis, each of which takes as long as twenty samples
_SERIES_POINTS = 24  # from each series of `sweeps.py`, shared among the variables
_BOUNDED_POINTS = 1024  # consecutive integers between a rule's constants
# Factors on those two for the rules that tend to fail at isolated values: those with both integers and
# floats, which Z3 seldom decides, and those with an integer constant other than these.
_MIXED_FACTOR, _MAGIC_FACTOR = 64, 12
_PLAIN_CONSTANTS = {-1, 0, 1, 2}

_WEIGHT_OF_REALS = 3
_MISSES = 3  # more walks that may fail to meet the condition, for each that succeeds


class SearchResult(NamedTuple):
    """A counterexample if one was found, and the inputs at which the rule applied and held."""

    counterexample: Counterexample | None
    agreements: list[Inputs]  # with none, the rule is untested
    skipped: tuple[str, ...] = ()  # a phrase for each kind of input that showed nothing


def search(rule: Rule, rulebook: Rulebook, effort: float = 1, seed: int = 0) -> SearchResult:
    """Test one direction of a rule at many inputs, and shrink the first counterexample."""
    agreements: list[Inputs] = []
    skips = SkipLog()
    for claim, inputs in _TestPlan(Random(f"{rule.name} {seed}"), effort).trials(rule, rulebook):
        point_result = claim.at(inputs)
        if point_result.refutes:
            refuted = cast(InstanceSemantics, claim.instance)  # whose rule has its swizzle variable bound
            return SearchResult(Counterexample(refuted.rule, refuted, *shrunk(claim, inputs)), agreements)
        if point_result.status is ClaimStatus.HOLDS:
            agreements.append(inputs)
        skips.record(claim, inputs, point_result)
    return SearchResult(None, agreements, tuple(skips.phrases()))


def smallest_of_each_kind(instances: Sequence[Instance]) -> list[Instance]:
    """Return the smallest instance for each combination of the variables' scalar kinds."""
    firsts: dict[object, Instance] = {}
    for instance in sorted(instances, key=lambda instance: instance.size):
        firsts.setdefault(tuple(x.type.kind for x in instance.variables), instance)
    return list(firsts.values())


class _TestPlan:
    """The inputs to test, with the smallest instances first, as their counterexamples are easiest to read."""

    def __init__(self, random: Random, effort: float) -> None:
        self._random, self._effort = random, effort

    def trials(self, rule: Rule, rulebook: Rulebook) -> _Trials:
        usual = sorted(rulebook.meanings_of(rule), key=lambda instance: instance.size)
        yield from self._sweep(smallest_of_each_kind(usual), share=1)
        mixing = [instance for instance in usual if mixes_lanes(instance)]
        for instance in mixing:
            pins = self._some(
                InputSpace(instance).lane_pins(), _LANE_POINTS / len(mixing) / _weight(instance)
            )
            yield from self._pinned(instance, pins)
        yield from self._sample(usual, self._scaled(_SAMPLES))
        resized = [rulebook.meanings_of(rule, bits) for bits in BIT_SIZES[1:]]
        for instances in resized:
            yield from self._sweep(smallest_of_each_kind(instances), _OTHER_SIZES_SHARE)
            yield from self._sample(self._some(instances, _RESIZED), self._scaled(_RESIZED))
        if every := [x for instances in (usual, *resized) for x in instances]:
            yield from self._draw(every)
        for at, instances in enumerate(filter(None, (usual, *resized))):
            yield from self._isolated(smallest_of_each_kind(instances), _OTHER_SIZES_SHARE if at else 1)

    def _scaled(self, count: int) -> int:
        return math.ceil(count * self._effort)

    def _some(self, items: list[T], most: float) -> list[T]:
        count = int(most * self._effort) + 1
        return items if len(items) <= count else self._random.sample(items, count)

    def _sweep(self, instances: Sequence[Instance], share: float) -> _Trials:
        for instance in instances:
            claim, space = Claim(semantics_of(instance)), InputSpace(instance)
            part = share / len(instances) / _weight(instance)
            grid = list(space.grid(int(_GRID_POINTS * self._effort * part), self._random))
            with_undefined = [
                x for inputs in self._some(grid, _UNDEFINED_POINTS * part) for x in undefined_in_turn(inputs)
            ]
            yield from ((claim, inputs) for inputs in (*grid, *with_undefined))
            yield from self._pinned(instance, self._some(space.edge_pins(), _EDGE_POINTS * part))
            yield from self._at_boundaries(instance, math.ceil(_DESCENTS * share / len(instances)))

    def _pinned(self, instance: Instance, pins: Sequence[Pin]) -> _Trials:
        """Yield each pin among ordinary numbers, which are adjusted to satisfy the side conditions."""
        claim, space = Claim(semantics_of(instance)), InputSpace(instance)
        guide = GuidedSearch(claim, space, self._random)
        around = space.ordinary(self._random)
        for pin in pins:
            if not claim.conditions:
                around = space.ordinary(self._random)
            if inputs := guide.satisfying(pin.put_in(around), pin.variable):
                around = {**inputs, pin.variable: around[pin.variable]}  # the next walk is then a short one
                yield claim, inputs

    def _isolated(self, instances: Sequence[Instance], share: float) -> _Trials:
        """Yield the series of `sweeps.py` in each variable in turn, and then in all variables at once."""
        for instance in instances:
            variables = [x for x in instance.variables if x.type.kind != "bool"]
            factor = _sweep_factor(instance)
            if not variables or (share < 1 and factor == 1):
                continue
            part = share * factor / len(instances) / _weight(instance) / len(variables)
            drawn: dict[Node, list[Number]] = {}
            for x in variables:
                series = self._series(instance, x)
                drawn[x] = [y for numbers in series for y in self._some(numbers, _SERIES_POINTS * part)]
                # Beside other variables, even a full sweep of one covers few of the inputs.
                bounded = self._bounded(instance, x, _BOUNDED_POINTS * part / len(variables) ** 3)
                yield from self._pinned(
                    instance, [Pin(x, range(x.type.size), y) for y in (*drawn[x], *bounded)]
                )
            claim, space = Claim(semantics_of(instance)), InputSpace(instance)
            for _ in range(int(_SERIES_POINTS * self._effort * part) if len(variables) > 1 else 0):
                chosen = {x: Evaluation((self._random.choice(drawn[x]),) * x.type.size) for x in variables}
                yield claim, {**space.ordinary(self._random), **chosen}

    def _series(self, instance: Instance, variable: Node) -> list[list[Number]]:
        element = variable.type.element
        powers = sweeps.near_powers_of_two(element)
        if element.kind == "float":
            return [powers, sweeps.small_floats(), sweeps.every_scale(element, self._random)]
        bounds = _bounds(instance, variable)
        fields = sweeps.field_patterns(element, bounds, self._random)
        roots = sweeps.near_squares_and_cubes(element, bounds, self._random)
        return [powers, fields, roots, sweeps.every_byte(element)]

    def _bounded(self, instance: Instance, variable: Node, most: float) -> list[int]:
        """Return runs of consecutive integers between the rule's constants, where its conditions can hold."""
        if not variable.type.is_integer:
            return []

        def is_allowed(number: int) -> bool:
            return any(self._pinned(instance, [Pin(variable, range(variable.type.size), number)] * _MISSES))

        return sweeps.between_bounds(_bounds(instance, variable), is_allowed, int(most * self._effort))

    def _at_boundaries(self, instance: Instance, descents: int) -> _Trials:
        claim, space = Claim(semantics_of(instance)), InputSpace(instance)
        guide = GuidedSearch(claim, space, self._random)
        for boundary in islice(cycle(self._some(guide.boundaries, descents)), self._scaled(descents)):
            if start := guide.satisfying(space.ordinary(self._random)):
                yield from ((claim, inputs) for inputs in guide.towards(boundary, start))

    def _sample(self, instances: Sequence[Instance], total: int) -> _Trials:
        for instance in instances:
            claim, space = Claim(semantics_of(instance)), InputSpace(instance)
            guide = GuidedSearch(claim, space, self._random)
            wanted, found, missed = 1 + total // len(instances), 0, 0
            while found < wanted and missed < wanted + _MISSES * found:
                start = space.sample(self._random)
                if inputs := guide.satisfying(guide.tied(start) if found % 2 else start):
                    found += 1
                    yield claim, inputs
                else:
                    missed += 1

    def _draw(self, instances: Sequence[Instance]) -> _Trials:
        drawn = []

        @seed(self._random.getrandbits(64))
        @settings(
            max_examples=self._scaled(_DRAWS),
            database=None,
            deadline=None,
            phases=(Phase.generate,),
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )
        @given(strategies.data())
        def collect(data: strategies.DataObject) -> None:
            instance = data.draw(strategies.sampled_from(instances))
            drawn.append((instance, data.draw(InputSpace(instance).strategy())))

        collect()
        for instance, start in drawn:
            claim = Claim(semantics_of(instance))
            if inputs := GuidedSearch(claim, InputSpace(instance), self._random).satisfying(start):
                yield claim, inputs


def _weight(instance: Instance) -> int:
    """How much longer a point takes than a scalar one in IEEE arithmetic."""
    widest = max(x.type.size for x in instance.variables)
    return widest * (_WEIGHT_OF_REALS if instance.relaxations & ROUNDING else 1)


def _sweep_factor(instance: Instance) -> int:
    integers = [x for x in postorder([instance.pattern, instance.replacement]) if x.type.is_integer]
    if integers and instance.has_floats:
        return _MIXED_FACTOR
    constants = (x for x in integers if x.is_constant)
    signed = {fit(y, x.type._replace(kind="int")) for x in constants for y in x.value}
    return 1 if signed <= _PLAIN_CONSTANTS else _MAGIC_FACTOR


def _bounds(instance: Instance, variable: Node) -> list[int]:
    """Return zero and the constants that may bound an integer variable, as a condition or a mask does."""
    in_sides = (x for x in postorder([instance.pattern, instance.replacement]) if x.type.is_integer)
    numbers = {y for x in (*in_sides, *postorder(instance.conditions)) if x.is_constant for y in x.value}
    least, greatest = variable.type.limits
    return sorted({0, *(int(x) for x in numbers if least <= x <= greatest)})


def mixes_lanes(instance: Instance) -> bool:
    """Whether one component can behave unlike another. If not, a scalar stands for them all."""
    return any(
        len(set(node.value)) > 1
        if node.is_constant
        else not (node.op.componentwise or node.op in (VARIABLE, SPLAT))
        for node in postorder([instance.pattern, instance.replacement])
    )
