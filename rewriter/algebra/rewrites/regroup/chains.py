"""Regroups long chains of an associative and commutative operator.

    a + 1.0 + b + c - a + 2.0,  c + d + b   ->   (a - a) + (b + c) + 3.0,  (b + c) + d

General associativity would make a million nodes of 32 operands. This step finds one good grouping, in
which related operands are neighbours, and leaves what follows from that to the rules. An operator is
regrouped only where a rule in force says that it is associative.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from rewriter.algebra.rewrites.regroup.joining import joined
from rewriter.algebra.rewrites.regroup.sharing import negates_termwise, share_operands
from rewriter.analysis.float_safety import may_cancel
from rewriter.analysis.ranges import Ranges
from rewriter.cost.pricing import Frequencies
from rewriter.ir.fold import fold
from rewriter.ir.node import Head, Node, apply, postorder, used_once
from rewriter.ir.operators.arithmetic import NEG
from rewriter.ir.operators.bits import BIT_NOT
from rewriter.ir.operators.logic import NOT
from rewriter.rulebook.book import Rulebook


def regrouped_chains(
    roots: Sequence[Node], rulebook: Rulebook, frequencies: Frequencies, ranges: Ranges
) -> Iterator[tuple[Node, Node]]:
    """Yield the root of each chain that has a better grouping, with that grouping."""
    for head, chains in _chains(roots, rulebook, ranges).items():
        operands = [_opposites_paired(head, chain) for chain in chains.values()]
        for root, shared in zip(chains, share_operands(head, operands)):
            regrouped = joined(head, shared, frequencies)
            if regrouped and regrouped is not root:
                yield root, regrouped


def _chains(roots: Sequence[Node], rulebook: Rulebook, ranges: Ranges) -> dict[Head, dict[Node, list[Node]]]:
    """The operands of each longest chain. A link with other users stays whole, as an operand."""
    order = postorder(roots)
    differences = {node for node in order if may_cancel(node, ranges)}
    private = used_once(order, roots) - differences
    chains: dict[Head, dict[Node, list[Node]]] = {}
    links: set[Node] = set()
    for root in reversed(order):
        if (
            root in links
            or root in differences
            or root.op.swapped is not root.op
            or not rulebook.is_associative(root)
        ):
            continue
        negates = negates_termwise(root.head)
        operands, pending = [], [(arg, False) for arg in reversed(root.args)]
        while pending:
            node, negated = pending.pop()
            if node.head == root.head and node in private:
                links.add(node)
                pending += [(arg, negated) for arg in reversed(node.args)]
            elif negates and node.op is NEG and node.mode == root.mode and node in private:
                pending.append((node.args[0], not negated))
            elif negated and node.op is NEG:
                operands.append(node.args[0])
            else:
                operands.append(fold(apply(NEG, node.type, node, mode=root.mode)) if negated else node)
        chains.setdefault(root.head, {})[root] = operands
    return {head: dict(reversed(found.items())) for head, found in chains.items()}


def _opposites_paired(head: Head, operands: Sequence[Node]) -> list[Node]:
    """Makes one operand of `x` and `-x`, `p` and `!p`, or all the copies of `x`."""
    groups: dict[Node, list[Node]] = {}
    for operand in operands:
        core = operand.args[0] if operand.op in (NEG, NOT, BIT_NOT) else operand
        groups.setdefault(core, []).append(operand)
    paired: list[Node] = []
    for core, group in groups.items():
        plain, opposite = [x for x in group if x is core], [x for x in group if x is not core]
        paired += map(head.joining, zip(plain, opposite))
        rest = plain[len(opposite) :] + opposite[len(plain) :]
        # What is left can still hold both `-x` and `~x`.
        paired += rest if core.is_constant else [_doubled_up(head, *item) for item in Counter(rest).items()]
    return paired


def _doubled_up(head: Head, operand: Node, copies: int) -> Node:
    """Join this many copies of an operand, by repeated squaring."""
    if copies == 1:
        return operand
    half = _doubled_up(head, operand, copies // 2)
    return head(head(half, half), operand) if copies % 2 else head(half, half)
