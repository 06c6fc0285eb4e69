"""Finds where a function of one number changes sign, among the values of a type."""

import math
from collections.abc import Callable

from rewriter.ir.numbers import MANTISSA_BITS, Number, bits_to_float, fit, float_to_bits
from rewriter.ir.types import Type

_DESCENT_STEPS = 48


def is_crossed(before: Number, after: Number) -> bool:
    """Whether a function that went from `before` to `after` reached or crossed zero."""
    return bool(after == 0 or after < 0 < before or before < 0 < after)


def descended(gap: Callable[[Number], Number], start: Number, element: Type) -> Number:
    """Descend from `start` until `gap` changes sign or is as near to zero as it gets, and return where."""
    rank, least, growth = _rank(start, element), gap(start), 2
    stride, end = 1, 1 << element.bits
    if element.kind == "float":
        stride, end = 1 << MANTISSA_BITS[element.bits] - 2, _rank(math.inf, element)
    for _ in range(_DESCENT_STEPS):
        for trial in (min(rank + stride, end), max(rank - stride, -end)):
            found = gap(_ranked(trial, element))
            if is_crossed(least, found):
                return _ranked(trial, element)
            if abs(found) < abs(least):
                rank, least, stride = trial, found, growth * stride
                break
        else:  # the bottom is within a stride
            stride, growth = stride // 2, 1
        if not stride:
            break
    return _ranked(rank, element)


def root_of(gap: Callable[[Number], Number], numbers: list[Number], element: Type) -> Number:
    """Bisect for where `gap` is zero or changes sign among these numbers. Failing that, return the last."""
    by_sign: dict[bool, Number] = {}
    for number in numbers:
        if (found := gap(number)) == 0:
            return number
        if found == found and number == number:
            by_sign[found > 0] = number
    if len(by_sign) < 2:
        return numbers[-1]
    under, over = _rank(by_sign[False], element), _rank(by_sign[True], element)
    while abs(over - under) > 1:
        middle = (under + over) // 2
        under, over = (under, middle) if gap(_ranked(middle, element)) >= 0 else (middle, over)
    return _ranked(over, element)


def _rank(x: Number, element: Type) -> int:
    """The position of a number among those of its type, counted from zero."""
    if element.kind != "float":
        return int(x)
    return float_to_bits(abs(x), element.bits) * (-1 if x < 0 else 1)


def _ranked(rank: int, element: Type) -> Number:
    if element.kind != "float":
        return fit(rank, element)
    return math.copysign(bits_to_float(abs(rank), element.bits), rank)
