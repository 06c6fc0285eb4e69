"""Regroups long chains of an associative and commutative operator.

    a + 1.0 + b + c - a + 2.0,  c + d + b   ->   (a - a) + (b + c) + 3.0,  (b + c) + d

General associativity would make a million nodes of 32 operands. This step finds one good grouping, in
which related operands are neighbours, and leaves what follows from that to the rules. An operator is
regrouped only where a rule in force says that it is associative.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from rewriter.algebra.sharing import negates_termwise, share_operands
from rewriter.ir.fold import fold, fold_regrouped
from rewriter.ir.node import Head, Node, apply, postorder, users_of
from rewriter.ir.operators.arithmetic import ADD, MUL, NEG
from rewriter.ir.operators.bits import BIT_NOT
from rewriter.ir.operators.logic import NOT
from rewriter.ir.operators.structure import SPLAT, SWIZZLE
from rewriter.ir.shuffle import scalar_of, splat
from rewriter.rulebook.book import Rulebook

# The most operands that general associativity may work on, for DAGs up to each size.
_REGION_SIZES = ((24, 5), (200, 4), (2000, 3))


def regrouped_chains(roots: Sequence[Node], rulebook: Rulebook) -> Iterator[tuple[Node, Node]]:
    for head, chains in _chains(roots, rulebook).items():
        operands = [_opposites_paired(head, chain) for chain in chains.values()]
        for root, shared in zip(chains, share_operands(head, operands)):
            regrouped = _joined(head, shared)
            if regrouped and regrouped is not root:
                yield root, regrouped


def small_regions(roots: Sequence[Node], rulebook: Rulebook) -> list[Node]:
    """The nodes of chains that are short enough to try in every grouping."""
    order = postorder(roots)
    most = next((operands for size, operands in _REGION_SIZES if len(order) <= size), 0)
    lengths: dict[Node, int] = {}
    constants: Counter[Node] = Counter()
    for node in order:
        if node.op.swapped is node.op and rulebook.is_associative(node):
            inner = [arg.args[0] if arg.op in (NEG, SPLAT) else arg for arg in node.args]
            lengths[node] = sum(lengths.get(x, 1) if x.op is node.op else 1 for x in inner)
            constants[node] = sum(constants[x] if x.op is node.op else x.is_constant for x in inner)
    # Two constants would breed new ones without end, so they wait until a round has merged them.
    waiting = {node for node, count in constants.items() if count > 1}
    for node in reversed(lengths):
        if node in waiting:
            waiting.update(arg.args[0] if arg.op in (NEG, SPLAT) else arg for arg in node.args)
    return [node for node, length in lengths.items() if length <= most and node not in waiting]


def _chains(roots: Sequence[Node], rulebook: Rulebook) -> dict[Head, dict[Node, list[Node]]]:
    """The operands of each longest chain. A link with other users stays whole, as an operand."""
    order = postorder(roots)
    users, outputs = users_of(order), set(roots)
    private = {node for node in order if len(users[node]) == 1 and node not in outputs}
    chains: dict[Head, dict[Node, list[Node]]] = {}
    links: set[Node] = set()
    for root in reversed(order):
        if root in links or root.op.swapped is not root.op or not rulebook.is_associative(root):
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
        groups.setdefault(operand.args[0] if operand.op in (NEG, NOT, BIT_NOT) else operand, []).append(
            operand
        )
    paired: list[Node] = []
    for core, group in groups.items():
        plain, opposite = [x for x in group if x is core], [x for x in group if x is not core]
        paired += map(head.joining, zip(plain, opposite))
        rest = plain[len(opposite) :] + opposite[len(plain) :]
        # What is left can still hold both `-x` and `~x`.
        paired += rest if core.is_constant else [_doubled_up(head, *item) for item in Counter(rest).items()]
    return paired


def _doubled_up(head: Head, operand: Node, copies: int) -> Node:
    """So many copies, by repeated squaring."""
    if copies == 1:
        return operand
    half = _doubled_up(head, operand, copies // 2)
    return head(head(half, half), operand) if copies % 2 else head(half, half)


def _joined(head: Head, operands: Sequence[Node]) -> Node | None:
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
