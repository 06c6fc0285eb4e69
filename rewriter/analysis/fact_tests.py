"""Recognises the ways in which plain GLSL says that a float is whole, or that a vector has unit length."""

from typing import NamedTuple

from rewriter.ir.node import Node
from rewriter.ir.operator import Operator
from rewriter.ir.operators.arithmetic import ADD, MOD, NEG
from rewriter.ir.operators.common import FRACT, IS_NAN, ROUNDINGS
from rewriter.ir.operators.geometric import DOT, LENGTH
from rewriter.ir.operators.logic import ALL, EQ, GE, LE, NE, NOT, OR
from rewriter.ir.operators.structure import SPLAT


class WholeTest(NamedTuple):
    """A condition that holds exactly where a finite value is whole, and what it makes of other values."""

    subject: Node
    accepts_infinity: bool = False
    accepts_nan: bool = False


def whole_test(condition: Node) -> WholeTest | None:
    """Recognise `fract(x) == 0`, `floor(x) == x` and their variants, each also with `|| isnan(x)`."""
    if condition.op is OR:
        for one, other in (condition.args, condition.args[::-1]):
            if (test := whole_test(one)) and other.op is IS_NAN and other.args[0] is test.subject:
                return test._replace(accepts_nan=True)
    for a, b in _equated(condition):
        if _rounds(a, b):
            return WholeTest(b, accepts_infinity=True)
        if b.is_all(0) and (subject := _whose_fraction(a)):
            return WholeTest(subject)
    if condition.op in (LE, GE):
        lesser, greater = condition.args if condition.op is LE else condition.args[::-1]
        if lesser.op is FRACT and greater.is_all(0):
            return WholeTest(lesser.args[0])
    return None


def unit_test(condition: Node) -> Node | None:
    """Recognise `length(v) == 1` and `dot(v, v) == 1`, and return `v`."""
    for a, b in _equated(condition):
        is_norm = a.op is LENGTH or (a.op is DOT and a.args[0] is a.args[1])
        if is_norm and b.is_all(1):
            return a.args[0]
    return None


def _equated(condition: Node) -> list[tuple[Node, ...]]:
    """The two sides of an equation, in both orders."""
    wanted: Operator = EQ
    while condition.op in (ALL, SPLAT):
        condition = condition.args[0]
    if condition.op is NOT:
        condition, wanted = condition.args[0], NE
    return [condition.args, condition.args[::-1]] if condition.op is wanted else []


def _rounds(rounded: Node, x: Node) -> bool:
    return rounded.op in ROUNDINGS and rounded.args[0] is x


def _whose_fraction(node: Node) -> Node | None:
    """`x`, for `fract(x)`, `mod(x, 1)` and `x - floor(x)`."""
    if node.op is FRACT or (node.op is MOD and node.args[1].is_all(1)):
        return node.args[0]
    for a, b in (node.args, node.args[::-1]) if node.op is ADD else ():
        if b.op is NEG and _rounds(b.args[0], a):
            return a
    return None
