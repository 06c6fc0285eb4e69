"""Exponentials, roots and trigonometry. Their ranges leave room for the error that Vulkan allows.

Vulkan defines several of them by a formula, which can give NaN or an infinity where the function is finite.
"""

import math
from collections.abc import Callable

from rewriter.ir import intervals
from rewriter.ir.intervals import UNDEFINED, Interval, epsilon, image, widened
from rewriter.ir.node import Node, working_bits
from rewriter.ir.numbers import LARGEST_FINITE, Number, elementary, like, sqrt
from rewriter.ir.operator import BINARY, FLOATS, UNARY, Operator, each, each_of, every


def hardware_error(node: Node) -> float:
    """Return a bound on the relative error of any of these, and on the absolute error of those with one."""
    return 2.0**-4 if working_bits(node) == 16 else 2.0**-10


def _exp_overflows(x: Interval, bits: int) -> bool:
    """Whether `exp(2 * x)` can overflow, from which drivers compute `tanh` and its relatives."""
    return 2 * x.magnitude + 1 > math.log(LARGEST_FINITE[bits])


def _square_overflows(x: Interval, bits: int) -> bool:
    return 2 * x.magnitude > math.sqrt(LARGEST_FINITE[bits])


def _asinh_fails(x: Interval, bits: int) -> bool:
    """Whether `x + sqrt(x * x + 1)` can overflow, or cancel to zero or below."""
    return _square_overflows(x, bits) or -8 * x.low > epsilon(bits) ** -0.5


def _monotonic(
    name: str,
    function: Callable[[Number], Number] | None = None,
    outside: Callable[[Number], bool] | None = None,
    keeps_sign: bool = False,
    formula_fails: Callable[[Interval, int], bool] = lambda *_: False,
) -> Operator:
    """An operator that is undefined where `outside` holds, which is never between two defined points."""
    evaluate = function or elementary(name)

    def bounds(node: Node, x: Interval) -> Interval:
        if outside and (outside(x.low) or outside(x.high)):
            return UNDEFINED
        exact = image(lambda end: evaluate(float(end)), x)
        approximate = widened(exact, hardware_error(node), 0.0 if keeps_sign else hardware_error(node))
        return approximate.tainted_if(formula_fails(x, working_bits(node)))

    domain = every(lambda x: not outside(x)) if outside else None
    return Operator(name, FLOATS, UNARY, evaluate=each(evaluate), domain=domain, bounds=each_of(bounds))


def _wave_bounds(node: Node, x: Interval) -> Interval:
    """The range of `sin` and `cos`, of which Vulkan promises nothing outside [-pi, pi]."""
    return widened(Interval(-1, 1), hardware_error(node)).tainted_if(x.magnitude > math.pi)


def _pi(x: Number) -> Number:
    return math.pi if isinstance(x, float) else +x.context.pi


def _inverse_sqrt(x: Number) -> Number:
    return 1 / sqrt(x) if x != 0 else like(x, math.copysign(math.inf, x))


EXP = _monotonic("exp", keeps_sign=True)
EXP2 = _monotonic("exp2", keeps_sign=True)
LOG = _monotonic("log", outside=lambda x: x <= 0)
LOG2 = _monotonic("log2", outside=lambda x: x <= 0)
SQRT = _monotonic("sqrt", outside=lambda x: x < 0, keeps_sign=True)
INVERSE_SQRT = _monotonic("inversesqrt", _inverse_sqrt, outside=lambda x: x <= 0, keeps_sign=True)
RADIANS = _monotonic("radians", lambda x: x * (_pi(x) / 180), keeps_sign=True)
DEGREES = _monotonic("degrees", lambda x: x * (180 / _pi(x)), keeps_sign=True)
ASIN = _monotonic("asin", outside=lambda x: abs(x) > 1)
ACOS = _monotonic("acos", outside=lambda x: abs(x) > 1)
ATAN = _monotonic("atan")
SINH = _monotonic("sinh", formula_fails=_exp_overflows)
TANH = _monotonic("tanh", formula_fails=_exp_overflows)
ASINH = _monotonic("asinh", formula_fails=_asinh_fails)
ACOSH = _monotonic("acosh", outside=lambda x: x < 1, formula_fails=_square_overflows)
ATANH = _monotonic("atanh", outside=lambda x: abs(x) >= 1)

SIN = Operator("sin", FLOATS, UNARY, evaluate=each(elementary("sin")), bounds=each_of(_wave_bounds))
COS = Operator("cos", FLOATS, UNARY, evaluate=each(elementary("cos")), bounds=each_of(_wave_bounds))
TAN = Operator("tan", FLOATS, UNARY, evaluate=each(elementary("tan")))
COSH = Operator(
    "cosh",
    FLOATS,
    UNARY,
    evaluate=each(elementary("cosh")),
    bounds=each_of(lambda node, _: widened(Interval(1.0, math.inf), hardware_error(node))),
)


def _atan2_bounds(node: Node, y: Interval, x: Interval) -> Interval:
    return (
        UNDEFINED if y.holds(0) and x.holds(0) else widened(Interval(-math.pi, math.pi), hardware_error(node))
    )


ATAN2 = Operator(
    "atan2",
    FLOATS,
    BINARY,
    evaluate=each(elementary("atan2")),
    domain=every(lambda y, x: y != 0 or x != 0),
    bounds=each_of(_atan2_bounds),
)

_power = elementary("pow")


def _power_is_defined(x: Number, y: Number) -> bool:
    return not (x < 0 or (x == 0 and y <= 0))


def _power_bounds(node: Node, x: Interval, y: Interval) -> Interval:
    if not _power_is_defined(x.low, y.low):
        return UNDEFINED
    corners = intervals.spanning(_power(float(base), float(exponent)) for base in x[:2] for exponent in y[:2])
    return widened(corners, hardware_error(node)).tainted_if(x.holds(0))  # as `exp2(y * log2(x))`


POW = Operator(
    "pow",
    FLOATS,
    BINARY,
    evaluate=each(lambda x, y: _power(x, y) if _power_is_defined(x, y) else like(x, math.nan)),
    domain=every(_power_is_defined),
    bounds=each_of(_power_bounds),
)
