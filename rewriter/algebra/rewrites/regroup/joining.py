"""Joins the operands of a chain in the order that does least work.

v * i * s * 2.0 * t   ->   v * (s * t * 2.0) * i,  where only `i` changes in a loop
"""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from rewriter.cost.pricing import Frequencies
from rewriter.ir.fold import fold_regrouped
from rewriter.ir.node import Head, Node
from rewriter.ir.operators.arithmetic import ADD, MUL, NEG
from rewriter.ir.operators.structure import SPLAT, SWIZZLE
from rewriter.ir.shuffle import scalar_of, splat


def joined(head: Head, operands: Sequence[Node], frequencies: Frequencies) -> Node | None:
    """Combine operands with one operator, or return None if merging the constants would lose one.

    What changes least often comes first, so that it can be hoisted out of a loop.
    """
    chain: list[Node] = []
    for _, group in groupby(sorted(operands, key=frequencies.of), key=frequencies.of):
        longer = _joined_by_kind(head, [*chain, *group])
        if longer is None:
            return None
        chain = [longer]
    return chain[0]


def _joined_by_kind(head: Head, operands: Sequence[Node]) -> Node | None:
    """Vectors, then scalars, then constants. Declines if merging the constants would lose one."""
    constants = [x for x in operands if x.is_constant]
    while len(constants) > 1:
        merged = fold_regrouped(head(constants[0], constants[1]))
        if merged is None:
            return None
        constants[:2] = [merged]
    parts = [x for x in operands if not x.is_constant and x.op is not SPLAT]
    scalars = [x.args[0] for x in operands if x.op is SPLAT]
    if scalars and constants and (uniform := scalar_of(constants[0])):
        scalars, constants = [*scalars, uniform], []
    if head.op is ADD:
        parts = _like_terms_joined(head, parts)
    if scalars:
        parts.append(splat(head._replace(type=head.type.element).joining(scalars), head.type))
    parts += constants
    if head.op is ADD and len(parts) > 2 and all(map(_is_product, parts[:2])):
        # Every product fuses with its add if the sum starts from something else.
        start = next((at for at, part in enumerate(parts) if not _is_product(part)), 1)
        parts.insert(1, parts.pop(start))
    return head.joining(parts)


def _is_product(term: Node) -> bool:
    return (term.args[0] if term.op is NEG else term).op is MUL


def _like_terms_joined(head: Head, terms: Sequence[Node]) -> list[Node]:
    """Makes one term of those that share a factor, or take components of one vector."""
    factors = [_factors(term) for term in terms]
    counts = Counter(factor for each in factors for factor in each)
    groups: dict[Node, list[tuple[tuple[int, ...], Node]]] = {}
    for term, each in zip(terms, factors):
        commonest = max(each, key=counts.__getitem__, default=term)
        groups.setdefault(commonest, []).append((each.get(commonest, ()), term))
    return [
        head.joining([term for _, term in sorted(group, key=lambda x: x[0])]) for group in groups.values()
    ]


def _factors(term: Node) -> dict[Node, tuple[int, ...]]:
    """The nearest factors that are not constant, each with the components that are taken from it."""
    parts = [term]
    for _ in range(3):
        parts = [x for part in parts for x in (part.args if part.op in (NEG, MUL) else [part])]
    taken = [(x.args[0], x.detail) if x.op is SWIZZLE else (x, ()) for x in parts if not x.is_constant]
    return dict(taken)
