"""The types that each operator takes and gives."""

from collections.abc import Callable, Sequence
from typing import Any

from rewriter.ir.aggregates import part_types
from rewriter.ir.node import Node
from rewriter.ir.operator import CONSTANT, VARIABLE, Operator
from rewriter.ir.operators.logic import SAME, SELECT
from rewriter.ir.operators.matrix import DIAGONAL, RESIZE
from rewriter.ir.operators.structure import (
    AT_PRECISION,
    CONSTRUCT,
    CONVERT,
    INDEX,
    MEMBER,
    SPLAT,
    SWIZZLE,
    UNSET,
    VERBATIM,
)
from rewriter.ir.program import Variable
from rewriter.ir.types import BOOL, Type


def accessed_type(op: Operator, whole: Type, detail: Any) -> Type | None:
    """Return the type of a member, a swizzle or an item of `whole`, or None if it has no such part."""
    if op is MEMBER:
        return (
            whole.members[detail][1] if whole.kind == "struct" and 0 <= detail < len(whole.members) else None
        )
    if op is SWIZZLE:
        fits = whole.is_numeric and not whole.is_matrix and all(0 <= at < whole.rows for at in detail)
        return whole.shaped(len(detail)) if fits and detail else None
    return whole.item if whole.kind == "array" or whole.is_vector or whole.is_matrix else None


def is_well_typed(node: Node) -> bool:
    """Whether the node's operator takes operands of these types, and gives the node's type for them."""
    op, operands = node.op, [arg.type for arg in node.args]
    if op is CONSTRUCT:
        return _constructs(node.type, operands)
    if op is SELECT and not node.type.is_numeric:  # a whole array, struct or handle
        return operands == [BOOL, node.type, node.type]
    if op in _RULES:
        arity, rule = _RULES[op]
        return len(operands) == arity and rule(node, *operands)
    if op.signature is None:
        return op is VERBATIM
    elements = {type_.element for type_ in (*operands, node.type) if type_.kind in op.kinds}
    try:
        typings = [op.signature(element, operands) for element in elements]
    except ValueError:  # a signature may unpack the number of operands that it expects
        return False
    return any(x and list(x[0]) == operands and x[1] == node.type for x in typings)


def _constructs(whole: Type, parts: Sequence[Type]) -> bool:
    if whole.is_vector:
        fit = all(part == whole.shaped(part.rows) for part in parts)
        return fit and sum(part.size for part in parts) == whole.size
    if whole.kind == "array" and not whole.length:
        return all(part == whole.item for part in parts)
    return (whole.is_matrix or whole.kind in ("array", "struct")) and parts == part_types(whole)


def _accesses(node: Node, whole: Type) -> bool:
    return node.type == accessed_type(node.op, whole, node.detail)


def _indexes(node: Node, whole: Type, index: Type) -> bool:
    # What GLSL's buffer references point to is one array, which they index.
    is_pointer = index.kind == "reference" and whole.kind == "array" and not whole.length
    return _accesses(node, whole) and (is_pointer or (index.is_scalar and index.is_integer))


# The operators that have no signature in the table: the number of operands, and a test of their types.
_RULES: dict[Operator, tuple[int, Callable[..., bool]]] = {
    CONSTANT: (0, lambda node: node.type.is_numeric and len(node.value) == node.type.size),
    VARIABLE: (0, lambda node: isinstance(node.detail, Variable) and node.detail.type == node.type),
    UNSET: (0, lambda node: True),
    MEMBER: (1, _accesses),
    SWIZZLE: (1, _accesses),
    INDEX: (2, _indexes),
    SPLAT: (1, lambda node, x: x.is_scalar and x == node.type.element and node.type.size > 1),
    AT_PRECISION: (1, lambda node, x: x == node.type),
    CONVERT: (
        1,
        lambda node, x: x.is_numeric and node.type.is_numeric and node.type == node.type.shaped_like(x),
    ),
    SAME: (2, lambda node, a, b: a == b and node.type == BOOL),
    RESIZE: (1, lambda node, x: x.is_matrix and node.type.is_matrix and x.element == node.type.element),
    DIAGONAL: (1, lambda node, x: node.type.is_matrix and x == node.type.element),
}
