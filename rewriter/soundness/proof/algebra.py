"""Floats as real numbers, with the algebra done here and only the cases left to Z3.

To Z3, products, reciprocals and roots are uninterpreted, so its problem is linear. Each number is also
kept as a polynomial, and Z3 is given the identities that the polynomials show. Every fact is true of the
reals, so a proof is sound. A model need not mean anything.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import permutations
from typing import Any, NamedTuple

import z3

from rewriter.ir.numbers import Number
from rewriter.ir.operators.geometric import dot
from rewriter.soundness.proof import polynomial
from rewriter.soundness.proof.polynomial import Multiplier, Polynomial, by_powers
from rewriter.soundness.proof.reals import ROOT, TIMES, ExactReals, Real, exactly
from rewriter.soundness.proof.terms import Formula, all_of, in_order

_MOST_RELATED = 3  # earlier roots that a new one is compared with
_RECIPROCAL = z3.Function("reciprocal", z3.RealSort(), z3.RealSort())


class _Definition(NamedTuple):
    """The definition of a symbol in terms of earlier ones."""

    holds: Formula
    # From the factors of the symbol's powers, a polynomial that is zero only if their sum is.
    reduced: Callable[[list[Polynomial]], Polynomial]


class PolynomialReals(ExactReals):
    """The reals, with nonlinear operations uninterpreted and polynomial identities stated as facts."""

    def __init__(self, facts: list[Formula]) -> None:
        super().__init__(facts)
        self.multiplier = Multiplier()
        self._symbols: dict[int, tuple[int, Formula]] = {}  # by Z3's id, which lasts while the term is held
        self._definitions: dict[int, _Definition] = {}
        self._radicands: dict[int, ExpandedReal] = {}
        self._compared: dict[frozenset[object], Formula] = {}

    def term(self, number: Formula) -> "ExpandedReal":
        """Wrap a Z3 expression as an opaque symbol of the polynomials."""
        return ExpandedReal(self, number, {(self._symbol(number),): 1})

    def constant(self, x: Number) -> "ExpandedReal":
        return ExpandedReal(self, super().constant(x).number, polynomial.constant(Fraction(x)))

    def reciprocal_of(self, x: "ExpandedReal") -> "ExpandedReal":
        """Return `1 / x`, as a constant or as a symbol that is defined where `x` is not zero."""
        if x.is_constant and x.polynomial:
            value = 1 / Fraction(x.polynomial[()])
            return ExpandedReal(self, exactly(value), polynomial.constant(value))
        number = _RECIPROCAL(x.number)
        self._define(number, ~x.equals(0), partial(self._cleared, x.polynomial))
        return self.term(number)

    def root_of(self, x: "ExpandedReal") -> "ExpandedReal":
        """Return the square root as a symbol, and state how it relates to recent roots."""
        root = self.term(ROOT(x.number))
        if x.number.get_id() not in self._radicands:
            self.facts.append(z3.Implies(x.number == 0, root.number == 0))
            self.facts.append(z3.Implies(x.number > 0, root.number > 0))
            earlier = list(self._radicands.values())[-_MOST_RELATED:]
            for y in earlier:
                self._note_order(x, y)
            self._define_root(root, x, [self.root_of(y) for y in earlier])
            self._radicands[x.number.get_id()] = x
        return root

    def _define_root(
        self, root: "ExpandedReal", x: "ExpandedReal", earlier: Sequence["ExpandedReal"]
    ) -> None:
        """Define a root as an earlier one, or a product or quotient of two, or else by its square."""
        for y, z in permutations([self.constant(1), *earlier], 2):
            for value in (y * z, y / z):
                if self._vanishes(x - value * value):
                    given = z3.And(x.equals(value * value), y.number >= 0, z.number > 0)
                    is_value = root.number == value.number
                    self.facts.append(z3.Implies(given, is_value & ((root.number == 0) == (y.number == 0))))
                    self._define(root.number, is_value, partial(self.multiplier.series, x=value.polynomial))
                    return
        self._define(root.number, x.number >= 0, partial(self._unsquared, root.polynomial, x.polynomial))

    def _note_order(self, x: "ExpandedReal", y: "ExpandedReal") -> None:
        """State that two roots are ordered as their radicands are."""
        a, b = ROOT(x.number), ROOT(y.number)
        in_step = z3.And((x.number < y.number) == (a < b), x.equals(y) == (a == b))
        self.facts.append(z3.Implies((x.number >= 0) & (y.number >= 0), in_step))

    def dot(self, u: Sequence[Any], v: Sequence[Any]) -> Any:
        """Return the dot product, and for unit vectors state the Cauchy-Schwarz inequality."""
        product = dot(u, v)
        if self._radicands and all(self._vanishes(dot(x, x) - 1) for x in (u, v)):
            are_units = dot(u, u).equals(1) & dot(v, v).equals(1)
            self.facts.append(z3.Implies(are_units, z3.Abs(product.number) <= 1))
        return product

    def note_compared(self, difference: "ExpandedReal") -> None:
        """State whether a difference is zero, or is a multiple of an earlier difference."""
        number, terms = difference.number, difference.polynomial
        if (condition := self._condition_for_zero(terms)) is not None:
            self.facts.append(z3.Implies(condition, number == 0))
        else:
            scale = 1 / Fraction(terms[max(terms)])
            scaled = number * exactly(scale)
            key = frozenset((monomial, c * scale) for monomial, c in terms.items())
            if (earlier := self._compared.setdefault(key, scaled)) is not scaled:
                self.facts.append(scaled == earlier)

    def _vanishes(self, x: "ExpandedReal") -> bool:
        return self._condition_for_zero(x.polynomial) is not None

    def _condition_for_zero(self, p: Polynomial) -> Formula | None:
        """Return the condition that its quotients and roots exist, if that makes `p` zero."""
        used = []
        for symbol, definition in sorted(self._definitions.items(), reverse=True):
            if any(symbol in monomial for monomial in p):
                p = definition.reduced(by_powers(p, symbol))
                used.append(definition.holds)
        return None if p else all_of(used)

    def _cleared(self, divisor: Polynomial, factors: list[Polynomial]) -> Polynomial:
        """A polynomial in 1 / divisor, times the power of the divisor that clears it."""
        return self.multiplier.series(factors[::-1], divisor)

    def _unsquared(self, root: Polynomial, radicand: Polynomial, factors: list[Polynomial]) -> Polynomial:
        even, odd = (self.multiplier.series(factors[first::2], radicand) for first in (0, 1))
        return polynomial.total(even, self.multiplier.product(odd, root))

    def _symbol(self, number: Formula) -> int:
        return self._symbols.setdefault(number.get_id(), (len(self._symbols), number))[0]

    def _define(
        self, number: Formula, holds: Formula, reduced: Callable[[list[Polynomial]], Polynomial]
    ) -> None:
        self._definitions.setdefault(self._symbol(number), _Definition(holds, reduced))


class ExpandedReal(Real):
    """A real number, and the polynomial that it is equal to."""

    def __init__(self, sort: PolynomialReals, number: Formula, terms: Polynomial) -> None:
        super().__init__(sort, number)
        self.polynomial = terms

    @property
    def is_constant(self) -> bool:
        """Whether the polynomial has no symbol."""
        return self.polynomial.keys() <= {()}

    def equals(self, other: Any) -> Formula:
        self.sort.note_compared(self - other)
        return super().equals(other)

    def __lt__(self, other: Any) -> Formula:
        self.sort.note_compared(self - other)
        return super().__lt__(other)

    def __neg__(self) -> "ExpandedReal":
        return ExpandedReal(self.sort, -self.number, polynomial.negated(self.polynomial))

    def __add__(self, other: Any) -> "ExpandedReal":
        other = self.coerce(other)
        return ExpandedReal(
            self.sort, self.number + other.number, polynomial.total(self.polynomial, other.polynomial)
        )

    def __mul__(self, other: Any) -> "ExpandedReal":
        a, b = in_order(self, self.coerce(other))
        number = a.number * b.number if a.is_constant or b.is_constant else TIMES(a.number, b.number)
        if a.polynomial == b.polynomial:
            self.sort.facts.append(number >= 0)
        return ExpandedReal(self.sort, number, self.sort.multiplier.product(a.polynomial, b.polynomial))

    def __truediv__(self, other: Real) -> Any:
        return self * self.sort.reciprocal_of(other)

    def scaled(self, factor: Formula) -> Any:
        return self * self.sort.term(factor)

    def sqrt(self) -> Any:
        return self.sort.root_of(self)

    def where(self, condition: Formula, otherwise: Any) -> Any:
        known, otherwise = z3.simplify(condition), self.coerce(otherwise)
        if z3.is_true(known) or z3.is_false(known):  # as in `A[1]`
            return self if z3.is_true(known) else otherwise
        return self.sort.term(z3.If(condition, self.number, otherwise.number))
