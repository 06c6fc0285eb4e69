"""`soundness/finite.py`, on terms."""

from collections.abc import Sequence

import z3

from rewriter.ir.node import Node, postorder
from rewriter.ir.operator import each
from rewriter.ir.operators.logic import AND, OR, SELECT
from rewriter.ir.operators.structure import INDEX
from rewriter.soundness.finite import chooser_of, passed_on
from rewriter.soundness.proof.encoder import Encoded, Encoder
from rewriter.soundness.proof.operators import VALUES
from rewriter.soundness.proof.terms import TRUE, Bool, Formula, all_of


def finite_lanes(roots: Sequence[Node], encoder: Encoder) -> dict[Node, Sequence[Formula]]:
    lanes: dict[Node, Sequence[Formula]] = {}
    for node in postorder(roots):
        behind = _behind(node, [encoder[x] for x in node.args], [lanes[x] for x in node.args])
        lanes[node] = [all_of(both) for both in zip(behind, are_finite(node, encoder))]
    return lanes


def are_finite(node: Node, encoder: Encoder) -> list[Formula]:
    """An undefined value is a matter for `domain`, whatever stands in for it."""
    value, defined = encoder[node]
    is_float = node.type.kind == "float"
    return [z3.Implies(defined, ~(x.is_nan | x.is_infinite)) if is_float else TRUE for x in value]


def _behind(node: Node, operands: Sequence[Encoded], lanes: Sequence[Sequence[Formula]]) -> Sequence[Formula]:
    if node.op in (AND, OR):
        deciding = [
            [all_of([defined, is_finite, p.holds == (node.op is OR)]) for p, is_finite in zip(value, own)]
            for (value, defined), own in zip(operands, lanes)
        ]
        return [z3.Or(ways) for ways in zip(*deciding, passed_on(node, lanes, all_of))]
    if node.op not in (SELECT, INDEX):
        return passed_on(node, lanes, all_of)
    at, terms = chooser_of(node), [tuple(map(Bool, x)) for x in lanes]
    chosen = VALUES[node.op.name](node, *terms[:at], operands[at].value, *terms[at + 1 :])
    return each(lambda chooser, x: chooser & (x.holds | ~operands[at].defined))(node, lanes[at], chosen)
