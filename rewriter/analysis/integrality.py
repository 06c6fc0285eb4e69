"""Integrality analysis: which floats have no fractional part, as `floor(a) + floor(b)` has none.

Rounding a whole number gives a whole number, so sums and products of them are whole at any precision.
"""

from collections.abc import Sequence
from functools import cached_property

from rewriter.analysis.fact_tests import whole_test
from rewriter.analysis.on_demand import OnDemand
from rewriter.ir.intervals import MAY_BE_UNDEFINED, TRUE, Interval
from rewriter.ir.node import Node
from rewriter.ir.operators.arithmetic import ADD, FMA, MUL, NEG
from rewriter.ir.operators.common import ABS, CLAMP, MAX, MIN, MIX, ROUNDINGS, SIGN, STEP
from rewriter.ir.operators.geometric import DOT
from rewriter.ir.operators.logic import SELECT
from rewriter.ir.operators.structure import AT_PRECISION, CONSTRUCT, CONVERT, SPLAT, SWIZZLE

_MOVES = (SPLAT, SWIZZLE, CONSTRUCT)
# `mod` is not here: a driver may compute it as `y * fract(x / y)`.
_KEEPS_WHOLE = (NEG, ABS, ADD, MUL, FMA, MIX, MIN, MAX, CLAMP, SELECT, CONVERT, AT_PRECISION)


class Integrality(OnDemand[tuple[bool, ...]]):
    """For each component of each node, whether it is a whole number wherever it is finite."""

    follows = (*_MOVES, *_KEEPS_WHOLE, DOT)

    def _inputs(self, node: Node) -> Sequence[Node]:
        return super()._inputs(node) if node.type.kind == "float" else ()

    def _computed(self, node: Node, inputs: Sequence[tuple[bool, ...]]) -> tuple[bool, ...]:
        size = node.type.size
        if node.type.kind != "float" or node.op in (*ROUNDINGS, SIGN, STEP) or node in self._assumed:
            return (True,) * size
        range_ = self._ranges.of(node)
        if not inputs or (node.op is CLAMP and any(x.taint == MAY_BE_UNDEFINED for x in range_)):
            derived: Sequence[bool] = [False] * size
        elif node.op.evaluate and node.op in _MOVES:
            derived = node.op.evaluate(node, *inputs)
        elif node.op is DOT:
            derived = [all(map(all, inputs))]
        else:
            derived = list(map(all, zip(*(x * size if len(x) == 1 else x for x in inputs))))
        return tuple(is_whole or _is_one_integer(x) for is_whole, x in zip(derived, range_))

    @cached_property
    def _assumed(self) -> set[Node]:
        holding = (node for node, range_ in self._ranges.facts.items() if set(range_) == {TRUE})
        return {test.subject for test in map(whole_test, holding) if test}


def _is_one_integer(x: Interval) -> bool:
    return x.low == x.high and x.low % 1 == 0
