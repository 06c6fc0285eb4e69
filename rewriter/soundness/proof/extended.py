"""Floats as real numbers with NaN, the infinities and two zeros, either exact or rounded.

IEEE 754 defines each operation as the exact one, then rounded. `RoundedReals` takes rounding to be an
uninterpreted function, of which it states only what holds in every format. So a proof with it holds at every
width, and needs no bit-blasted multiplier.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import z3

from rewriter.ir.numbers import Number
from rewriter.soundness.proof import reals
from rewriter.soundness.proof.integers import Integer, Integers
from rewriter.soundness.proof.terms import (
    FALSE,
    Formula,
    NumericTerm,
    Sort,
    Term,
    applied,
    holds_in,
    in_order,
)

_MOST_ORDERED = 10  # magnitudes whose roundings are said to keep their order, which takes a fact a pair
_ZERO = z3.RealVal(0)


class ExtendedReals(Sort):
    """Floats as exact reals, with NaN, the infinities and signed zeros."""

    def __init__(self, facts: list[Formula]) -> None:
        self.facts = facts

    def constant(self, x: Number) -> "Extended":
        nan, infinite, negative = map(z3.BoolVal, (x != x, math.isinf(x), math.copysign(1, x) < 0))
        magnitude = reals.exactly(abs(x) if math.isfinite(x) else 0)
        return self.representable(Extended(self, nan, infinite, negative, magnitude))

    def uninterpreted(self, name: str, operands: Sequence[Term] = ()) -> "Extended":
        nan, infinite, negative = (
            applied(f"{name} {x}", z3.BoolSort(), operands) for x in ("nan", "inf", "-")
        )
        magnitude = applied(name, z3.RealSort(), operands)
        self.facts += [magnitude >= 0, ~(nan & infinite)]
        return self.representable(Extended(self, nan, infinite, negative, magnitude))

    def converted(self, x: Any) -> "Extended":
        if isinstance(x, Integer):
            return self.rounded(Extended(self, FALSE, FALSE, x < 0, z3.Abs(x.as_real())))
        return self.rounded(Extended(self, *x.parts))

    def product(self, a: Formula, b: Formula) -> Formula:
        """Return the product of two magnitudes."""
        return a * b

    def representable(self, x: "Extended") -> "Extended":
        """State that `x` is exactly representable as a float, and return it."""
        return x

    def rounded(self, x: "Extended", is_sum: bool = False) -> "Extended":
        """Round an exact result to a float, which in this sort changes nothing."""
        return x


class RoundedReals(ExtendedReals):
    """Extended reals whose results are rounded by an uninterpreted, monotonic function."""

    def __init__(self, facts: list[Formula], bits: int) -> None:
        super().__init__(facts)
        # It rounds as if exponents had no upper limit, and what reaches `_overflow` is then infinite.
        self._round = z3.Function(f"round {bits}", z3.RealSort(), z3.RealSort())
        self._overflow = z3.Real(f"overflow {bits}")
        self._points: dict[int, tuple[Formula, Formula]] = {}
        self.constant(0)

    def representable(self, x: "Extended") -> "Extended":
        self.facts += [self._rounding_of(x.magnitude) == x.magnitude, x.is_special | self._fits(x.magnitude)]
        return x

    def rounded(self, x: "Extended", is_sum: bool = False) -> "Extended":
        magnitude = self._rounding_of(x.magnitude)
        self.facts += [magnitude >= 0, self._round(magnitude) == magnitude]
        if is_sum:  # floats are all multiples of the least one, so a sum of two never underflows
            self.facts.append((magnitude == 0) == (x.magnitude == 0))
        infinite = x.is_infinite | (~x.is_nan & ~self._fits(magnitude))
        return Extended(self, x.is_nan, infinite, x.is_negative, magnitude)

    def product(self, a: Formula, b: Formula) -> Formula:
        """Leave a nonlinear product uninterpreted: few exact rules need it, and this is far quicker."""
        if z3.is_rational_value(a) or z3.is_rational_value(b):
            return a * b
        product = reals.TIMES(a, b)
        self.facts += [product == reals.TIMES(b, a), product >= 0, (product == 0) == ((a == 0) | (b == 0))]
        self.facts += [z3.Implies(x == 1, product == y) for x, y in ((a, b), (b, a))]
        return product

    def _fits(self, magnitude: Formula) -> Formula:
        return magnitude < self._overflow

    def _rounding_of(self, x: Formula) -> Formula:
        rounded = self._round(x)
        if x.get_id() not in self._points and len(self._points) < _MOST_ORDERED:
            for y, other in self._points.values():
                self.facts.append(z3.If(x <= y, rounded <= other, other <= rounded))
            self._points[x.get_id()] = x, rounded
        return rounded


class Extended(NumericTerm):
    """A float as its magnitude, its sign, and whether it is a NaN or an infinity.

    The magnitude means nothing in a NaN or an infinity, nor does the sign in a NaN.
    """

    def __init__(
        self, sort: ExtendedReals, nan: Formula, infinite: Formula, negative: Formula, magnitude: Formula
    ) -> None:
        super().__init__(sort, nan, infinite, negative, magnitude)
        self.is_nan, self.is_infinite, self.magnitude = nan, infinite, magnitude

    def value_in(self, model: z3.ModelRef) -> float:
        if holds_in(model, self.is_nan):
            return math.nan
        size = math.inf if holds_in(model, self.is_infinite) else reals.nearest_float(model, self.magnitude)
        return -size if holds_in(model, self.is_negative) else size

    @property
    def is_negative(self) -> Formula:
        _, _, negative, _ = self.parts
        return negative

    @cached_property
    def is_special(self) -> Formula:
        """Whether it is a NaN or an infinity."""
        return self.is_nan | self.is_infinite

    @cached_property
    def is_zero(self) -> Formula:
        """Whether it is a zero of either sign."""
        return ~self.is_special & (self.magnitude == _ZERO)

    @cached_property
    def number(self) -> Formula:
        """The signed real value, if it is finite."""
        return z3.If(self.is_negative, -self.magnitude, self.magnitude)

    def equals(self, other: Any) -> Formula:
        other = self.coerce(other)
        return (self.is_zero & other.is_zero) | (~self.is_nan & self.is_identical(other))

    def is_identical(self, other: "Extended") -> Formula:
        same_size = z3.If(
            self.is_infinite | other.is_infinite,
            self.is_infinite & other.is_infinite,
            self.magnitude == other.magnitude,
        )
        same = same_size & (self.is_negative == other.is_negative)
        return z3.If(self.is_nan | other.is_nan, self.is_nan & other.is_nan, same)

    def __lt__(self, other: Any) -> Formula:
        other = self.coerce(other)
        below = z3.If(other.is_infinite, ~other.is_negative, self.number < other.number)
        from_infinity = self.is_negative & ~(other.is_infinite & other.is_negative)
        return ~self.is_nan & ~other.is_nan & z3.If(self.is_infinite, from_infinity, below)

    def __neg__(self) -> "Extended":
        return Extended(self.sort, self.is_nan, self.is_infinite, ~self.is_negative, self.magnitude)

    def __abs__(self) -> "Extended":
        return Extended(self.sort, self.is_nan, self.is_infinite, FALSE, self.magnitude)

    def __add__(self, other: Any) -> Any:
        return self.sort.rounded(Extended._sum(*in_order(self, self.coerce(other))), is_sum=True)

    def __mul__(self, other: Any) -> Any:
        return self.sort.rounded(Extended._product(*in_order(self, self.coerce(other))))

    def __truediv__(self, other: "Extended") -> Any:
        indeterminate = (self.is_zero & other.is_zero) | (self.is_infinite & other.is_infinite)
        nan = self.is_nan | other.is_nan | indeterminate
        infinite = ~nan & (self.is_infinite | other.is_zero)
        size = z3.If(other.is_special | other.is_zero, _ZERO, self.magnitude / other.magnitude)
        return self.sort.rounded(
            Extended(self.sort, nan, infinite, self.is_negative ^ other.is_negative, size)
        )

    def fma(self, factor: "Extended", addend: "Extended") -> Any:
        """Return `self * factor + addend`, rounded once."""
        product = Extended._product(*in_order(self, factor))
        self.sort.facts.append(product.magnitude == self.magnitude * factor.magnitude)  # it may cancel
        return self.sort.rounded(product._sum(addend))

    def _sum(self, other: "Extended") -> "Extended":
        cancels = self.is_infinite & other.is_infinite & (self.is_negative ^ other.is_negative)
        nan = self.is_nan | other.is_nan | cancels
        total = self.number + other.number
        negative = (total < _ZERO) | (self.is_negative & other.is_negative)
        negative = z3.If(
            self.is_infinite, self.is_negative, z3.If(other.is_infinite, other.is_negative, negative)
        )
        return Extended(
            self.sort, nan, ~nan & (self.is_infinite | other.is_infinite), negative, z3.Abs(total)
        )

    def _product(self, other: "Extended") -> "Extended":
        indeterminate = (self.is_infinite & other.is_zero) | (self.is_zero & other.is_infinite)
        nan = self.is_nan | other.is_nan | indeterminate
        infinite = ~nan & (self.is_infinite | other.is_infinite)
        size = self.sort.product(self.magnitude, other.magnitude)
        negative = FALSE if self is other else self.is_negative ^ other.is_negative
        return Extended(self.sort, nan, infinite, negative, size)

    def scaled(self, factor: Formula) -> Any:
        """Multiply by a positive real."""
        return self.sort.rounded(self._of_size(self.sort.product(self.magnitude, factor)))

    def sqrt(self) -> Any:
        """Return the square root."""
        nan = self.is_nan | (self.is_negative & ~self.is_zero)
        size = reals.ROOT(self.magnitude)
        self.sort.facts.append(reals.is_root(size, self.magnitude))
        return self.sort.rounded(Extended(self.sort, nan, ~nan & self.is_infinite, self.is_negative, size))

    def floor(self) -> Any:
        """Round down to a whole number."""
        return self._whole(away=self.is_negative)

    def ceil(self) -> Any:
        """Round up to a whole number."""
        return self._whole(away=~self.is_negative)

    def trunc(self) -> Any:
        """Round towards zero."""
        return self._whole(away=FALSE)

    def round_even(self) -> Any:
        """Round to the nearest whole number, with ties to even."""
        return self.sort.representable(self._of_size(reals.round_even(self.magnitude)))

    def _whole(self, away: Formula) -> Any:
        """Round to a whole number, away from zero if `away`. The result is always representable."""
        up, down = (reals.floor(x, self.sort.facts) for x in (-self.magnitude, self.magnitude))
        return self.sort.representable(self._of_size(z3.If(away, -up, down)))

    def _of_size(self, magnitude: Formula) -> "Extended":
        return Extended(self.sort, self.is_nan, self.is_infinite, self.is_negative, magnitude)

    def lies_within(self, least: int, beyond: int) -> Formula:
        """Whether it is finite, and `least <= self < beyond`."""
        return ~self.is_special & (self.number >= least) & (self.number < beyond)

    def truncated_to(self, sort: Integers) -> Formula:
        """Truncate to a bit-vector of an integer sort."""
        return z3.Int2BV(z3.ToInt(self.trunc().number), sort.bits)
