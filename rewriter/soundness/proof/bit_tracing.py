"""Traces one bit of an integer back through shifts and masks.

Z3 is slow to compare whole words that are shifted by unknown counts. One bit needs only sums of the counts.
"""

import operator
from functools import reduce

import z3

from rewriter.soundness.proof.terms import Formula

_BITWISE = {z3.Z3_OP_BAND: operator.and_, z3.Z3_OP_BOR: operator.or_, z3.Z3_OP_BXOR: operator.xor}


def agree_in_one_bit(a: Formula, b: Formula) -> Formula:
    """Whether two words agree in a bit of the solver's choice. It can be false whenever they differ."""
    at = z3.BitVec("the bit", a.size()) & (a.size() - 1)
    return _bit(a, at) == _bit(b, at)


def _bit(word: Formula, at: Formula) -> Formula:
    """Whether the bit is set, at a position that is less than the width."""
    top = word.size() - 1
    match word.decl().kind(), word.children():
        case kind, operands if kind in _BITWISE:
            return reduce(_BITWISE[kind], (_bit(x, at) for x in operands))
        case z3.Z3_OP_BNOT, [x]:
            return ~_bit(x, at)
        case z3.Z3_OP_ITE, [condition, yes, no]:
            return z3.If(condition, _bit(yes, at), _bit(no, at))
        case z3.Z3_OP_BSHL, [x, count]:
            return z3.ULE(count, at) & _bit(x, (at - count) & top)
        case z3.Z3_OP_BLSHR, [x, count]:
            return z3.ULE(count, top - at) & _bit(x, (at + count) & top)
        case z3.Z3_OP_BASHR, [x, count]:
            return _bit(x, z3.If(z3.ULE(count, top - at), at + count, top) & top)
    return z3.Extract(0, 0, z3.LShR(word, at)) == 1
