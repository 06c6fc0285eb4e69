"""Runs that depart from IEEE 754 at random, as far as a mode lets a rewrite depart from it."""

import math
from collections.abc import Sequence
from random import Random

from rewriter.ir.interpret import Evaluation, ieee, step
from rewriter.ir.node import ROUNDING, SPECIALS, Node
from rewriter.ir.numbers import MANTISSA_BITS, SMALLEST_NORMAL, Number
from rewriter.ir.operator import each_of
from rewriter.ir.operators.arithmetic import DIV, MUL
from rewriter.ir.operators.common import LDEXP
from rewriter.ir.operators.structure import CONVERT
from rewriter.ir.operators.transcendental import EXP, EXP2, POW
from rewriter.soundness.runs.approximated import with_error
from rewriter.soundness.runs.environment import RandomEnvironment
from rewriter.soundness.runs.run import SCALES, Run, Subject
from rewriter.soundness.runs.sites import FROM_BITS

NEVER_ZERO = (MUL, DIV, EXP, EXP2, POW, LDEXP, CONVERT)  # over the reals, unless an operand is


class NoisyRun(Run):
    """A run whose float results are perturbed at random, within what the mode allows."""

    def __init__(self, subject: Subject, environment: RandomEnvironment, mode: int, seed: int) -> None:
        super().__init__(subject, environment, arithmetic=self._disturbed)
        self._mode, self._noise = mode, Random(seed)

    def computed(self, node: Node, operands: Sequence[Evaluation]) -> Evaluation:
        """Evaluate an operation, and under `rounding` make an overflow or underflow arbitrary.

        Only the operands tell whether a zero or an infinity is a number that left the range of floats.
        """
        evaluation = with_error(node, super().computed(node, operands), self._subject.errors, self._noise)
        value, defined = evaluation
        if not (self._mode & ROUNDING and defined and node.type.kind == "float") or node.op.moves:
            return evaluation
        if node.op in FROM_BITS and any(x and not 1e-9 < abs(x) < 1e9 for x in step(node, operands).value):
            self._fail("reads a random integer as a float")  # which any new product takes out of range
        if all(x and not math.isinf(x) for x in value):
            return evaluation
        given = [x.value for x in operands]
        if node.op.componentwise:
            return Evaluation(each_of(self._within_range)(node, value, *given))
        return Evaluation(
            tuple(self._within_range(node, x, *(y for own in given for y in own)) for x in value)
        )

    def _within_range(self, node: Node, result: Number, *operands: Number) -> Number:
        underflows = result == 0 and node.op in NEVER_ZERO and all(operands)
        has_left = (underflows or math.isinf(result)) and all(map(math.isfinite, operands))
        return arbitrary_float(self._noise, node.type.bits) if has_left else result

    def _disturbed(self, x: Number, bits: int) -> Number:
        rounded, digits = ieee(x, bits), MANTISSA_BITS[bits]
        if self._mode & SPECIALS and x == 0:
            return ieee(self._noise.choice((0.0, -0.0)), bits)
        overflows = math.isinf(rounded) and (self._mode & SPECIALS or math.isfinite(x))
        if overflows or (self._mode & ROUNDING and 0 < abs(x) < SMALLEST_NORMAL[bits]):
            return arbitrary_float(self._noise, bits)
        has_few_digits = math.ldexp(math.frexp(x)[0], digits // 2).is_integer()  # so it was hardly rounded
        if has_few_digits or not self._mode & ROUNDING:
            return rounded
        return ieee(float(x) * (1 + math.ldexp(self._noise.uniform(-2, 2), -digits)), bits)


def arbitrary_float(random: Random, bits: int) -> Number:
    """Return any float, since no rule preserves what follows from an overflow or underflow."""
    return ieee(random.uniform(-9, 9) * random.choice(SCALES), bits)
