"""Restates tests that round as equivalent ones that do not, so that a proof over the reals can use them."""

from rewriter.analysis.fact_tests import whole_test
from rewriter.ir.node import Node, apply, filled
from rewriter.ir.operators.arithmetic import MUL
from rewriter.ir.operators.common import FLOOR, IS_INF
from rewriter.ir.operators.logic import AND, COMPARISONS, EQ, GT, NOT, OR


def without_rounding(test: Node) -> Node:
    """Return a test that is true of the same floats as `fract(x) == 0` or `x * x == x`, or else the node."""
    if test.op not in COMPARISONS or test.args[0].type.kind != "float":
        return test
    equal, either, both = (test.head._replace(op=op) for op in (EQ, OR, AND))
    if whole := whole_test(test):
        x = whole.subject
        is_whole = equal(apply(FLOOR, x.type, x), x)
        is_finite = apply(NOT, test.type, apply(IS_INF, test.type, x))
        return is_whole if whole.accepts_infinity else both(is_whole, is_finite)
    for square, x in (test.args, test.args[::-1]) if test.op is EQ else ():
        if square.op is MUL and square.args == (x, x):
            zero, one = filled(x.type, 0), filled(x.type, 1)
            is_infinite = both(apply(IS_INF, test.type, x), apply(GT, test.type, x, zero))
            return either.joining([equal(x, zero), equal(x, one), is_infinite])
    return test
