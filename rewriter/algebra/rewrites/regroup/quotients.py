"""Makes one fraction of a tree of products and quotients.

    a / b * (c / d) * v / a   ->   v * (a / a * c / (b * d))

Rules merge and cancel neighbours. This step makes neighbours of factors that lie far apart.
"""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from rewriter.algebra.rewrites.regroup.joining import joined
from rewriter.cost.pricing import Frequencies
from rewriter.ir.node import RELAXED, Head, Node, filled, postorder, used_once
from rewriter.ir.operators.arithmetic import DIV, MUL, NEG
from rewriter.ir.operators.structure import SPLAT
from rewriter.ir.shuffle import scalar_of, splat
from rewriter.rulebook.book import Rulebook


class _Fraction(NamedTuple):
    above: list[Node]  # factors, each a scalar where it can be
    below: list[Node]


def merged_quotients(
    roots: Sequence[Node], rulebook: Rulebook, frequencies: Frequencies
) -> Iterator[tuple[Node, Node]]:
    """Yield the root of each tree of products and quotients, with the same value as one fraction."""
    order = postorder(roots)
    private = used_once(order, roots)
    taken: set[Node] = set()
    for root in reversed(order):
        if root.op not in (MUL, DIV) or root in taken or not _is_relaxed_float(root):
            continue
        product, (fraction, links) = root.head._replace(op=MUL), _flattened(root, private)
        taken.update(links)
        is_beyond_rules = fraction.below and len(links) > 2
        may_regroup = is_beyond_rules and rulebook.is_associative(product(*root.args))
        if may_regroup and (merged := _merged(product, fraction, frequencies)):
            yield root, merged


def _is_relaxed_float(node: Node) -> bool:
    return node.type.kind == "float" and not node.type.is_matrix and node.mode & RELAXED == RELAXED


def _flattened(root: Node, private: Container[Node]) -> tuple[_Fraction, list[Node]]:
    """Return a tree's factors, and the operations that held them. A shared operation stays one factor."""
    fraction, links, pending = _Fraction([], []), [], [(root, False)]
    while pending:
        node, divides = pending.pop()
        is_link = node is root or (node in private and (node.mode == root.mode or node.op is SPLAT))
        if is_link and node.op in (MUL, DIV, SPLAT):
            links.append(node)
            pending += [(x, divides != (node.op is DIV and at == 1)) for at, x in enumerate(node.args)][::-1]
        elif is_link and node.op is NEG:
            pending += [(node.args[0], divides), (filled(root.type.element, -1), False)]
        else:
            (fraction.below if divides else fraction.above).append(scalar_of(node) or node)
    return fraction, links


def _merged(product: Head, fraction: _Fraction, frequencies: Frequencies) -> Node | None:
    """Scalars are divided before they meet a vector, and what changes rarely before the rest."""
    above, below = list(fraction.above), []
    for divisor in fraction.below:
        if divisor in above:
            above[above.index(divisor)] = product._replace(op=DIV, type=divisor.type)(divisor, divisor)
        else:
            below.append(divisor)
    scalars = _Fraction(*([x for x in side if x.type.is_scalar] for side in (above, below)))
    scale = _divided(product._replace(type=product.type.element), scalars, frequencies)
    if scale is None or product.type.is_scalar:
        return scale
    vectors = _Fraction(*([x for x in side if x.type.is_vector] for side in (above, below)))
    vectors.above.append(splat(scale, product.type))
    return _divided(product, vectors, frequencies)


def _divided(product: Head, fraction: _Fraction, frequencies: Frequencies) -> Node | None:
    """Build the fraction, or return None if merging the constants would lose one."""
    result: Node | None = filled(product.type, 1)
    for frequency in sorted({frequencies.of(x) for side in fraction for x in side}):
        factors, divisors = ([x for x in side if frequencies.of(x) == frequency] for side in fraction)
        result = result and joined(product, [result, *factors], frequencies)
        if result and divisors:
            divisor = joined(product, divisors, frequencies)
            result = divisor and product._replace(op=DIV)(result, divisor)
    return result
