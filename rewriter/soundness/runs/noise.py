"""Arithmetic that departs from IEEE 754 at random, as far as a mode lets a rewrite depart from it."""

import math
from random import Random

from rewriter.ir.interpret import Arithmetic, ieee
from rewriter.ir.node import ROUNDING, SPECIALS
from rewriter.ir.numbers import MANTISSA_BITS, SMALLEST_NORMAL, Number


def noisy(mode: int, seed: int) -> Arithmetic:
    random = Random(seed)

    def disturbed(x: Number, bits: int) -> Number:
        rounded, digits = ieee(x, bits), MANTISSA_BITS[bits]
        if mode & SPECIALS and x == 0:
            return ieee(random.choice((0.0, -0.0)), bits)
        overflows = math.isinf(rounded) and (mode & SPECIALS or math.isfinite(x))
        if overflows or (mode & ROUNDING and 0 < abs(x) < SMALLEST_NORMAL[bits]):
            return ieee(random.uniform(-9, 9), bits)  # no rule is held to what follows from these
        has_few_digits = math.ldexp(math.frexp(x)[0], digits // 2).is_integer()  # so it was hardly rounded
        if has_few_digits or not mode & ROUNDING:
            return rounded
        return ieee(float(x) * (1 + math.ldexp(random.uniform(-2, 2), -digits)), bits)

    return disturbed
