"""Loads and parallel copies, as stores."""

from rewriter.emit.out_of_ssa import leave_ssa
from rewriter.ir.program import Copies, Load, Merge, Return, Store
from tests.support.lowering import LANGUAGE, ONE, OUT, A, B, printed, temporary


def translated(*statements):
    return printed(leave_ssa(statements, LANGUAGE, keeps_names=True))


def test_a_load_becomes_a_store_to_a_temporary():
    old = temporary()
    assert translated(Load(old, OUT), Store(OUT, A), Return(old)) == "var t0 = out; out = a; return t0;"


def test_a_copy_waits_for_those_that_read_its_target():
    x, y = temporary("x"), temporary("y")
    assert translated(Copies({x: A, y: B}), Merge((x, y)), Copies({x: ONE, y: x})).endswith("y = x; x = 1;")


def test_a_swap_goes_through_a_temporary():
    x, y = temporary("x"), temporary("y")
    text = translated(Copies({x: A, y: B}), Merge((x, y)), Copies({x: y, y: x}))
    assert text.endswith("var t0 = y; y = x; x = t0;")
