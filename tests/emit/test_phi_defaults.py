"""Which copies move to before their branch."""

from rewriter.emit.phi_defaults import hoist_phi_defaults
from rewriter.ir.program import Copies, If
from tests.support.lowering import ZERO, A, B, P, mul, temporary

X = temporary("x")


def test_a_default_that_costs_nothing_moves():
    branch = If(P, [Copies({X: A})], [Copies({X: ZERO})])
    assert hoist_phi_defaults([branch]) == [Copies({X: ZERO}), If(P, [Copies({X: A})], [])]


def test_a_default_that_computes_stays():
    branch = If(P, [Copies({X: A})], [Copies({X: mul(A, B)})])
    assert hoist_phi_defaults([branch]) == [branch]
