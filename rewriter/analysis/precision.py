"""Infers precision qualifiers. An operation's precision is part of its mode, and is a minimum."""

from collections.abc import Mapping, Sequence

from rewriter.ir.node import HIGH, LOW, MEDIUM, OPEN, PRECISION_BITS, Node, postorder
from rewriter.ir.numbers import fit
from rewriter.ir.operator import VARIABLE, Operator
from rewriter.ir.operators.arithmetic import ADD
from rewriter.ir.operators.bits import BITFIELD_EXTRACT, BITFIELD_INSERT, SHIFT_LEFT, SHIFT_RIGHT
from rewriter.ir.operators.structure import AT_PRECISION, INDEX, MEMBER
from rewriter.ir.types import Type

# The operators that take their precision from their first few operands alone.
_DECIDING_OPERANDS = {INDEX: 1, SHIFT_LEFT: 1, SHIFT_RIGHT: 1, BITFIELD_EXTRACT: 1, BITFIELD_INSERT: 2}
# The fewest bits that an integer may have, with its sign: in GLSL ES 3, and before ES 3 and 1.30.
_INTEGER_BITS = {OPEN: 16, MEDIUM: 16, LOW: 9}
EARLY_INTEGER_BITS = {HIGH: 17, OPEN: 11, MEDIUM: 11, LOW: 9}


def holds_its_constants(node: Node, integer_bits: Mapping[int, int] = _INTEGER_BITS) -> bool:
    """Whether an integer operation's precision can hold its constants, its shift count and its bit field."""
    bits = integer_bits.get(node.mode & PRECISION_BITS)
    if bits is None:
        return True
    if node.op in (BITFIELD_EXTRACT, BITFIELD_INSERT) and all(x.is_constant for x in node.args[-2:]):
        offset, count = (x.value[0] for x in node.args[-2:])
        if offset + count > bits:
            return False
    for at, arg in enumerate(node.args):
        if not (arg.is_constant and arg.type.is_integer):
            continue
        if at == 1 and node.op in (SHIFT_LEFT, SHIFT_RIGHT):
            low, high = 0, bits - 1
        else:
            low, high = Type(arg.type.kind, bits).limits
        is_subtracted = node.op is ADD and all(low <= fit(-x, arg.type) <= high for x in arg.value)
        if not (is_subtracted or all(low <= x <= high for x in arg.value)):
            return False
    return True


class Precisions:
    """The precision of each value, computed on demand."""

    def __init__(self) -> None:
        self._known: dict[Node, int | None] = {}

    def of(self, root: Node) -> int | None:
        """Return a value's precision. Literals and bools have none, nor has what is made of them alone."""
        for node in postorder([root], self._known.__contains__):
            self._known[node] = self._own(node)
        return self._known[root]

    def from_operands(self, op: Operator, operands: Sequence[Node]) -> int | None:
        """Return the precision that GLSL gives an operation: that of its widest operand."""
        deciding = operands[: _DECIDING_OPERANDS.get(op)]
        return min((x for x in map(self.of, deciding) if x is not None), default=None)

    def _own(self, node: Node) -> int | None:
        if node.type.kind == "bool":
            return None
        if node.op is VARIABLE:
            return int(node.detail.precision)
        if node.op is MEMBER:
            return int(node.args[0].type.precisions[node.detail])
        inherited = self.from_operands(node.op, node.args)
        if node.op is AT_PRECISION or (inherited is not None and not node.op.moves):
            return node.mode & PRECISION_BITS
        return inherited
