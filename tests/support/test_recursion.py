"""The recursion limit is the caller's again after every public function."""

import sys
from contextlib import suppress

import pytest

import rewriter

DEEP = "(" * 250 + "a * 1.0" + ")" * 250
SHADER = f"float f(float a) {{ return {DEEP}; }}"


@pytest.mark.parametrize(
    "call",
    [
        lambda: rewriter.simplify(DEEP, explain=True),
        lambda: rewriter.simplify(DEEP + "+"),
        lambda: rewriter.equal(DEEP, "a"),
        lambda: rewriter.optimize(SHADER),
    ],
)
def test_the_limit_is_restored(call):
    before = sys.getrecursionlimit()
    assert before < 5000
    with suppress(rewriter.SourceError):
        call()
    assert sys.getrecursionlimit() == before
