"""Polynomials with rational coefficients, multiplied out, so that equal ones are spelled alike."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction

from rewriter.soundness.proof.terms import Inexpressible

Coefficient = int | Fraction
Monomial = tuple[int, ...]  # its symbols in ascending order, each as often as its power
Polynomial = dict[Monomial, Coefficient]  # with no coefficient of zero

_MOST_WORK = 4_000_000  # symbols written. The inverse of the inverse of a mat4 is within it.


def constant(x: Fraction) -> Polynomial:
    """Return the polynomial of a number."""
    return _gathered([((), x.numerator if x.denominator == 1 else x)])


def negated(p: Polynomial) -> Polynomial:
    """Return `-p`."""
    return {monomial: -c for monomial, c in p.items()}


def total(p: Polynomial, q: Polynomial) -> Polynomial:
    """Return `p + q`."""
    return _gathered([*p.items(), *q.items()])


def by_powers(p: Polynomial, symbol: int) -> list[Polynomial]:
    """Return the coefficient of each power of the symbol, from the zeroth to the highest."""
    factors: dict[int, Polynomial] = defaultdict(dict)
    for monomial, c in p.items():
        factors[monomial.count(symbol)][tuple(x for x in monomial if x != symbol)] = c
    return [factors[power] for power in range(max(factors, default=0) + 1)]


class Multiplier:
    """Multiplies polynomials within a budget of its own, since Z3's does not count this work."""

    def __init__(self) -> None:
        self._work = 0

    def product(self, p: Polynomial, q: Polynomial) -> Polynomial:
        """Return `p * q`. Raise `Inexpressible` once the budget is spent."""
        self._work += len(p) * sum(map(len, q)) + len(q) * sum(map(len, p))
        if self._work > _MOST_WORK:
            raise Inexpressible("it is too large")
        return _gathered((tuple(sorted(m + n)), c * d) for m, c in p.items() for n, d in q.items())

    def series(self, factors: list[Polynomial], x: Polynomial) -> Polynomial:
        """The sum of each factor times `x` to the power of its position."""
        *lower, result = factors
        for factor in reversed(lower):
            result = total(self.product(result, x), factor)
        return result


def _gathered(terms: Iterable[tuple[Monomial, Coefficient]]) -> Polynomial:
    sums: Polynomial = defaultdict(int)
    for monomial, c in terms:
        sums[monomial] += c
    return {monomial: c for monomial, c in sums.items() if c}
