"""The symbolic counterpart of `soundness/finite.py`."""

from collections.abc import Sequence

import z3

from rewriter.ir.node import Node, postorder
from rewriter.ir.operator import each
from rewriter.ir.operators.logic import AND, OR, SELECT
from rewriter.ir.operators.structure import INDEX
from rewriter.soundness.finite import propagate_lanes, selector_position
from rewriter.soundness.proof.encoder import Encoder, SymbolicValue
from rewriter.soundness.proof.operators import VALUES
from rewriter.soundness.proof.terms import TRUE, Bool, Formula, all_of


def finite_lanes(roots: Sequence[Node], encoder: Encoder) -> dict[Node, Sequence[Formula]]:
    """Return, for each lane of each node, the condition that it is computed from finite numbers alone."""
    lanes: dict[Node, Sequence[Formula]] = {}
    for node in postorder(roots):
        from_finite = _operands_are_finite(
            node, [encoder[x] for x in node.args], [lanes[x] for x in node.args]
        )
        lanes[node] = [all_of(both) for both in zip(from_finite, are_finite(node, encoder))]
    return lanes


def are_finite(node: Node, encoder: Encoder) -> list[Formula]:
    """Return, for each lane, the condition that it is finite or undefined. `domain` covers the latter."""
    value, defined = encoder[node]
    is_float = node.type.kind == "float"
    return [z3.Implies(defined, ~(x.is_nan | x.is_infinite)) if is_float else TRUE for x in value]


def _operands_are_finite(
    node: Node, operands: Sequence[SymbolicValue], lanes: Sequence[Sequence[Formula]]
) -> Sequence[Formula]:
    if node.op in (AND, OR):
        deciding = [
            [all_of([defined, is_finite, p.holds == (node.op is OR)]) for p, is_finite in zip(value, own)]
            for (value, defined), own in zip(operands, lanes)
        ]
        return [z3.Or(ways) for ways in zip(*deciding, propagate_lanes(node, lanes, all_of))]
    if node.op not in (SELECT, INDEX):
        return propagate_lanes(node, lanes, all_of)
    at, terms = selector_position(node), [tuple(map(Bool, x)) for x in lanes]
    chosen = VALUES[node.op.name](node, *terms[:at], operands[at].value, *terms[at + 1 :])
    return each(lambda selector, x: selector & (x.holds | ~operands[at].defined))(node, lanes[at], chosen)
