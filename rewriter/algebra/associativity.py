"""Chooses where saturation may apply associativity rules, whose matches grow exponentially with a chain."""

from collections import Counter
from collections.abc import Sequence

from rewriter.ir.node import Node, postorder
from rewriter.ir.operators.arithmetic import NEG
from rewriter.ir.operators.structure import SPLAT
from rewriter.rulebook.book import Rulebook

# The most operands that general associativity may work on, for DAGs up to each size.
_LONGEST_CHAINS = ((24, 5), (200, 4), (2000, 3))


def short_chains(roots: Sequence[Node], rulebook: Rulebook) -> list[Node]:
    """Return the nodes of the chains that are short enough to try in every grouping."""
    order = postorder(roots)
    most = next((operands for size, operands in _LONGEST_CHAINS if len(order) <= size), 0)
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
