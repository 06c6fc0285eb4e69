"""Arithmetic at a given width.

Operators write their formulas once, with Python's own `+` and `*`. They run on `Rounded` numbers to
fold constants, and on mpmath's numbers to check a rule over the reals.
"""

import math
import struct
from collections.abc import Callable
from typing import Any, ClassVar, Self

from rewriter.ir.types import Type

Number = Any  # a float, int or bool, or an mpmath number
Value = tuple[Any, ...]  # the components, column by column; for an array or struct, the members' values

MANTISSA_BITS = {16: 10, 32: 23, 64: 52}
SMALLEST_NORMAL = {16: 2.0**-14, 32: 2.0**-126, 64: 2.0**-1022}
LARGEST_FINITE = {16: 65504.0, 32: 3.4028234663852886e38, 64: 1.7976931348623157e308}
_FLOAT_FORMATS = {16: struct.Struct("<e"), 32: struct.Struct("<f"), 64: struct.Struct("<d")}


def round_float(x: float, bits: int) -> float:
    """Return the nearest float of that width."""
    try:
        return float(_FLOAT_FORMATS[bits].unpack(_FLOAT_FORMATS[bits].pack(x))[0])
    except OverflowError:
        return math.copysign(math.inf, x)


def float_to_bits(x: float, bits: int) -> int:
    """Return the IEEE 754 encoding of the nearest float of that width."""
    return int.from_bytes(_FLOAT_FORMATS[bits].pack(round_float(float(x), bits)), "little")


def bits_to_float(pattern: int, bits: int) -> float:
    """Return the float of that width whose IEEE 754 encoding is the low bits of `pattern`."""
    return float(_FLOAT_FORMATS[bits].unpack((pattern % (1 << bits)).to_bytes(bits // 8, "little"))[0])


def next_float(x: float, bits: int, upward: bool) -> float:
    """Return the next float of that width, above or below `x`."""
    if x == 0:
        return bits_to_float(1, bits) * (1 if upward else -1)
    if math.isinf(x) and (x > 0) == upward:
        return x
    return bits_to_float(float_to_bits(x, bits) + (1 if (x > 0) == upward else -1), bits)


def fit(x: Number, type_: Type) -> Number:
    """Return a number as a component of this type: floats round, and integers wrap."""
    if type_.kind == "float":
        return round_float(float(x), type_.bits)
    if type_.kind == "bool":
        return bool(x)
    least = type_.limits[0]
    return (int(x) - least) % (1 << type_.bits) + least


def _divide(a: float, b: float) -> float:
    if b != 0:
        return a / b
    return math.nan if a == 0 or math.isnan(a) else math.copysign(math.inf, a) * math.copysign(1, b)


class Rounded(float):
    """A float that rounds after every operation, as IEEE 754 does, and never raises."""

    bits: ClassVar[int]

    @classmethod
    def of(cls, x: float) -> Self:
        """Round a number to this class's width."""
        return cls(round_float(x, cls.bits))

    def __add__(self, other: float) -> Self:
        return self.of(float(self) + float(other))

    def __sub__(self, other: float) -> Self:
        return self.of(float(self) - float(other))

    def __rsub__(self, other: float) -> Self:
        return self.of(float(other) - float(self))

    def __mul__(self, other: float) -> Self:
        return self.of(float(self) * float(other))

    def __truediv__(self, other: float) -> Self:
        return self.of(_divide(float(self), float(other)))

    def __rtruediv__(self, other: float) -> Self:
        return self.of(_divide(float(other), float(self)))

    def __neg__(self) -> Self:
        return type(self)(-float(self))

    __radd__ = __add__
    __rmul__ = __mul__


ROUNDED: dict[int, type[Rounded]] = {
    bits: type(f"Float{bits}", (Rounded,), {"bits": bits}) for bits in MANTISSA_BITS
}


def like(x: Number, value: float) -> Number:
    """Return `value` in the arithmetic of `x`."""
    return type(x)(value)


def elementary(name: str) -> Callable[..., Number]:
    """Return the function of that name in `math`, for any kind of number. Outside its domain it gives NaN."""

    def function(x: Number, *more: Number) -> Number:
        if isinstance(x, float):
            result = _without_raising(name, x, *more)
            return x.of(result) if isinstance(x, Rounded) else result
        precise = x.context.power(2, x) if name == "exp2" else _precisely(name, x, *more)
        return precise if isinstance(precise, type(x)) else like(x, math.nan)

    return function


def _precisely(name: str, x: Number, *more: Number) -> Number:
    if name == "log2":
        return x.context.log(x, 2)
    return getattr(x.context, "power" if name == "pow" else name)(x, *more)


def _without_raising(name: str, x: float, *more: float) -> float:
    try:
        return float(getattr(math, name)(x, *more))
    except OverflowError:
        return math.copysign(math.inf, x) if name == "sinh" else math.inf
    except ValueError:
        return -math.inf if x == 0 and name.startswith("log") else math.nan


def integral(to_integer: Callable[[Number], int]) -> Callable[[Number], Number]:
    """Return a rounding function that keeps NaN, the infinities and the sign of zero."""

    def function(x: Number) -> Number:
        if x != x or abs(x) == math.inf:
            return x
        return like(x, to_integer(x) or math.copysign(0.0, x))

    return function


def _floor_to_int(x: Number) -> int:
    truncated = int(x)
    return truncated - 1 if truncated > x else truncated


def _nearest_even_int(x: Number) -> int:
    if isinstance(x, float):
        return round(float(x))
    return int(x.context.nint(x))


floor = integral(_floor_to_int)
ceil = integral(lambda x: -_floor_to_int(-x))
trunc = integral(int)
round_even = integral(_nearest_even_int)
sqrt = elementary("sqrt")


def minimum(a: Number, b: Number) -> Number:
    """Return the lesser operand, or the one that is not NaN. -0 is below +0, so that this commutes."""
    if a == b:
        return a if math.copysign(1, a) < 0 else b
    return a if a < b or b != b else b


def maximum(a: Number, b: Number) -> Number:
    """Return the greater operand, or the one that is not NaN. +0 is above -0, so that this commutes."""
    if a == b:
        return b if math.copysign(1, a) < 0 else a
    return a if a > b or b != b else b


def fused_multiply_add(a: Number, b: Number, c: Number) -> Number:
    """Return `a * b + c`, with one rounding."""
    if not isinstance(a, Rounded) or not (math.isfinite(a) and math.isfinite(b)) or not (a and b):
        return a * b + c
    if not math.isfinite(c):
        return c
    from fractions import Fraction

    exact = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        nearest = float(exact)
    except OverflowError:
        return like(a, math.inf if exact > 0 else -math.inf)
    if a.bits < 64 and nearest != exact and float_to_bits(nearest, 64) % 2 == 0:
        # Rounding to odd first keeps the second rounding from landing on a false tie.
        nearest = next_float(nearest, 64, upward=exact > nearest)
    return a.of(nearest)
