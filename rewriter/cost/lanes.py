"""Which components of a vector a driver will know to be 0 or 1, once it has scalarised the code.

A product with such a component is no instruction, so `m * vec4(p, 1.0)` takes twelve and not sixteen.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from rewriter.ir.node import Node
from rewriter.ir.operators.matrix import MATMUL, TRANSPOSE, columns_of, inner_size
from rewriter.ir.operators.structure import CONSTRUCT

ZERO, ONE, OTHER = range(3)  # -1 counts as ONE, since negation is free
_DEEPEST = 3  # products of products

Lanes = Sequence[int]


def has_like_lanes(node: Node) -> bool:
    """Whether all components are known equally well. What follows from that is left to the rules."""
    return node.type.is_scalar or len(set(lanes(node))) == 1


@lru_cache(maxsize=4096)
def lanes(node: Node, depth: int = _DEEPEST) -> Lanes:
    """Return ZERO, ONE or OTHER for each component of the node."""
    if node.is_constant:
        return [ZERO if x == 0 else ONE if abs(x) == 1 else OTHER for x in node.value]
    if node.op is CONSTRUCT:
        return [lane for part in node.args for lane in lanes(part, depth)]
    if node.op is TRANSPOSE and depth:
        return [
            x for row in zip(*columns_of(tuple(lanes(node.args[0], depth)), node.type.columns)) for x in row
        ]
    if node.op is MATMUL and depth:
        return [OTHER if any(terms) else ZERO for terms in products_in(node, depth - 1)]
    return [OTHER] * node.type.size


def products_in(product: Node, depth: int = _DEEPEST) -> list[list[int]]:
    """Return the `terms_of` each component of a matrix product."""
    left, right = (tuple(lanes(arg, depth)) for arg in product.args)
    inner = inner_size(product)
    height = len(left) // inner
    return [
        terms_of(left[row::height], column) for column in columns_of(right, inner) for row in range(height)
    ]


def terms_of(a: Iterable[int], b: Iterable[int]) -> list[int]:
    """Classify the products of two vectors' components.

    A term is ZERO if it vanishes, ONE if it needs no multiplication, and otherwise OTHER.
    """
    return list(map(min, a, b))


def multiply_adds(terms: Sequence[int]) -> int:
    """Return the number of instructions that sum these terms. A term that is ONE starts the sum free."""
    present = len(terms) - terms.count(ZERO)
    return max(present - (ONE in terms), 0)
