"""Arithmetic that stands in for the reals: as many digits as it takes, and no overflow."""

from functools import cache

from mpmath import MPContext

from rewriter.ir.interpret import Arithmetic
from rewriter.ir.numbers import Number

# In bits. Few settle most questions, and the last holds a product of three doubles beside any other.
PRECISIONS = (128, 1024, 16384)
_GREATEST_EXPONENT = 4096


class OutOfReach(ArithmeticError):
    """A number such as exp(1e38), which no precision here could add to another."""


@cache
def reals(precision: int) -> Arithmetic:
    context = MPContext()
    context.prec = precision

    def real(x: Number, _: int) -> Number:
        number = context.mpf(x)
        if context.isnormal(number) and abs(context.mag(number)) > _GREATEST_EXPONENT:
            raise OutOfReach
        return number

    return real


def are_equal(a: Number, b: Number) -> bool:
    """Whether two of these numbers agree in half of their digits. All NaNs are one value."""
    context = a.context
    if not (context.isfinite(a) and context.isfinite(b)):
        return bool(a == b or (a != a and b != b))
    # What is zero over the reals has no digits to agree in, but dwindles as the precision grows.
    scale = max(abs(a), abs(b), context.prec == PRECISIONS[-1])
    return bool(abs(a - b) <= context.ldexp(scale, -context.prec // 2))
