"""Moves each bit field once, from its source to where a tree of shifts and masks leaves it.

    ((x & 7u) << 2 | y << 5) >> 3 & 3u   ->   x >> 1 & 3u

Rules would distribute each shift and mask over each `|`, and no step pays before the last.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rewriter.algebra.rewrites.kinds import Context, ProposingRewrite
from rewriter.egraph.history import Proposal
from rewriter.ir.node import Head, Node, constant, filled, postorder, users_of
from rewriter.ir.operators.bits import BIT_AND, BIT_OR, BITFIELD_EXTRACT, SHIFT_LEFT, SHIFT_RIGHT
from rewriter.ir.operators.structure import CONVERT
from rewriter.ir.shuffle import normalise
from rewriter.ir.types import INT

if TYPE_CHECKING:
    from rewriter.analysis.bit_provenance import BitProvenance, Field, Lanes


def _propose(roots: Sequence[Node], context: Context) -> Iterator[Proposal]:
    order = postorder(roots)
    if not any(node.op in (BIT_AND, SHIFT_LEFT, SHIFT_RIGHT, BITFIELD_EXTRACT) for node in order):
        return
    from rewriter.analysis.bit_provenance import BitProvenance

    provenance, users, outputs = BitProvenance(order, context.ranges), users_of(order), set(roots)
    for node, fields in provenance.traced.items():
        if node not in outputs and all(user in provenance.traced for user in users[node]):
            continue
        parts = [_placed(node, field, mask, provenance) for field, mask in fields.items()]
        if all(parts):
            union = node.head._replace(op=BIT_OR)
            rebuilt = union.joining(filter(None, parts)) if parts else filled(node.type, 0)
            sources = {field.source for field in fields}
            old = postorder([node], lambda x: x not in provenance.traced)
            if _operations(postorder([rebuilt], sources.__contains__)) < _operations(old):
                yield FIELDS.proposal(node, rebuilt)


def _placed(whole: Node, field: "Field", mask: "Lanes", provenance: "BitProvenance") -> Node | None:
    """Build one field of a value, or return None if its components move in opposite directions."""
    value, counts = field
    if min(counts) < 0 < max(counts):
        return None
    if any(counts):
        shift = Head(SHIFT_LEFT if max(counts) > 0 else SHIFT_RIGHT, value.type, whole.mode)
        value = normalise(shift(value, constant(INT.shaped_like(value.type), map(abs, counts))))
    if value.type != whole.type:
        value = normalise(Head(CONVERT, whole.type).in_mode(whole.mode)(value))
    if not any(bits & ~kept for bits, kept in zip(provenance.possible_bits(field), mask)):
        return value
    return normalise(Head(BIT_AND, whole.type, whole.mode)(value, constant(whole.type, mask)))


def _operations(nodes: Sequence[Node]) -> int:
    return sum(bool(node.args) and node.op is not CONVERT for node in nodes)


FIELDS = ProposingRewrite(
    name="fields",
    identity="(x << a | y) >> b & m => x << (a - b) & m | y >> b & m  in any tree of shifts, masks and ors",
    summary="Traces bits through shifts, masks and ors by constants, and moves each field once.",
    propose=_propose,
)
