"""Proves an error bound by interval subdivision.

Each box of inputs is bounded twice: by the intervals of the two sides, and by the mean value theorem, whose
slack shrinks with the square of the box's width. A box that fails both is halved, the worst first.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from itertools import count, product
from typing import NamedTuple

from rewriter.ir.intervals import FALSE, TRUE, Interval, absolute, add, epsilon, multiply
from rewriter.ir.node import Node
from rewriter.ir.numbers import LARGEST_FINITE, SMALLEST_NORMAL, bits_to_float, float_to_bits
from rewriter.soundness.bounds.calculus import ZERO
from rewriter.soundness.bounds.claim import BoundClaim
from rewriter.soundness.bounds.enclosure import Box, Enclosure, Expression
from rewriter.soundness.bounds.scaling import is_scale_invariant

_MOST_BOXES = 3000  # at an effort of 1
_MOST_POINTS = 32  # at which the proof fails, before the search for a worse one ends
_MARGIN = 1 + 2.0**-20  # on a rounding error, for the rounding of the doubles that it is worked out in


class Obstacle(NamedTuple):
    """The reason why subdivision found no proof, and inputs near which the bound may be false."""

    reason: str
    suspects: Sequence[dict[Node, float]] = ()


def obstacle_to(claim: BoundClaim, effort: int = 1) -> Obstacle | None:
    """Return None if the bound is proved for every input, and otherwise what stood in the way."""
    return _Subdivision(claim).run(_MOST_BOXES * effort)


class _Subdivision:
    def __init__(self, claim: BoundClaim) -> None:
        instance, self._claim = claim.instance, claim
        self._variables = variables = instance.variables
        conditions = [x.root for x in claim.conditions]
        self._pattern = Expression(instance.pattern, variables, 64)
        self._replacement = Expression(instance.replacement, variables, claim.bits)
        self._conditions = [Expression(x, variables, instance.pattern.type.bits) for x in conditions]
        roots = [instance.pattern, instance.replacement, *conditions]
        self._of_ratios = len(variables) > 1 and is_scale_invariant(roots)
        self._bits = 64 if self._of_ratios else claim.bits  # of the ends of boxes

    def run(self, most_boxes: int) -> Obstacle | None:
        for expression in (self._pattern, self._replacement, *self._conditions):
            if unsupported := expression.unsupported:
                return Obstacle(f"subdivision cannot bound {unsupported}")
        failing: list[tuple[float, int, Box]] = []
        points: list[Box] = []  # that fail, and cannot be halved
        boxes, numbers = list(self._first_boxes()), count()
        while True:
            for box in boxes:
                if not (excess := self._excess(box)) <= 0:
                    heapq.heappush(failing, (-excess if excess > 0 else -math.inf, -next(numbers), box))
            most_boxes -= len(boxes)
            if not failing or most_boxes < 0 or len(points) == _MOST_POINTS:
                break
            *_, worst = heapq.heappop(failing)
            if not (boxes := self._halves(worst)):
                points.append(worst)
        left = [*points, *(box for *_, box in sorted(failing))]
        suspects = [{x: _middle(side) for x, side in box.items()} for box in left]
        reason = "a driver's rounding may exceed the bound" if points else "subdivision ran out of boxes"
        return Obstacle(reason, suspects) if suspects else None

    def _first_boxes(self) -> Iterator[Box]:
        """Yield boxes that cover zero and the normal floats, with one sign of each variable in each."""
        least, greatest = SMALLEST_NORMAL[self._claim.bits], LARGEST_FINITE[self._claim.bits]
        if not self._of_ratios:
            sides = [[_by_sign(least, greatest)] * len(self._variables)]
        else:  # scaled so that the largest is 1
            ends = [Interval(-1.0, -1.0), Interval(1.0, 1.0)]
            ratios = [*_by_sign(least / greatest / 2, 1 - epsilon(self._claim.bits) / 2), *ends]
            sides = [[ends if x is top else ratios for x in self._variables] for top in self._variables]
            sides.append([[ZERO]] * len(self._variables))
        return (dict(zip(self._variables, box)) for side in sides for box in product(*side))

    def _halves(self, box: Box) -> list[Box]:
        """Split the side that holds the most floats into two equal counts of them. A point has no halves."""
        ends = {x: sorted(float_to_bits(end, self._bits) for end in side[:2]) for x, side in box.items()}
        widest = max(ends, key=lambda x: ends[x][1] - ends[x][0])
        first, last = ends[widest]
        middle = (first + last) // 2
        if last - first < (2 if self._of_ratios else 1):
            return []
        # A ratio may lie between two neighbouring doubles.
        halves = (first, middle), (middle if self._of_ratios else middle + 1, last)
        sides = (sorted(bits_to_float(end, self._bits) for end in half) for half in halves)
        return [{**box, widest: Interval(low, high)} for low, high in sides]

    def _excess(self, box: Box) -> float:
        """Return a bound on how far the error exceeds its limit in the box, in the limit's units."""
        for condition in self._conditions:
            truth = condition.over(box)
            if truth.defined == FALSE or (truth.defined == TRUE and truth.computed == FALSE):
                return 0
        old = self._pattern.over(box)
        overflows = old.defined == TRUE and absolute(old.exact).low > LARGEST_FINITE[self._claim.bits]
        if old.defined == FALSE or overflows:
            return 0
        new = self._replacement.over(box)
        if old.defined != TRUE or new.defined != TRUE or old.exact.is_unbounded:
            return math.inf
        centre = {x: _middle(side) for x, side in box.items()}
        central = self._pattern.at(centre), self._replacement.at(centre)
        radii = [(side.high - side.low) / 2 for side in box.values()]
        excess = max(self._one_sided(sign, old, new, central, radii) for sign in (1, -1))
        return excess / (old.exact.magnitude or 1) if self._claim.bound.is_relative else excess

    def _one_sided(
        self, sign: int, old: Enclosure, new: Enclosure, central: tuple[Interval, ...], radii: list[float]
    ) -> float:
        """Return an upper bound on `sign * (new - old)`, less the error that is allowed."""
        limit, is_relative = self._claim.bound.limit, self._claim.bound.is_relative
        old_sign = 1 if old.exact.low >= 0 else -1 if old.exact.high <= 0 else 0
        weight = -sign - (limit * old_sign if is_relative else 0)

        def gap(of_old: Interval, of_new: Interval) -> Interval:
            return add(multiply(Interval(sign, sign), of_new), multiply(Interval(weight, weight), of_old))

        highest = gap(old.exact, new.computed).high
        if all(math.isfinite(x.low) for x in central):
            slopes = map(gap, old.slopes, new.slopes)
            rise = sum(slope.magnitude * radius for slope, radius in zip(slopes, radii) if radius)
            highest = min(highest, gap(*central).high + rise + new.error * _MARGIN)
        allowed = SMALLEST_NORMAL[self._claim.bits] if is_relative else limit
        return highest + 2 * (1 + limit) * old.error - allowed


def _by_sign(least: float, greatest: float) -> list[Interval]:
    return [Interval(-greatest, -least), ZERO, Interval(least, greatest)]


def _middle(side: Interval) -> float:
    return (side.low + side.high) / 2
