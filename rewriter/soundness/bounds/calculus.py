"""What subdivision knows of each float operator: its image, its derivatives, its domain and its error."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rewriter.ir import intervals
from rewriter.ir.intervals import EITHER, EVERYTHING, FALSE, TRUE, Interval, add, multiply, negate, spanning
from rewriter.ir.numbers import elementary
from rewriter.ir.operator import Operator
from rewriter.ir.operators import arithmetic, common, transcendental

ZERO, ONE = Interval(0.0, 0.0), Interval(1.0, 1.0)
EXACT, CORRECTLY_ROUNDED = 0.0, 0.5
LOOSE = math.inf  # in place of a count of ulps, for a function whose error is that of `loose_error`


class Function(NamedTuple):
    """An operator over boxes. Each of its functions takes one interval for each operand."""

    image: Callable[..., Interval]
    partials: Callable[..., Sequence[Interval]]  # unbounded where it may jump
    ulps: float = EXACT  # of a driver's result
    domain: Callable[..., Interval] = lambda *_: TRUE  # whether it is defined: always, never or `EITHER`


def loose_error(bits: int) -> float:
    """Return the error, relative to the result or to 1, that is allowed a driver's `sin`, `pow` or `exp`."""
    return 2.0**-6 if bits == 16 else 2.0**-11


def _point(x: float) -> Interval:
    return Interval(x, x)


def _over(a: float, b: float) -> float:
    return a / b if b else math.copysign(math.inf, a)


def _between(low: float, high: float) -> Callable[[Interval], Interval]:
    return lambda x: TRUE if x.within(low, high) else FALSE if x.high < low or x.low > high else EITHER


def _nonzero(x: Interval) -> Interval:
    return intervals.opposite(intervals.equal(x, ZERO))


_NOT_NEGATIVE, _POSITIVE, _UNIT = _between(0, math.inf), _between(math.ulp(0), math.inf), _between(-1, 1)


def _monotonic(
    value: Callable[[float], float],
    derivative: Callable[[float], float],
    ulps: float = LOOSE,
    domain: Callable[[Interval], Interval] = lambda _: TRUE,
) -> Function:
    """A monotonic function, whose derivative is monotonic on each side of zero."""

    def partials(x: Interval) -> list[Interval]:
        return [spanning(map(derivative, (x.low, x.high, min(max(x.low, 0.0), x.high))))]

    return Function(lambda x: intervals.image(value, x), partials, ulps, domain)


def _wave(value: Callable[[float], float], x: Interval) -> Interval:
    """The image under `sin` or `cos`, whose slope is at most 1."""
    if x.high - x.low > math.pi or x.is_unbounded:
        return Interval(-1.0, 1.0)
    middle, radius = (value(x.low) + value(x.high)) / 2, (x.high - x.low) / 2
    return Interval(max(middle - radius, -1.0), min(middle + radius, 1.0))


def _lesser_partials(a: Interval, b: Interval) -> tuple[Interval, Interval]:
    return (ONE, ZERO) if a.high <= b.low else (ZERO, ONE) if b.high <= a.low else (EITHER, EITHER)


def _clamp_partials(x: Interval, low: Interval, high: Interval) -> tuple[Interval, ...]:
    (by_low, by_x), (by_raised, by_high) = (
        _lesser_partials(x, low),
        _lesser_partials(intervals.maximum(x, low), high),
    )
    return multiply(by_x, by_raised), multiply(by_low, by_raised), by_high


def _piecewise_constant(image: Callable[..., Interval]) -> Function:
    def partials(*operands: Interval) -> list[Interval]:
        low, high, _ = image(*operands)
        return [ZERO if low == high else EVERYTHING] * len(operands)

    return Function(image, partials)


def _crosses_cut(y: Interval, x: Interval) -> bool:
    return x.low <= 0 and y.low < 0 <= y.high


def _angle(y: Interval, x: Interval) -> Interval:
    if _crosses_cut(y, x):
        return Interval(-math.pi, math.pi)
    return spanning(math.atan2(b + 0.0, a) for b in y[:2] for a in x[:2])


