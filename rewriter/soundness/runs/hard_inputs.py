"""Chooses hard inputs: those at which a function's differences cancel, and its floors and comparisons tie."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from random import Random

from rewriter.analysis.discontinuities import ORDERINGS
from rewriter.ir.numbers import SMALLEST_NORMAL, next_float, round_float
from rewriter.soundness.runs.pinned import PinnedEnvironment, Pins, Scalar
from rewriter.soundness.runs.run import MOST_STEPS, Subject
from rewriter.soundness.runs.sites import FROM_BITS, Probe, Site, Survey, is_staircase
from rewriter.soundness.runs.thresholds import nodes_reached

_SITES_PER_SURVEY, _GUESSES_PER_SURVEY = 3, 4
_MOST_IDLE_SURVEYS = 6  # at the start, in which both versions do the same float operations
_DECODING_SURVEYS, _DECODING_STEPS = 3, 5000
_MOST_SLOWDOWN = 4  # of a run, against its survey: a pinned input may bound a loop
_SECANT_STEPS, _SOLVED = 10, 2e-7  # the second is a relative error
_SPREAD_EXPONENTS = {16: 3, 32: 20, 64: 48}
_EXACT = (1, 1, 1, 1, 1, 1, 0, 0, 0, 0, -1, 2, 0.5, 3, 7, 10)
_EXACT_SHARE = 0.6  # of the aimed inputs, in which the other scalars are exact numbers
_SHORT_DIGITS = 5  # decimal, of a number that a person may have written
_UNCHANGED_WAIT = 8  # times as long between turns, for a site that no changed operation leads to
_SURVEY_SLOWDOWN = 2  # against a plain run


class HardInputs:
    """A seeded series of hard inputs for the old version of a function.

    Each is a random input with some scalars pinned. The series ends only if no float operation has changed.
    """

    def __init__(self, old: Subject, new: Subject) -> None:
        self.steps = 0  # of the interpreter, spent on finding them
        self.most_steps = MOST_STEPS  # that a run on the latest input deserves
        self._old, self._new, self._random = old, new, Random(0)
        nodes = nodes_reached(old.function)
        floats = (x for node in nodes if node.is_constant and node.type.kind == "float" for x in node.value)
        self._constants = [x for x in dict.fromkeys(floats) if math.isfinite(x)] or [1.0]
        self._tries = Counter[Site]()
        self._encoded: set[str] = set()
        for seed in range(_DECODING_SURVEYS if any(node.op in FROM_BITS for node in nodes) else 0):
            survey = self._finished(Survey(old, PinnedEnvironment(seed, None)), _DECODING_STEPS)
            self._encoded |= survey.decoded

    def __iter__(self) -> Iterator[PinnedEnvironment]:
        idle = 0
        for seed in count():
            base = PinnedEnvironment(seed, self._encoded)
            others = self._finished(Survey(self._new, base), MOST_STEPS).operations
            survey = self._finished(Survey(self._old, base, others), MOST_STEPS)
            self.most_steps = min(MOST_STEPS, _MOST_SLOWDOWN * survey.steps + 1000)
            yield base.pinned({})
            if survey.has_changed() and not survey.failure:
                yield from map(base.pinned, self._pins_for(base, survey, seed))
            elif (idle := idle + 1) >= _MOST_IDLE_SURVEYS and idle > seed:
                return

    def _finished(self, survey: Survey, most_steps: int) -> Survey:
        survey.most_steps = most_steps
        self.steps += survey.finish().steps * _SURVEY_SLOWDOWN
        return survey

    def _pins_for(self, base: PinnedEnvironment, survey: Survey, seed: int) -> Iterator[Pins]:
        floats = list(filter(base.is_float, survey.scalars_of()))
        yield self._scaled(base, floats, tiny=seed % 2 == 1)
        for _ in range(_SITES_PER_SURVEY if survey.gaps else 0):
            site = min(survey.gaps, key=partial(self._turn, survey))
            self._tries[site] += 1
            own = survey.scalars_of(site)
            rest = [x for x in floats if x not in own]
            yield from ({**self._spread(base, rest), **pins} for pins in self._aimed(base, site, own))
        for _ in range(_GUESSES_PER_SURVEY):
            few = self._random.sample(floats, min(len(floats), self._random.choice((1, 1, 2, 3, 8))))
            yield self._spread(base, floats) | self._exact(few)

    def _turn(self, survey: Survey, site: Site) -> float:
        """Order the sites, so that each gets its turn, and those that a change leads to get more."""
        wait = 1 if survey.has_changed(site) else _UNCHANGED_WAIT
        return (self._tries[site] + self._random.random()) * wait

    def _scaled(self, base: PinnedEnvironment, floats: Sequence[Scalar], tiny: bool) -> Pins:
        """Scale inputs alike, so that the quotient of two is ordinary and their product is out of range."""
        share, sign = self._random.choice((1, 1, 0.7)), -1 if tiny else 1
        return {
            x: math.ldexp(math.frexp(base.number_in(x))[0], sign * (_exponent_range(x) // 2 + 3))
            for x in floats
            if self._random.random() < share
        }

    def _spread(self, base: PinnedEnvironment, floats: Sequence[Scalar]) -> dict[Scalar, float]:
        """Give some inputs magnitudes that are far apart, so that a small term shows what is lost."""
        random, pins = self._random, dict[Scalar, float]()
        share = random.choice((0, 0.6, 1, 1))
        for scalar in (x for x in floats if random.random() < share):
            most = _SPREAD_EXPONENTS[_float_bits(scalar)]
            exponent = random.choice((-1, 1)) * random.randint(most // 6, most)
            pins[scalar] = math.ldexp(base.number_in(scalar), exponent)
        return pins

    def _exact(self, floats: Sequence[Scalar]) -> dict[Scalar, float]:
        """Make inputs small exact numbers, equal to each other, or on or next to a constant."""
        random, pins = self._random, dict[Scalar, float]()
        for scalar in floats:
            draw = random.random()
            if draw < 0.8:
                pins[scalar] = random.choice(_EXACT)
            elif draw < 0.9 and pins:
                pins[scalar] = random.choice(list(pins.values()))
            else:
                pins[scalar] = _nudged(random.choice(self._constants), scalar, random.choice((-1, 0, 0, 1)))
        return pins

    def _aimed(self, base: PinnedEnvironment, site: Site, own: Sequence[Scalar]) -> Iterator[Pins]:
        """Yield pins for the scalars that a site depends on, at which it cancels or ties, or nearly so.

        One is solved for. The others are often exact numbers, which leave no error to excuse.
        """
        random, floats = self._random, list(filter(base.is_float, own))
        unknown = random.choice(floats or own)
        others = [x for x in floats if x != unknown]
        pins = self._exact(others) if random.random() < _EXACT_SHARE else self._spread(base, floats)
        if (root := self._root(base, pins, site, unknown)) is None:
            return
        short = float(f"{root:.{_SHORT_DIGITS}g}")
        if math.isclose(short, root, rel_tol=_SOLVED):  # such a root, like 0 or 1, often holds for any others
            yield from (pins | {unknown: short}, self._spread(base, floats) | {unknown: short})
        elif site.node.op not in ORDERINGS:  # a bound may move by its last bit, if no plain number is on it
            yield pins | {unknown: root}
        if root and site.node.op not in ORDERINGS and base.is_float(unknown):
            yield pins | {unknown: _nudged(root, unknown, random.choice((-1, 1, -1, 1, -3, 20)))}

    def _root(self, base: PinnedEnvironment, pins: Pins, site: Site, unknown: Scalar) -> float | None:
        """Return the value of `unknown` that closes the site's gap, by the secant method."""

        def gap_at(x: float) -> float:
            probe = Probe(self._old, base.pinned({**pins, unknown: x}), site)
            probe.most_steps = self.most_steps
            gap = probe.gap()
            self.steps += probe.steps
            return gap

        x = last_x = round_float(pins.get(unknown, base.number_in(unknown)), _float_bits(unknown))
        if not (math.isfinite(x) and math.isfinite(gap := gap_at(x))):
            return None
        target = round(gap) + self._random.choice((-1, 1, 2, 3, 7)) if is_staircase(site.node) else 0
        last_gap, stride = math.nan, max(abs(x), 1)
        for steps in range(_SECANT_STEPS):
            if gap == target:
                return x
            if math.isnan(last_gap) or gap == last_gap:  # a step may be lost in the rounding of a larger term
                following, stride = x + stride, stride * 4096
            else:
                following = x - (gap - target) * (x - last_x) / (gap - last_gap)
                if steps > 1:  # the gap is not linear, so a guess may save steps
                    following = _plainest(following, abs(following - x) / 4)
            following = round_float(following, _float_bits(unknown))
            if not math.isfinite(following):
                return None
            if math.isclose(following, x, rel_tol=_SOLVED if base.is_float(unknown) else 0.01):
                return following
            last_x, last_gap, x, gap = x, gap, following, gap_at(following)
            if not math.isfinite(gap):
                return None
        return None


def _plainest(x: float, within: float) -> float:
    """Return zero or a number of one digit if one is that near to `x`, or else `x`."""
    return next((plain for plain in (0.0, float(f"{x:.1g}")) if abs(plain - x) < within), x)


def _float_bits(scalar: Scalar) -> int:
    return scalar.type.bits if scalar.type.kind == "float" else 32


def _exponent_range(scalar: Scalar) -> int:
    return -round(math.log2(SMALLEST_NORMAL[_float_bits(scalar)]))


def _nudged(x: float, scalar: Scalar, ulps: int) -> float:
    """Return a float some steps from `x`. Zero stays, as its neighbours are denormal."""
    for _ in range(abs(ulps) if x else 0):
        x = next_float(x, _float_bits(scalar), ulps > 0)
    return x
