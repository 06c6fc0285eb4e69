"""Specialisation: replaces each read of an input that the assumptions fix with its value.

    pow(c, u.gamma)   ->   pow(c, 2.0)      given   u.gamma == 2.0

It comes before the other passes, so that they can count loops and fold what the constants reach.
"""

from collections.abc import Mapping

from rewriter.ir.aggregates import part
from rewriter.ir.intervals import Interval, Range
from rewriter.ir.node import SPECIALS, Node, apply, constant
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.structure import CONSTRUCT, SWIZZLE
from rewriter.ir.places import base_of, position_of, steps_of
from rewriter.ir.program import INPUT, Block
from rewriter.ir.shuffle import gather, lanes_of, normalise
from rewriter.ir.skeleton import Rebuilder, roots_of


def fix_inputs(block: Block, facts: Mapping[Node, Range], mode: int) -> Block:
    """Put constants in place of the inputs that `facts` leave one value, or return the same block."""
    reads = (x for x in facts if x.type.is_numeric and x.op is not SWIZZLE and base_of(x).op is VARIABLE)
    fixed = {x: _with_constants(x, facts[x], mode) for x in reads if base_of(x).detail.storage == INPUT}
    fixed = {_as_assumed(read): value for read, value in fixed.items() if value is not read}
    rebuilt = _Substituter(fixed).block(block) if fixed else block
    return block if rebuilt is block or roots_of(rebuilt) == roots_of(block) else rebuilt


def _with_constants(read: Node, range_: Range, mode: int) -> Node:
    def is_fixed(x: Interval) -> bool:
        has_two_signs = read.type.kind == "float" and x.low == 0 and not mode & SPECIALS
        return x.low == x.high and not (x.taint or has_two_signs)

    if all(map(is_fixed, range_)):
        return constant(read.type, [x.low + 0 for x in range_])
    if not read.type.is_vector:
        return read
    lanes = zip(range_, lanes_of(read))
    return gather(
        [(constant(read.type.element, [x.low + 0]), 0) if is_fixed(x) else lane for x, lane in lanes]
    )


class _Substituter(Rebuilder):
    def __init__(self, fixed: Mapping[Node, Node]) -> None:
        super().__init__()
        self._fixed = fixed

    def changed(self, node: Node) -> Node:
        read = _as_assumed(node)
        if node.type.is_matrix:
            columns = [part(read, at) for at in range(node.type.columns)]
            if any(column in self._fixed for column in columns):
                return normalise(apply(CONSTRUCT, node.type, *(self._fixed.get(x, x) for x in columns)))
        return self._fixed.get(read) or normalise(node)


def _as_assumed(read: Node) -> Node:
    """The read with each constant index as an `int`, whatever type the code gave it."""
    spelt = base_of(read)
    for at in map(position_of, steps_of(read)):
        if at is None:
            return read
        spelt = part(spelt, at)
    return spelt
