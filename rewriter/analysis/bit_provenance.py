"""Bit provenance: an integer as the union of shifted and masked fields of other values.

    ((x >> 4) << 5 | y & 7u) >> 2   is   (x >> 1 & 0x3FFFFFF8) | (y >> 2 & 1)

A shift or a mask by a constant distributes over `|`, so any tree of them has this form.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rewriter.analysis.ranges import Ranges
from rewriter.ir.node import PRECISION_BITS, Node
from rewriter.ir.operators.arithmetic import ADD
from rewriter.ir.operators.bits import BIT_AND, BIT_OR, BIT_XOR, BITFIELD_EXTRACT, SHIFT_LEFT, SHIFT_RIGHT
from rewriter.ir.operators.structure import CONVERT

MOST_FIELDS = 16

Lanes = tuple[int, ...]  # a number for each component


class Field(NamedTuple):
    """A value shifted left, by a count for each component. A negative count is a right shift of its type."""

    source: Node
    counts: Lanes


Fields = dict[Field, Lanes]  # each with its mask, which is unsigned


class BitProvenance:
    """The fields of the nodes of a DAG. `traced` holds those of the nodes that are not their own source."""

    def __init__(self, order: Sequence[Node], ranges: Ranges) -> None:
        self.traced: dict[Node, Fields] = {}
        self._ranges = ranges
        for node in order:
            # A narrower precision may hold fewer bits than the type.
            if node.op in _TRACED and node.type.is_integer and not node.mode & PRECISION_BITS:
                fields = self._trace(node)
                if fields is not None and len(fields) <= MOST_FIELDS:
                    self.traced[node] = {field: mask for field, mask in fields.items() if any(mask)}

    def possible_bits(self, field: Field) -> Lanes:
        """Return the bits that may be set in a field before it is masked."""
        ones = (1 << field.source.type.bits) - 1
        patterns = self._ranges.known_bits.of(field.source)
        return tuple(_shifted(x.possible, count) & ones for x, count in zip(patterns, field.counts))

    def _of(self, node: Node) -> Fields:
        return self.traced[node] if node in self.traced else self._whole(node)

    def _whole(self, node: Node) -> Fields:
        field = Field(node, (0,) * node.type.size)
        return {field: self.possible_bits(field)}

    def _trace(self, node: Node) -> Fields | None:
        first, *rest = node.args
        width = node.type.bits
        if node.op is CONVERT:
            return self._of(first) if first.type.is_integer and first.type.bits == width else None
        if node.op in (BIT_OR, BIT_XOR, ADD):
            return self._union(node)
        if node.op is BIT_AND:
            value, mask = sorted(node.args, key=lambda arg: arg.is_constant)
            return _masked(self._of(value), mask.value) if mask.is_constant else None
        if not all(arg.is_constant and all(0 <= n < width for n in arg.value) for arg in rest):
            return None
        counts = [arg.value * (node.type.size // arg.type.size) for arg in rest]
        if node.op is SHIFT_LEFT:
            return _moved(self._of(first), counts[0], width)
        if node.op is SHIFT_RIGHT:
            return self._shifted_right(first, counts[0])
        if node.type.kind == "int" or counts[0][0] + counts[1][0] > width:  # which extends its own sign
            return None
        return _masked(self._shifted_right(first, counts[0]), [(1 << n) - 1 for n in counts[1]])

    def _union(self, node: Node) -> Fields | None:
        """Trace `|`, or a `+` or `^` whose operands have no bit in common."""
        if node.op is ADD and any(arg.is_constant for arg in node.args):
            return None  # a load or a store adds a constant offset for free
        a, b = map(self._of, node.args)
        if node.op is not BIT_OR and any(x & y for p in a.values() for q in b.values() for x, y in zip(p, q)):
            return None
        return _merged([*a.items(), *b.items()])

    def _shifted_right(self, value: Node, counts: Lanes) -> Fields:
        width, fields = value.type.bits, self._of(value)
        is_signed = value.type.kind == "int"
        if is_signed and not all(_keeps_sign(field, mask, width) for field, mask in fields.items()):
            fields = self._whole(value)
        if is_signed:
            fields = {x: tuple(m - (m >> (width - 1) << width) for m in mask) for x, mask in fields.items()}
        return _moved(fields, [-n for n in counts], width)


_TRACED = (BIT_AND, BIT_OR, BIT_XOR, ADD, SHIFT_LEFT, SHIFT_RIGHT, BITFIELD_EXTRACT, CONVERT)


def _keeps_sign(field: Field, mask: Lanes, width: int) -> bool:
    """Whether the field's top bit is clear, or is its source's sign, so that a further shift extends it."""
    is_signed = field.source.type.kind == "int"
    return all(not m >> (width - 1) or (is_signed and count <= 0) for m, count in zip(mask, field.counts))


def _shifted(bits: int, count: int) -> int:
    return bits << count if count >= 0 else bits >> -count


def _moved(fields: Fields, counts: Sequence[int], width: int) -> Fields:
    def total(old: int, more: int) -> int:
        return max(1 - width, min(old + more, width - 1))  # further out, the mask is empty or all sign

    return _merged(
        (
            Field(source, tuple(map(total, old, counts))),
            tuple(_shifted(m, n) % (1 << width) for m, n in zip(mask, counts)),
        )
        for (source, old), mask in fields.items()
    )


def _masked(fields: Fields, mask: Sequence[int]) -> Fields:
    return {field: _each(int.__and__, old, mask) for field, old in fields.items()}


def _merged(fields: Iterable[tuple[Field, Lanes]]) -> Fields:
    merged: Fields = {}
    for field, mask in fields:
        merged[field] = _each(int.__or__, merged.get(field, mask), mask)
    return merged


def _each(operation: Callable[[int, int], int], a: Sequence[int], b: Sequence[int]) -> Lanes:
    return tuple(map(operation, a, b))
