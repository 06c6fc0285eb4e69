"""Integers, as bit-vectors."""

from collections.abc import Sequence
from typing import Any

import z3

from rewriter.ir.numbers import Number, fit
from rewriter.ir.types import Type
from rewriter.soundness.proof.terms import Formula, NumericTerm, Sort, Term, applied


class Integers(Sort):
    """The bit-vectors of one integer type."""

    def __init__(self, type_: Type) -> None:
        self.type, self.bits, self.is_signed = type_, type_.bits, type_.kind == "int"

    def constant(self, x: Number) -> "Integer":
        return Integer(self, z3.BitVecVal(x, self.bits))

    def uninterpreted(self, name: str, operands: Sequence[Term] = ()) -> "Integer":
        return Integer(self, applied(name, z3.BitVecSort(self.bits), operands))

    def converted(self, x: Any) -> "Integer":
        if not isinstance(x, Integer):
            return Integer(self, x.truncated_to(self))
        if x.sort.bits == self.bits:
            return Integer(self, x.word)
        extend = z3.SignExt if x.sort.is_signed else z3.ZeroExt
        return Integer(self, z3.Extract(self.bits - 1, 0, extend(self.bits, x.word)))


class Integer(NumericTerm):
    """A signed or unsigned integer, whose arithmetic wraps."""

    def __init__(self, sort: Integers, word: Formula) -> None:
        super().__init__(sort, word)
        self.word = word

    def value_in(self, model: z3.ModelRef) -> Number:
        return fit(model.eval(self.word, model_completion=True).as_long(), self.sort.type)

    def _with(self, word: Formula) -> "Integer":
        return Integer(self.sort, word)

    def __neg__(self) -> "Integer":
        return self._with(-self.word)

    def __add__(self, other: Any) -> "Integer":
        return self._with(self.word + self.coerce(other).word)

    def __mul__(self, other: Any) -> "Integer":
        return self._with(self.word * self.coerce(other).word)

    def __truediv__(self, other: "Integer") -> "Integer":
        return self._with(self.word / other.word if self.sort.is_signed else z3.UDiv(self.word, other.word))

    def __mod__(self, other: "Integer") -> "Integer":
        """GLSL defines it for no negative operand."""
        return self._with(z3.URem(self.word, other.word))

    def __lt__(self, other: Any) -> Formula:
        word = self.coerce(other).word
        return self.word < word if self.sort.is_signed else z3.ULT(self.word, word)

    def __invert__(self) -> "Integer":
        return self._with(~self.word)

    def __and__(self, other: "Integer") -> "Integer":
        return self._with(self.word & other.word)

    def __or__(self, other: "Integer") -> "Integer":
        return self._with(self.word | other.word)

    def __xor__(self, other: "Integer") -> "Integer":
        return self._with(self.word ^ other.word)

    def __lshift__(self, count: "Integer") -> "Integer":
        return self._with(self.word << self.sort.converted(count).word)

    def __rshift__(self, count: "Integer") -> "Integer":
        by = self.sort.converted(count).word
        return self._with(self.word >> by if self.sort.is_signed else z3.LShR(self.word, by))

    def trunc(self) -> "Integer":
        """Return the integer itself, so that formulas for floats apply to it too."""
        return self

    def bits(self) -> list[Formula]:
        """Return whether each bit is set, from the lowest up."""
        return [z3.Extract(at, at, self.word) == 1 for at in range(self.sort.bits)]

    def reversed(self) -> "Integer":
        """Reverse the order of the bits."""
        return self._with(z3.Concat([z3.Extract(at, at, self.word) for at in range(self.sort.bits)]))

    def as_real(self) -> Formula:
        """Return the value as a Z3 real."""
        return z3.ToReal(z3.BV2Int(self.word, self.sort.is_signed))
