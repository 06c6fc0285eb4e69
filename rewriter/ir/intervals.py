"""Interval arithmetic over one component."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from rewriter.ir.numbers import MANTISSA_BITS, SMALLEST_NORMAL, next_float, round_float
from rewriter.ir.types import Type

# How far a float can be trusted to lie in its interval.
UNTAINTED = 0
MAY_BE_NAN = 1  # if NaN or an infinity comes in, or any step overflows; `specials` ignores this
MAY_BE_UNDEFINED = 2  # an operand can leave its operator's domain; nothing ignores this


class Interval(NamedTuple):
    """The bounds of one component, both included, and its taint: whether it may be NaN or undefined."""

    low: float
    high: float
    taint: int = UNTAINTED

    @property
    def magnitude(self) -> float:
        """The greatest absolute value in the interval."""
        return max(-self.low, self.high)

    @property
    def is_unbounded(self) -> bool:
        """Whether either bound is infinite."""
        return self.magnitude == math.inf

    def holds(self, x: float) -> bool:
        """Whether the number lies in the interval."""
        return self.low <= x <= self.high

    def within(self, low: float, high: float) -> bool:
        """Whether the whole interval lies between these bounds."""
        return low <= self.low and self.high <= high

    def tainted_if(self, may_be_nan: bool) -> "Interval":
        """Return the same bounds, with a taint of at least `MAY_BE_NAN` if the condition holds."""
        return self._replace(taint=max(self.taint, MAY_BE_NAN)) if may_be_nan else self


Range = tuple[Interval, ...]  # one interval a component

EVERYTHING = Interval(-math.inf, math.inf)
UNDEFINED = Interval(-math.inf, math.inf, MAY_BE_UNDEFINED)
FALSE, TRUE, EITHER = Interval(0, 0), Interval(1, 1), Interval(0, 1)


def unknown(type_: Type) -> Interval:
    """Return the interval of a component of which only the type is known."""
    return EVERYTHING._replace(taint=MAY_BE_NAN) if type_.kind == "float" else Interval(*type_.limits)


def spanning(values: Iterable[float]) -> Interval:
    """Return the least interval that holds the numbers, or all the reals if one is NaN."""
    listed = list(values)
    return EVERYTHING if any(x != x for x in listed) else Interval(min(listed), max(listed))


def hull(intervals: Iterable[Interval]) -> Interval:
    """Return the least interval that holds all the intervals, with the worst of their taints."""
    lows, highs, taints = zip(*intervals)
    return Interval(min(lows), max(highs), max(taints))


def fitted(interval: Interval, type_: Type) -> Interval:
    """Return what a real interval becomes in this type.

    Floats round outward, and denormals may be flushed. An integer that may wrap can be anything.
    """
    low, high, taint = interval
    if type_.kind != "float":
        return Interval(low, high) if interval.within(*type_.limits) else unknown(type_)
    if taint == MAY_BE_UNDEFINED:
        return UNDEFINED
    return Interval(-_round_up(-low, type_.bits), _round_up(high, type_.bits), taint)


def _round_up(x: float, bits: int) -> float:
    if -SMALLEST_NORMAL[bits] < x < 0:
        return 0.0
    nearest = round_float(float(x), bits)
    return nearest if nearest >= x else next_float(nearest, bits, upward=True)


def successor(x: float, type_: Type) -> float:
    """Return the least value of the type that is above `x`."""
    if math.isinf(x):
        return x
    return next_float(x, type_.bits, upward=True) if type_.kind == "float" else x + 1


def epsilon(bits: int) -> float:
    """Return the machine epsilon of a float width: the gap between 1 and the next float."""
    return 2.0 ** -MANTISSA_BITS[bits]


def widened(interval: Interval, relative: float, absolute: float = 0.0) -> Interval:
    """Widen an interval by an approximation's error. A relative error never changes a sign."""
    low, high, taint = interval
    low *= 1 - relative if low > 0 else 1 + relative
    high *= 1 + relative if high > 0 else 1 - relative
    return Interval(low - absolute, high + absolute, taint)


def image(function: Callable[[float], float], x: Interval) -> Interval:
    """Return the image of an interval under a monotonic function."""
    return spanning((function(x.low), function(x.high)))


def negate(x: Interval) -> Interval:
    """Return the interval of `-x`."""
    return Interval(-x.high, -x.low, x.taint)


def absolute(x: Interval) -> Interval:
    """Return the interval of `abs(x)`."""
    return Interval(max(x.low, -x.high, 0), x.magnitude, x.taint)


def add(a: Interval, b: Interval) -> Interval:
    """Return the interval of `a + b`, over the reals."""
    return spanning((a.low + b.low, a.high + b.high))


def multiply(a: Interval, b: Interval) -> Interval:
    """Return the interval of `a * b`, over the reals."""
    return spanning(x * y if x and y else 0 for x in a[:2] for y in b[:2])


def square(x: Interval) -> Interval:
    """Return the interval of `x * x`, which is never negative."""
    return image(lambda end: end * end, absolute(x))


def divide(a: Interval, b: Interval) -> Interval:
    """Return the interval of `a / b`, which is undefined if `b` may be zero."""
    return UNDEFINED if b.holds(0) else multiply(a, spanning((1 / b.high, 1 / b.low)))


def minimum(a: Interval, b: Interval) -> Interval:
    """Return the interval of `min(a, b)`.

    Where one operand is NaN, a driver may return either: the NaN, or the other, however high that is.
    """
    passed_through = [other.high for one, other in ((a, b), (b, a)) if one.taint]
    high = max([min(a.high, b.high), *passed_through])
    taint = max(a.taint, b.taint) if a.taint and b.taint else UNTAINTED
    return Interval(min(a.low, b.low), high, taint).tainted_if(bool(a.taint or b.taint))


def maximum(a: Interval, b: Interval) -> Interval:
    """Return the interval of `max(a, b)`."""
    return negate(minimum(negate(a), negate(b)))


def decided(always: bool, never: bool, *operands: Interval) -> Interval:
    """Return the interval of a comparison's result. It may be either whenever an operand is tainted."""
    if any(operand.taint for operand in operands):
        return EITHER
    return TRUE if always else FALSE if never else EITHER


def less(a: Interval, b: Interval) -> Interval:
    """Return the interval of `a < b`."""
    return decided(a.high < b.low, a.low >= b.high, a, b)


def less_or_equal(a: Interval, b: Interval) -> Interval:
    """Return the interval of `a <= b`."""
    return decided(a.high <= b.low, a.low > b.high, a, b)


def equal(a: Interval, b: Interval) -> Interval:
    """Return the interval of `a == b`."""
    return decided(a.low == a.high == b.low == b.high, a.high < b.low or b.high < a.low, a, b)


def opposite(truth: Interval) -> Interval:
    """Return the interval of `!truth`."""
    return Interval(1 - truth.high, 1 - truth.low)
