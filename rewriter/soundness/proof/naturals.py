"""Restates bit-vectors as natural numbers, since a bit-blasted division is too hard for Z3."""

import math
from collections.abc import Callable, Sequence

import z3

from rewriter.soundness.proof.terms import Formula, Inexpressible, all_of

_LOGIC: dict[int, Callable[..., Formula]] = {
    z3.Z3_OP_AND: z3.And,
    z3.Z3_OP_OR: z3.Or,
    z3.Z3_OP_XOR: z3.Xor,
    z3.Z3_OP_NOT: z3.Not,
    z3.Z3_OP_IMPLIES: z3.Implies,
    z3.Z3_OP_ITE: z3.If,
    z3.Z3_OP_EQ: lambda a, b: a == b,
}


def in_naturals(formula: Formula) -> Formula:
    """Restate a formula over the naturals. It has a model if the original does, in other variables."""
    naturals, restated, pending = _Naturals(), dict[int, Formula](), [formula]
    while pending:
        term = pending.pop()
        operands = term.children()
        if missing := [x for x in operands if x.get_id() not in restated]:
            pending += [term, *missing]
        elif term.get_id() not in restated:
            restated[term.get_id()] = naturals.restated(term, [restated[x.get_id()] for x in operands])
    return all_of([restated[formula.get_id()], *naturals.facts])


class _Naturals:
    def __init__(self) -> None:
        self.facts: list[Formula] = []
        self._divisions: dict[tuple[int, int], tuple[Formula, Formula]] = {}

    def restated(self, term: Formula, operands: Sequence[Formula]) -> Formula:
        kind = term.decl().kind()
        if kind in _LOGIC:
            return _LOGIC[kind](*operands)
        if z3.is_bv_value(term):
            return z3.IntVal(term.as_long())
        if not operands and z3.is_bool(term):
            return term
        if not operands and z3.is_bv(term):
            self.facts.append((unknown := self._unknown()) < 2 ** term.size())
            return unknown
        if operands and z3.is_bv(term.arg(0)):
            return self._arithmetic(kind, operands, 2 ** term.arg(0).size())
        raise Inexpressible("it is not about integers")

    def _arithmetic(self, kind: int, operands: Sequence[Formula], modulus: int) -> Formula:
        def wrapped(x: Formula) -> Formula:
            return z3.If(x < modulus, x, x % modulus)

        def negated(x: Formula) -> Formula:
            return z3.If(x == 0, 0, modulus - x)

        def signed(x: Formula) -> Formula:
            return z3.If(x < modulus // 2, x, x - modulus)

        match kind, operands:
            case z3.Z3_OP_BADD, _:
                return wrapped(sum(operands))
            case z3.Z3_OP_BMUL, _:
                return wrapped(math.prod(operands))
            case z3.Z3_OP_BNEG, [a]:
                return negated(a)
            case z3.Z3_OP_BUDIV, [a, b]:
                return self._division(a, b)[0]
            case z3.Z3_OP_BUREM, [a, b]:
                return self._division(a, b)[1]
            case z3.Z3_OP_BSDIV, [a, b]:
                size, _ = self._division(z3.Abs(signed(a)), z3.Abs(signed(b)))
                quotient = z3.If((signed(a) < 0) == (signed(b) < 0), size, negated(size))
                # Where `a % b` is defined, the two then share a division.
                return z3.If((signed(a) >= 0) & (signed(b) >= 0), self._division(a, b)[0], quotient)
            case z3.Z3_OP_ULT, [a, b]:
                return a < b
            case (z3.Z3_OP_SLT, [a, b]) | (z3.Z3_OP_SGT, [b, a]):
                return signed(a) < signed(b)
        raise Inexpressible("it is about bits")

    def _division(self, a: Formula, b: Formula) -> tuple[Formula, Formula]:
        """Return a quotient and a remainder.

        Their equation holds for a zero divisor too, so Z3 can substitute it without a case split.
        """
        key = a.get_id(), b.get_id()  # the facts hold both terms
        if key not in self._divisions:
            self._divisions[key] = quotient, rest = self._unknown(), self._unknown()
            self.facts += [a == quotient * b + rest, z3.Implies(b > 0, (rest < b) & (quotient <= a))]
        return self._divisions[key]

    def _unknown(self) -> Formula:
        self.facts.append((unknown := z3.Int(f"natural {len(self.facts)}")) >= 0)
        return unknown
