"""Floats as real numbers: finite, and never rounded."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import z3

from rewriter.ir.numbers import Number
from rewriter.soundness.proof.integers import Integer, Integers
from rewriter.soundness.proof.terms import Formula, Inexpressible, NumericTerm, Sort, Term, applied

ROOT = z3.Function("root", z3.RealSort(), z3.RealSort())
TIMES = z3.Function("times", z3.RealSort(), z3.RealSort(), z3.RealSort())
_FLOOR = z3.Function("floor", z3.RealSort(), z3.IntSort())
_DIGITS = 20  # of an irrational number in a model


class ExactReals(Sort):
    """Floats as exact, finite reals."""

    def __init__(self, facts: list[Formula]) -> None:
        self.facts = facts  # what defines the roots and floors
        self._roots: dict[int, Formula] = {}

    def term(self, number: Formula) -> "Real":
        """Wrap a Z3 real as a term of this sort."""
        return Real(self, number)

    def constant(self, x: Number) -> "Real":
        if not math.isfinite(x):
            raise Inexpressible(f"{x} is not a real number")
        return Real(self, exactly(x))

    def uninterpreted(self, name: str, operands: Sequence[Term] = ()) -> "Real":
        return self.term(applied(name, z3.RealSort(), operands))

    def converted(self, x: Any) -> "Real":
        return self.term(x.as_real() if isinstance(x, Integer) else x.number)

    def root(self, x: Formula) -> Formula:
        """Return a variable for the square root of `x`, since the polynomial solver takes no functions."""
        if x.get_id() not in self._roots:
            # Each width of float has a sort of its own, and only the facts are common to all.
            self._roots[x.get_id()] = root = z3.Real(f"root {len(self.facts)}")
            self.facts.append(is_root(root, x))
        return self._roots[x.get_id()]


class Real(NumericTerm):
    """A finite real number."""

    def __init__(self, sort: ExactReals, number: Formula) -> None:
        super().__init__(sort, number)
        self.number = number

    def value_in(self, model: z3.ModelRef) -> float:
        return nearest_float(model, self.number)

    def _with(self, number: Formula) -> "Real":
        term: Real = self.sort.term(number)
        return term

    def __lt__(self, other: Any) -> Formula:
        return self.number < self.coerce(other).number

    def __neg__(self) -> "Real":
        return self._with(-self.number)

    def __add__(self, other: Any) -> "Real":
        return self._with(self.number + self.coerce(other).number)

    def __mul__(self, other: Any) -> "Real":
        return self._with(self.number * self.coerce(other).number)

    def __truediv__(self, other: "Real") -> "Real":
        return self._with(self.number / other.number)

    def fma(self, factor: "Real", addend: "Real") -> "Real":
        """Return `self * factor + addend`."""
        return self * factor + addend

    def scaled(self, factor: Formula) -> "Real":
        """Multiply by a Z3 real."""
        return self._with(self.number * factor)

    def sqrt(self) -> "Real":
        """Return the square root, which is unconstrained for a negative number."""
        return self._with(self.sort.root(self.number))

    def floor(self) -> "Real":
        """Round down to a whole number."""
        return self._with(floor(self.number, self.sort.facts))

    def ceil(self) -> "Real":
        """Round up to a whole number."""
        return -(-self).floor()

    def trunc(self) -> Any:
        """Round towards zero."""
        return self.ceil().where(self < 0, self.floor())

    def round_even(self) -> "Real":
        """Round to the nearest whole number, with ties to even."""
        return self._with(round_even(self.number))

    def lies_within(self, least: int, beyond: int) -> Formula:
        """Whether `least <= self < beyond`."""
        return (self >= least) & (self < beyond)

    def truncated_to(self, sort: Integers) -> Formula:
        """Truncate to a bit-vector of an integer sort."""
        return z3.Int2BV(z3.ToInt(self.trunc().number), sort.bits)


def exactly(x: Number | Fraction) -> Formula:
    """Return a number as a Z3 rational, without rounding."""
    return z3.RealVal(str(Fraction(x)))


def is_root(root: Formula, x: Formula) -> Formula:
    """Return the fact that `root` is the square root of `x`, unless `x` is negative."""
    return z3.Implies(x >= 0, (root >= 0) & (root * root == x))


def floor(x: Formula, facts: list[Formula]) -> Formula:
    """Return the floor of `x`, and add the facts that define it.

    Without the fact that an integer is its own floor, Z3 would search the integers for ever.
    """
    whole = _FLOOR(x)
    real = z3.ToReal(whole)
    facts += [real <= x, x < real + 1, _FLOOR(real) == whole, _FLOOR(-real) == -whole]
    if z3.is_add(x) and x.num_args() == 2:  # nor does it see that a whole addend moves out
        a, b = x.children()
        has_whole_addend = z3.Or([z3.ToReal(_FLOOR(addend)) == addend for addend in (a, b)])
        facts.append(z3.Implies(has_whole_addend, whole == _FLOOR(a) + _FLOOR(b)))
    return real


def round_even(x: Formula) -> Formula:
    """Round a real to the nearest whole number, with ties to even."""
    raised = x + exactly(0.5)
    up = z3.ToInt(raised)
    return z3.ToReal(z3.If(z3.IsInt(raised) & (up % 2 == 1), up - 1, up))


def nearest_float(model: z3.ModelRef, x: Formula) -> float:
    """Return the value of a real in a model, as a Python float."""
    value = model.eval(x, model_completion=True)
    fraction = (value.approx(_DIGITS) if z3.is_algebraic_value(value) else value).as_fraction()
    try:
        return float(fraction)
    except OverflowError:
        return math.inf if fraction > 0 else -math.inf
