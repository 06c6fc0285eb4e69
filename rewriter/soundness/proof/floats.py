"""IEEE 754 floats, bit by bit."""

import math
from collections.abc import Sequence
from typing import Any

import z3

from rewriter.ir.numbers import MANTISSA_BITS, Number, bits_to_float, float_to_bits
from rewriter.soundness.proof.integers import Integer, Integers
from rewriter.soundness.proof.terms import (
    Formula,
    Inexpressible,
    NumericTerm,
    Sort,
    Term,
    applied,
    holds_in,
    in_order,
)

TINY_FLOAT = 9  # bits. No shader has this type, but a product of two is small enough to search.

_MANTISSA_BITS = {**MANTISSA_BITS, TINY_FLOAT: 4}
_NEAREST, _DOUBLE = z3.RNE(), z3.Float64()


class Floats(Sort):
    """IEEE 754 floats of one width, in Z3's floating-point theory."""

    def __init__(self, bits: int) -> None:
        self.bits = bits
        self.format = z3.FPSort(bits - 1 - _MANTISSA_BITS[bits], _MANTISSA_BITS[bits] + 1)

    def constant(self, x: Number) -> "Float":
        rounded = Float(self, z3.simplify(z3.fpFPToFP(_NEAREST, _double(x), self.format)))
        if not z3.is_true(z3.simplify(rounded.widened() == _double(x))):
            raise Inexpressible(f"{x} is not a {self.bits}-bit float")
        return rounded

    def uninterpreted(self, name: str, operands: Sequence[Term] = ()) -> "Float":
        return Float(self, applied(name, self.format, operands))

    def converted(self, x: Any) -> "Float":
        if not isinstance(x, Integer):
            return Float(self, z3.fpFPToFP(_NEAREST, x.number, self.format))
        convert = z3.fpSignedToFP if x.sort.is_signed else z3.fpUnsignedToFP
        return Float(self, convert(_NEAREST, x.word, self.format))


class Float(NumericTerm):
    """A bit-exact float. Its operations round to nearest, with ties to even."""

    def __init__(self, sort: Floats, number: Formula) -> None:
        super().__init__(sort, number)
        self.number = number
        self.is_nan, self.is_infinite = z3.fpIsNaN(number), z3.fpIsInf(number)

    def value_in(self, model: z3.ModelRef) -> float:
        if holds_in(model, self.is_nan):
            return math.nan
        return bits_to_float(model.eval(z3.fpToIEEEBV(self.widened()), model_completion=True).as_long(), 64)

    def _with(self, number: Formula) -> "Float":
        return Float(self.sort, number)

    def _beside(self, other: Any) -> list[Formula]:
        return [x.number for x in in_order(self, self.coerce(other))]

    def widened(self) -> Formula:
        """Convert to a double, which is exact."""
        return z3.fpFPToFP(_NEAREST, self.number, _DOUBLE)

    @property
    def is_negative(self) -> Formula:
        return z3.fpIsNegative(self.number)

    def equals(self, other: Any) -> Formula:
        return z3.fpEQ(self.number, self.coerce(other).number)

    def __lt__(self, other: Any) -> Formula:
        return z3.fpLT(self.number, self.coerce(other).number)

    def __neg__(self) -> "Float":
        return self._with(z3.fpNeg(self.number))

    def __abs__(self) -> "Float":
        return self._with(z3.fpAbs(self.number))

    def __add__(self, other: Any) -> "Float":
        return self._with(z3.fpAdd(_NEAREST, *self._beside(other)))

    def __mul__(self, other: Any) -> "Float":
        return self._with(z3.fpMul(_NEAREST, *self._beside(other)))

    def __truediv__(self, other: "Float") -> "Float":
        return self._with(z3.fpDiv(_NEAREST, self.number, other.number))

    def fma(self, factor: "Float", addend: "Float") -> "Float":
        """Return `self * factor + addend`, rounded once."""
        return self._with(z3.fpFMA(_NEAREST, *self._beside(factor), addend.number))

    def scaled(self, factor: Formula) -> Any:
        """Multiply by a positive real. Bits cannot express that, so the result is uninterpreted."""
        return self.sort.uninterpreted(f"times {factor}", [self])

    def sqrt(self) -> "Float":
        """Return the square root."""
        return self._with(z3.fpSqrt(_NEAREST, self.number))

    def floor(self) -> "Float":
        """Round down to a whole number."""
        return self._with(z3.fpRoundToIntegral(z3.RTN(), self.number))

    def ceil(self) -> "Float":
        """Round up to a whole number."""
        return self._with(z3.fpRoundToIntegral(z3.RTP(), self.number))

    def trunc(self) -> "Float":
        """Round towards zero."""
        return self._with(z3.fpRoundToIntegral(z3.RTZ(), self.number))

    def round_even(self) -> "Float":
        """Round to the nearest whole number, with ties to even."""
        return self._with(z3.fpRoundToIntegral(_NEAREST, self.number))

    def lies_within(self, least: int, beyond: int) -> Formula:
        """Whether `least <= self < beyond`, compared in doubles, which hold any integer type's limits."""
        return z3.fpLEQ(_double(least), self.widened()) & z3.fpLT(self.widened(), _double(beyond))

    def truncated_to(self, sort: Integers) -> Formula:
        """Truncate to a bit-vector of an integer sort."""
        convert = z3.fpToSBV if sort.is_signed else z3.fpToUBV
        return convert(z3.RTZ(), self.number, z3.BitVecSort(sort.bits))


def _double(x: Number) -> Formula:
    return z3.fpBVToFP(z3.BitVecVal(float_to_bits(x, 64), 64), _DOUBLE)
