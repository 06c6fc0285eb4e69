"""Arithmetic on partly known bit patterns: the tristate numbers of Vishwanathan et al. (CGO 2022).

A pattern has no width. It is in two's complement, as Python's integers are, until it is `fitted` to a type.
"""

from collections.abc import Iterable
from typing import NamedTuple

from rewriter.ir.intervals import Interval
from rewriter.ir.numbers import fit
from rewriter.ir.types import Type


class Bits(NamedTuple):
    """The bits of one integer: those that are known to be set, and those that are not known."""

    ones: int
    unknown: int = 0

    @property
    def possible(self) -> int:
        """The bits that may be set."""
        return self.ones | self.unknown

    def holds(self, x: int) -> bool:
        """Whether the number fits the pattern."""
        return x & ~self.unknown == self.ones


ANY_BITS = Bits(0, -1)


def fitted(x: Bits, type_: Type) -> Bits:
    """Return the pattern wrapped to a type, with its sign bit extended."""
    return Bits(fit(x.ones, type_), fit(x.unknown, type_))


def join(patterns: Iterable[Bits]) -> Bits:
    """Return what is known of a value that fits one of the patterns."""
    always, possible = -1, 0
    for x in patterns:
        always, possible = always & x.ones, possible | x.possible
    return Bits(always & possible, possible & ~always)


def meet(a: Bits, b: Bits) -> Bits:
    """Return what is known of a value that fits both patterns."""
    return Bits(a.ones | b.ones, a.unknown & b.unknown)


def are_apart(a: Bits, b: Bits) -> bool:
    """Whether no number fits both patterns."""
    return bool((a.ones ^ b.ones) & ~(a.unknown | b.unknown))


def of_interval(x: Interval) -> Bits:
    """Return the leading bits that all the integers of an interval share."""
    differing = int(x.low) ^ int(x.high)
    unknown = -1 if differing < 0 else (1 << differing.bit_length()) - 1
    return Bits(int(x.low) & ~unknown, unknown)


def interval_of(x: Bits, type_: Type) -> Interval:
    """Return the least interval that holds a fitted pattern."""
    if x.unknown >= 0:
        return Interval(x.ones, x.possible)
    least, greatest = type_.limits
    return Interval(x.ones | least, x.possible & greatest)


def invert(x: Bits) -> Bits:
    """Return the pattern of `~x`."""
    return Bits(~x.possible, x.unknown)


def both(a: Bits, b: Bits) -> Bits:
    """Return the pattern of `a & b`."""
    ones = a.ones & b.ones
    return Bits(ones, a.possible & b.possible & ~ones)


def either(a: Bits, b: Bits) -> Bits:
    """Return the pattern of `a | b`."""
    ones = a.ones | b.ones
    return Bits(ones, (a.unknown | b.unknown) & ~ones)


def differing(a: Bits, b: Bits) -> Bits:
    """Return the pattern of `a ^ b`."""
    unknown = a.unknown | b.unknown
    return Bits((a.ones ^ b.ones) & ~unknown, unknown)


def shifted(x: Bits, count: int) -> Bits:
    """Return the pattern of `x << count`, or for a negative count that of `x >> -count`."""
    if count < 0:
        return Bits(x.ones >> -count, x.unknown >> -count)
    return Bits(x.ones << count, x.unknown << count)


def add(a: Bits, b: Bits) -> Bits:
    """Return the pattern of `a + b`. A carry is known where the least and the greatest sum agree on it."""
    least = a.ones + b.ones
    unknown = (least ^ (a.possible + b.possible)) | a.unknown | b.unknown
    return Bits(least & ~unknown, unknown)


def negate(x: Bits) -> Bits:
    """Return the pattern of `-x`."""
    return add(invert(x), Bits(1))


def multiply(a: Bits, b: Bits, width: int) -> Bits:
    """Return the low `width` bits of the pattern of `a * b`, by long multiplication."""
    if a.possible.bit_count() > b.possible.bit_count() or a.possible < 0:
        a, b = b, a
    product = Bits(a.ones * b.ones)
    for at in range(width):
        if a.possible >> at & 1:
            product = add(product, Bits(0, (b.unknown if a.ones >> at & 1 else b.possible) << at))
        if ~product.unknown % (1 << width) >> at == 0:  # later rows reach no bit that is still known
            break
    return product
