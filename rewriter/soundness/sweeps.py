"""Systematic series of numbers, for rules that are wrong only at isolated values or at one scale."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from random import Random

from rewriter.ir.numbers import SMALLEST_NORMAL, Number, fit, next_float
from rewriter.ir.types import Type

_FIELD_WIDTHS = (8, 16, 32)
_RANDOM_BACKGROUNDS = 3
_ROOTS = 32
_SMALL_FLOATS = 128  # whole numbers, and as many halves
_USUAL_BINADES = 32  # on either side of 1


def near_powers_of_two(element: Type) -> list[Number]:
    """Return every power of two of a type with its two neighbours, and for an integer their negatives."""
    if element.kind != "float":
        near = ((1 << k) + step for k in range(element.bits) for step in (-1, 0, 1))
        return _distinct((sign * x for x in near for sign in (1, -1)), element)
    powers = [2.0**k for k in _exponents(element)]
    return [*powers, *(next_float(x, element.bits, upward) for x in powers for upward in (False, True))]


def near_squares_and_cubes(element: Type, bounds: Sequence[int], random: Random) -> list[Number]:
    """Return random squares and cubes below each bound and the type's limit, with the integer below each."""
    powers = (
        random.randint(0, int(limit ** (1 / exponent))) ** exponent
        for limit in (*(x for x in bounds if x > 0), element.limits[1])
        for exponent in (2, 3)
        for _ in range(_ROOTS)
    )
    return _distinct((x - step for x in powers for step in (0, 1)), element)


def field_patterns(element: Type, bounds: Sequence[int], random: Random) -> list[Number]:
    """Return integers that have an edge value in one byte, half-word or word.

    The other bits are zeros, ones, random, or those of a number between two of the rule's `bounds`.
    """
    backgrounds = [0, -1, *(random.getrandbits(element.bits) for _ in range(_RANDOM_BACKGROUNDS))]
    backgrounds += [random.randint(low, high) for low, high in pairwise(bounds)]
    patterns = (
        background & ~((1 << width) - 1 << offset) | field % (1 << width) << offset
        for width in _FIELD_WIDTHS
        if width < element.bits
        for offset in range(0, element.bits, width)
        for field in (0, 1, -1, -2, *((1 << width - 1) + step for step in (-1, 0, 1)))
        for background in backgrounds
    )
    return _distinct(patterns, element)


def every_byte(element: Type) -> list[Number]:
    """Return each of the 256 bytes in each position of an integer, and in all positions at once."""
    units = [1 << offset for offset in range(0, element.bits, 8)]
    return _distinct((byte * unit for unit in (*units, sum(units)) for byte in range(256)), element)


def between_bounds(bounds: Sequence[int], is_allowed: Callable[[int], bool], most: int) -> list[int]:
    """Return about `most` of the integers between neighbouring bounds: all of them, or those at the ends.

    An interval is left out unless `is_allowed` holds at its middle or next to an end.
    """
    spans = [range(low, high + 1) for low, high in pairwise(bounds)]
    spans = [x for x in spans if any(map(is_allowed, (x[1], (x[0] + x[-1]) // 2, x[-2])))]
    numbers: list[int] = []
    for at, span in enumerate(sorted(spans, key=lambda span: span.stop - span.start)):
        half = max(most - len(numbers), 0) // (len(spans) - at) // 2 + 1
        numbers += span if span.stop - span.start <= 2 * half else [*span[:half], *span[-half:]]
    return numbers


def small_floats() -> list[Number]:
    """Return the first whole numbers and the halves between them."""
    return [k / 2 for k in range(2 * _SMALL_FLOATS)]


def every_scale(element: Type, random: Random) -> list[Number]:
    """Return a random float of each sign in each binade, and more of them in the binades near 1."""
    exponents = _exponents(element)
    usual = [k for k in exponents if abs(k) <= _USUAL_BINADES]
    return [
        fit(math.ldexp(sign * random.uniform(1, 2), k), element)
        for k in (*exponents, *usual * (len(exponents) // len(usual)))
        for sign in (1, -1)
    ]


def _exponents(element: Type) -> range:
    least = int(math.log2(SMALLEST_NORMAL[element.bits]))
    return range(least, 2 - least)


def _distinct(numbers: Iterable[int], element: Type) -> list[Number]:
    return list(dict.fromkeys(fit(x, element) for x in numbers))
