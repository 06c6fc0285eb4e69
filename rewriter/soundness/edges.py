"""Edge values: the numbers at which rules most often go wrong."""

import math
from collections.abc import Iterable
from functools import cache

from rewriter.ir.numbers import MANTISSA_BITS, SMALLEST_NORMAL, Number, fit, next_float
from rewriter.ir.types import Type


@cache
def main_edges(element: Type) -> list[Number]:
    """Return the main edge values of a type, simplest first. They are few enough to combine fully."""
    if element.kind == "float":
        largest = next_float(math.inf, element.bits, upward=False)
        return _distinct([0, 1, -1, 3, 0.1, -0.0, math.inf, -math.inf, math.nan, largest], element)
    top_bit = 1 << element.bits - 1
    return _distinct([0, 1, -1, 2, 3, -2, element.bits - 1, top_bit - 1, top_bit], element)


@cache
def edges(element: Type, constants: tuple[Number, ...] = ()) -> list[Number]:
    """Return the main edge values, then the type's others, then these constants with their neighbours."""
    bits = element.bits
    if element.kind == "float":
        whole = 2.0 ** MANTISSA_BITS[bits]  # from here on, every float is an integer
        extremes = [next_float(0, bits, True), SMALLEST_NORMAL[bits], next_float(math.inf, bits, False)]
        magnitudes = [2, 0.5, 1.5, 2.5, 4, 7, 0.7, 100, whole - 0.5, 2 * whole, 2.0**31, 2.0**32, *extremes]
        magnitudes += [math.sqrt(x) for x in extremes]
        centres = [fit(x, element) for x in (1, *constants)]
        near = [next_float(x, bits, upward) for x in centres for upward in (False, True)]
    else:
        magnitudes = [4, 5, 7, 8, 16, 100, 255, bits // 2, bits, bits + 1, 1 << bits // 2, 1 << bits - 2]
        centres = [int(x) for x in (1 << bits - 1, *constants) if math.isfinite(x)]
        near = [x + step for x in centres for step in (-1, 1)]
    signed = [sign * x for x in (*magnitudes, *centres, *near) for sign in (1, -1)]
    return _distinct([*main_edges(element), *signed], element)


def constant_edges(element: Type, constants: tuple[Number, ...]) -> list[Number]:
    """Return a rule's constants, converted to this type where it can hold them."""
    return _distinct((x for x in constants if element.kind == "float" or math.isfinite(x)), element)


def neighbour(x: Number, element: Type, upward: bool) -> Number:
    """Return the next value of the type above or below `x`. A NaN is its own neighbour."""
    if element.kind == "float":
        return next_float(x, element.bits, upward) if x == x else x
    return fit(x + (1 if upward else -1), element)


def _distinct(numbers: Iterable[Number], element: Type) -> list[Number]:
    fitted = (fit(x, element) for x in numbers)
    return list({repr(x): x for x in fitted}.values())  # by spelling, which tells the zeros apart
