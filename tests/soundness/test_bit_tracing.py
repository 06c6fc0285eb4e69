"""Comparing one traced bit proves what comparing words cannot, and nothing false."""

import pytest
import z3

from rewriter.soundness.proof.bit_tracing import agree_in_one_bit
from rewriter.soundness.proof.prove import prove_rule
from rewriter.soundness.verdict import Verdict

X, Y, M, N = z3.BitVecs("x y m n", 4)


@pytest.mark.parametrize(
    "word",
    [X << N, X >> N, z3.LShR(X, N), ~(X << M) >> N, z3.LShR(X & Y, M) ^ (X + Y) << N, z3.If(M < N, X | Y, X)],
    ids=str,
)
def test_a_traced_bit_is_the_words_own(word):
    copy, solver = z3.BitVec("copy", 4), z3.SimpleSolver()
    solver.add(copy == word, ~agree_in_one_bit(word, copy))
    assert solver.check() == z3.unsat


@pytest.mark.parametrize(
    "text",
    [
        "(x << n) >> n => x  for uint x, int n  if n == 1",  # wrong in the top bit alone
        "(x >> n) << n => x  for uint x, int n  if n == 1",
        "bitfieldExtract(x, at, n) => int(bitfieldExtract(uint(x), at, n))  for int x",
    ],
)
def test_a_difference_in_any_bit_is_found(stated, text):
    rule = stated(text)
    assert prove_rule(rule.rule, rule.rulebook).verdict is Verdict.REFUTED
