"""Arbitrary-precision arithmetic that stands in for the reals.

No fixed precision can: a rule's error may be as small as the cube of its smallest number. So a run takes
digits in proportion to the exponents that it meets. Then only rounding noise is left in the second half of
the digits, and numbers that agree in the first half are made one, so that `sqrt(x) * sqrt(x) == x`.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TypeVar

from mpmath import MPContext

from rewriter.ir.interpret import Evaluation, step, typed
from rewriter.ir.node import Node
from rewriter.ir.numbers import Number
from rewriter.ir.operators import arithmetic, common, geometric, logic, transcendental

T = TypeVar("T")

# In bits. They serve for everyday numbers, any float, its cube, any double and its square.
_PRECISIONS = (512, 1536, 4096, 9216, 18432)
_LEAST_PRECISION, _BITS_PER_BINADE = 256, 8
_GREATEST_POWER = 2.0**64

# These lose no digit of an operand, however large or small it is.
SCALE_FREE = {
    *(arithmetic.NEG, arithmetic.MUL, arithmetic.DIV, logic.SELECT, logic.SAME, *logic.COMPARISONS),
    *(common.ABS, common.SIGN, common.MIN, common.MAX, common.CLAMP, common.STEP),
    *(transcendental.SQRT, transcendental.INVERSE_SQRT, transcendental.LOG, transcendental.LOG2),
}
_POWERS = {transcendental.EXP, transcendental.EXP2, transcendental.POW, common.LDEXP}
_HYPERBOLIC = {transcendental.SINH, transcendental.COSH, transcendental.TANH}  # each adds exp(-x) to exp(x)


class PrecisionExceeded(ArithmeticError):
    """Raised for a number such as exp(1e38), which needs more than the greatest precision."""


class _TooFewDigits(Exception):
    def __init__(self, needed: int) -> None:
        self.needed = needed


def with_enough_precision(compute: Callable[["Reals"], T], factor: int = 1) -> T:
    """Run `compute` at rising precision until it has enough digits, times `factor`."""
    precision = _PRECISIONS[0]
    while True:
        try:
            return compute(Reals(precision, factor))
        except _TooFewDigits as shortage:
            precision = shortage.needed


class Reals:
    """An `Arithmetic` of one precision, which merges numbers that differ only by rounding noise."""

    def __init__(self, precision: int, factor: int = 1) -> None:
        self._precision, self._context = precision, context_of(precision * factor)
        self._half = self._context.prec // 2
        self._known: dict[Number, Number] = {}  # by the first half of their digits

    def __call__(self, x: Number, _: int = 0) -> Number:
        number = self._context.mpf(x)
        if not self._context.isfinite(number) or number.bc <= self._half // 2:
            return number
        rough = self._context.mpf(abs(number), prec=self._half)
        is_short = rough.bc <= self._half // 2
        size: Number = rough if is_short else self._known.setdefault(rough, abs(number))
        return size if number > 0 else -size

    def trace(self, order: Sequence[Node], inputs: Mapping[Node, Evaluation]) -> dict[Node, Evaluation]:
        """Evaluate every node of a postorder."""
        evaluations: dict[Node, Evaluation] = {}
        for node in order:
            if node.op.evaluate:
                evaluations[node] = self.step(node, [evaluations[arg] for arg in node.args])
            else:
                value, defined = Evaluation(node.value) if node.is_constant else inputs[node]
                evaluations[node] = Evaluation(typed(value, node.type, self), defined)
        return evaluations

    def step(self, node: Node, operands: Sequence[Evaluation]) -> Evaluation:
        """Evaluate one operation. Raise `PrecisionExceeded` if no available precision is enough."""
        if node.op.moves or node.op in SCALE_FREE:
            return step(node, operands, self)
        self._require(max((self._binades(node, x) for value, _ in operands for x in value), default=0))
        if node.op in _POWERS:
            if any(_GREATEST_POWER < abs(x) < math.inf for x in operands[-1].value):
                raise PrecisionExceeded
            return step(node, operands, self)
        if node.op is geometric.FACE_FORWARD:
            normal, incident, reference = operands
            if self._without_noise(geometric.dot(incident.value, reference.value)) == 0:
                operands = [normal, incident, reference._replace(value=(self(0),) * node.type.size)]
        value, defined = step(node, operands, self if node.op in _HYPERBOLIC else self._without_noise)
        if node.op is arithmetic.MOD:  # its quotient fell short of a whole number by noise alone
            value = tuple(self(0) if x == divisor else x for x, divisor in zip(value, operands[1].value))
        return Evaluation(value, defined)

    def _binades(self, user: Node, x: Number) -> int:
        """Return how many binades from 1 the numbers are that `user` computes from this operand."""
        if isinstance(x, int) or not self._context.isnormal(x):
            return 0
        distance: int = abs(self._context.mag(x))
        return max(distance, 3 * int(min(abs(x), _GREATEST_POWER))) if user.op in _HYPERBOLIC else distance

    def _require(self, binades: int) -> None:
        needed = _LEAST_PRECISION + _BITS_PER_BINADE * binades
        if needed > _PRECISIONS[-1]:
            raise PrecisionExceeded
        if needed > self._precision:
            raise _TooFewDigits(next(x for x in _PRECISIONS if x >= needed))

    def _without_noise(self, x: Number, _: int = 0) -> Number:
        """Flush rounding noise to zero. A result this small or large can only be a zero or a pole."""
        number = self(x)
        exponent = self._context.mag(number) if self._context.isnormal(number) else 0
        if exponent > self._half:
            raise PrecisionExceeded
        return self(0) if exponent < -self._half else number


@cache
def context_of(precision: int) -> MPContext:
    """Return the mpmath context that has this many bits of precision."""
    context = MPContext()
    context.prec = precision
    return context


def are_equal(a: Number, b: Number) -> bool:
    """Whether two numbers from one `Reals` are equal, with all NaNs as one value."""
    return bool(a == b or (a != a and b != b))