def _angle_partials(y: Interval, x: Interval) -> tuple[Interval, Interval]:
    squared = add(intervals.square(y), intervals.square(x))
    if _crosses_cut(y, x) or squared.low == 0:
        return EVERYTHING, EVERYTHING
    return intervals.divide(x, squared), intervals.divide(negate(y), squared)


_pow, _exp, _exp2, _log = map(elementary, ("pow", "exp", "exp2", "log"))


def _power(x: Interval, y: Interval) -> Interval:
    return spanning(_pow(a, b) if a or b >= 0 else math.inf for a in x[:2] for b in y[:2])


def _power_partials(x: Interval, y: Interval) -> tuple[Interval, Interval]:
    return multiply(y, _power(x, add(y, _point(-1)))), multiply(_power(x, y), intervals.image(_log, x))


def _power_domain(x: Interval, y: Interval) -> Interval:
    return intervals.maximum(_POSITIVE(x), intervals.minimum(_NOT_NEGATIVE(x), _POSITIVE(y)))


def _arc_slope(x: float) -> float:
    return _over(1, math.sqrt((1 - x) * (1 + x)))


_LN2 = math.log(2)

# The counts of ulps are Vulkan's. It defines `sqrt` as the reciprocal of `inversesqrt`.
FUNCTIONS: dict[Operator, Function] = {
    arithmetic.NEG: Function(negate, lambda _: [_point(-1)]),
    arithmetic.ADD: Function(add, lambda *_: (ONE, ONE), CORRECTLY_ROUNDED),
    arithmetic.MUL: Function(multiply, lambda a, b: (b, a), CORRECTLY_ROUNDED),
    arithmetic.DIV: Function(
        intervals.divide,
        lambda a, b: (intervals.divide(ONE, b), negate(intervals.divide(intervals.divide(a, b), b))),
        2.5,
        lambda _, b: _nonzero(b),
    ),
    common.ABS: Function(
        intervals.absolute, lambda x: [ONE if x.low >= 0 else _point(-1) if x.high <= 0 else Interval(-1, 1)]
    ),
    common.MIN: Function(intervals.minimum, _lesser_partials),
    common.MAX: Function(intervals.maximum, lambda a, b: _lesser_partials(a, b)[::-1]),
    common.CLAMP: Function(
        lambda x, low, high: intervals.minimum(intervals.maximum(x, low), high),
        _clamp_partials,
        domain=lambda _, low, high: intervals.less_or_equal(low, high),
    ),
    common.SIGN: _piecewise_constant(lambda x: intervals.image(lambda end: (end > 0) - (end < 0), x)),
    common.STEP: _piecewise_constant(intervals.less_or_equal),
    transcendental.SQRT: _monotonic(math.sqrt, lambda x: _over(0.5, math.sqrt(x)), 4.5, _NOT_NEGATIVE),
    transcendental.INVERSE_SQRT: _monotonic(lambda x: x**-0.5, lambda x: -0.5 / x * x**-0.5, 2, _POSITIVE),
    transcendental.EXP: _monotonic(_exp, _exp),
    transcendental.EXP2: _monotonic(_exp2, lambda x: _LN2 * _exp2(x)),
    transcendental.LOG: _monotonic(math.log, lambda x: 1 / x, domain=_POSITIVE),
    transcendental.LOG2: _monotonic(math.log2, lambda x: 1 / _LN2 / x, domain=_POSITIVE),
    transcendental.ASIN: _monotonic(math.asin, _arc_slope, domain=_UNIT),
    transcendental.ACOS: _monotonic(math.acos, lambda x: -_arc_slope(x), domain=_UNIT),
    transcendental.ATAN: _monotonic(math.atan, lambda x: 1 / (1 + x * x)),
    transcendental.TANH: _monotonic(math.tanh, lambda x: 1 - math.tanh(x) ** 2),
    transcendental.SIN: Function(lambda x: _wave(math.sin, x), lambda x: [_wave(math.cos, x)], LOOSE),
    transcendental.COS: Function(lambda x: _wave(math.cos, x), lambda x: [negate(_wave(math.sin, x))], LOOSE),
    transcendental.ATAN2: Function(
        _angle, _angle_partials, LOOSE, lambda y, x: intervals.maximum(_nonzero(y), _nonzero(x))
    ),
    transcendental.POW: Function(_power, _power_partials, LOOSE, _power_domain),
}
