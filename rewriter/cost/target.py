"""What one operation costs on a target."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from rewriter.cost.lanes import ONE, OTHER, has_like_lanes, lanes, multiply_adds, products_in, terms_of
from rewriter.ir.node import Node
from rewriter.ir.operators.arithmetic import ADD, DIV, MUL, NEG
from rewriter.ir.operators.common import ABS, CLAMP
from rewriter.ir.operators.logic import COMPARISONS, SELECT
from rewriter.ir.operators.matrix import MATMUL, inner_size
from rewriter.ir.operators.structure import AT_PRECISION, CONSTRUCT, MEMBER, SPLAT, VERBATIM
from rewriter.ir.types import Type

# Where a kind's table has no figure, the next one's is used.
_TABLES = {"float": ("float",), "int": ("int",), "uint": ("uint", "int"), "bool": ("bool", "int")}


FREE = (AT_PRECISION, MEMBER, VERBATIM)  # these only name a value
STATEMENTS = ("branch", "item", "memory", "texture", "derivative", "call")


class Target(NamedTuple):
    """docs/targets.md describes each field."""

    lanes: int = 1
    default: float = 1
    double_factor: float = 1
    fused_multiply_add: bool = False
    free_saturate: bool = False
    free_scales: frozenset[float] = frozenset()
    expands_builtins: bool = True
    one_lane: frozenset[str] = frozenset()
    tables: Mapping[str, Mapping[str, float]] = {}

    def fuses(self, type_: Type) -> bool:
        return self.fused_multiply_add and type_.kind == "float"

    def cost(self, node: Node) -> float:
        """The node's own cost, which may depend on what its operands are."""
        if not node.args or node.op in FREE:
            return 0
        type_ = node.args[0].type if node.op in COMPARISONS else node.type
        return self._cost(node, _Prices(self, type_.kind)) * (self.double_factor if type_.bits == 64 else 1)

    def modified_operand(self, node: Node) -> int | None:
        """The position of the operand whose own instruction could do the node's work as well."""
        if self.free_saturate and _saturates(node):
            return 0
        if node.op is MUL and node.type.kind == "float" and node.type.is_scalar:
            for at, factor in enumerate(node.args):
                if factor.is_constant and self.free_scales.issuperset(factor.value):
                    return 1 - at
        return None

    def statement_cost(self, kind: str) -> float:
        return self.tables.get("statement", {}).get(kind, self.default)

    def fused_cost(self, product: Node) -> float:
        """What is left of a product's or quotient's cost when an add takes over the multiplication."""
        multiplication = product.head._replace(op=MUL)(*product.args)
        return max(self.cost(product) - self.cost(multiplication), 0)

    def _cost(self, node: Node, price: "_Prices") -> float:
        op, size = node.op, node.type.size if node.type.is_numeric else 1
        if op is CONSTRUCT and node.type.kind == "array":  # as if it were stored item by item
            return node.type.length * self.statement_cost("item")
        if op.moves:
            return price(op.name, 1)
        if self.expands_builtins and op is DIV and node.type.kind == "float":
            reciprocals = 1 if node.args[1].op is SPLAT else size
            return price("rcp", reciprocals) + (0 if node.args[0].is_all(1) else price("mul", size))
        if self.free_saturate and _saturates(node):  # as the modifier of a copy
            return price("add", size)
        if self.lanes == 1 and (left := _left_by_known_lanes(node)) is not None and self.fuses(node.type):
            return price("mul" if op is MUL else "add", left)
        if self.expands_builtins and op.name in _EXPANSIONS and not price.lists(op.name):
            return _EXPANSIONS[op.name](price, node.args[0].type.rows, node)
        if not op.componentwise and node.args[0].type.is_numeric:
            size = max(size, node.args[0].type.size)
        return price(op.name, size)


class _Prices:
    def __init__(self, target: Target, kind: str) -> None:
        self._target = target
        self._tables = [target.tables.get(name, {}) for name in (*_TABLES.get(kind, ()), "any")]

    def lists(self, name: str) -> bool:
        return any(name in table for table in self._tables)

    def __call__(self, name: str, components: int) -> float:
        each = next((table[name] for table in self._tables if name in table), self._target.default)
        return each * (
            components if name in self._target.one_lane else math.ceil(components / self._target.lanes)
        )

    def multiply_add(self, components: int) -> float:
        return self("add", components) + (0 if self._target.fused_multiply_add else self("mul", components))

    def dot(self, length: int) -> float:
        return (
            self("dot", length) if self.lists("dot") else self("mul", 1) + (length - 1) * self.multiply_add(1)
        )


def takes_modifiers(node: Node) -> bool:
    """Whether it ends in an instruction that could scale or clamp its result."""
    return not node.op.moves and node.op not in (NEG, ABS, CLAMP, SELECT)


def _saturates(node: Node) -> bool:
    return (
        node.op is CLAMP and node.type.kind == "float" and node.args[1].is_all(0) and node.args[2].is_all(1)
    )


def _left_by_known_lanes(node: Node) -> int | None:
    """The operations of a sum or product, where some components make theirs trivial."""
    if node.op not in (ADD, MUL, MATMUL) or all(map(has_like_lanes, node.args)):
        return None
    if node.op is MATMUL:
        return sum(map(multiply_adds, products_in(node)))
    terms = terms_of(*map(lanes, node.args))
    return terms.count(OTHER) + (terms.count(ONE) if node.op is ADD else 0)


def _matrix_product(price: _Prices, _: int, node: Node) -> float:
    """As dot products, or as a sum of scaled columns."""
    inner, result = inner_size(node), node.type
    as_columns = result.columns * (price("mul", result.rows) + (inner - 1) * price.multiply_add(result.rows))
    as_dots = result.size * price.dot(inner)
    return min(as_dots, as_columns) if node.args[0].type.is_matrix else as_dots


_DETERMINANT_PRODUCTS = {2: 2, 3: 9, 4: 28}
_COFACTOR_PRODUCTS = {2: 2, 3: 21, 4: 76}

# From prices, the rows of the first operand, and the node.
_EXPANSIONS: dict[str, Callable[[_Prices, int, Node], float]] = {
    "dot": lambda price, n, _: price.dot(n),
    "length": lambda price, n, _: price.dot(n) + price("sqrt", 1),
    "distance": lambda price, n, _: price("add", n) + price.dot(n) + price("sqrt", 1),
    "normalize": lambda price, n, node: (
        price.dot(n) + price("inversesqrt", 1) + price("mul", lanes(node.args[0]).count(OTHER))
    ),
    "cross": lambda price, n, _: price("mul", n) + price.multiply_add(n),
    "reflect": lambda price, n, _: price.dot(n) + price("mul", 1) + price.multiply_add(n),
    "faceforward": lambda price, n, _: price.dot(n) + price("lt", 1) + price("select", n),
    "refract": lambda price, n, _: (
        price.dot(n)
        + 4 * price.multiply_add(1)
        + price("sqrt", 1)
        + price("lt", 1)
        + price("mul", n)
        + price.multiply_add(n)
        + price("select", n)
    ),
    "matmul": _matrix_product,
    "outerProduct": lambda price, n, node: node.type.columns * price("mul", n),
    "determinant": lambda price, n, _: price.multiply_add(_DETERMINANT_PRODUCTS[n]),
    "inverse": lambda price, n, _: (
        price.multiply_add(_COFACTOR_PRODUCTS[n]) + price("rcp", 1) + price("mul", n * n)
    ),
}
