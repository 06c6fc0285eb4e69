"""Which variables are merged."""

from rewriter.emit.coalesce import coalesce
from rewriter.ir.program import LOCAL, RESULT, Return, Store, Variable
from rewriter.ir.types import INT
from tests.support.lowering import A, B, add, mul, printed


def versions(name):
    source = Variable(name, INT, LOCAL)
    return source.version(RESULT).leaf, source.version(RESULT).leaf


def test_versions_that_do_not_interfere_are_merged():
    old, new = versions("x")
    block = [Store(old, A), Store(new, mul(old, B)), Return(new)]
    assert printed(coalesce(block, [])) == "var x = a; x = x * b; return x;"


def test_versions_that_are_live_together_stay_apart():
    old, new = versions("x")
    block = [Store(old, A), Store(new, mul(old, B)), Return(add(old, new))]
    assert printed(coalesce(block, [])) == "var x = a; var x_1 = x * b; return x + x_1;"


def test_a_parameter_is_assigned_only_if_it_may_be():
    new = A.detail.version(RESULT).leaf
    block = [Store(new, mul(A, B)), Return(new)]
    assert printed(coalesce(block, [A.detail])) == "a = a * b; return a;"
    assert printed(coalesce(block, [])) == "var a_1 = a * b; return a_1;"
