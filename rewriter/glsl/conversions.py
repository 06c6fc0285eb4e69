"""GLSL's conversions between element types."""

from collections.abc import Sequence

from rewriter.glsl.type_names import type_name
from rewriter.ir.fold import fold
from rewriter.ir.node import Node, apply
from rewriter.ir.operators.structure import CONVERT
from rewriter.ir.types import Type

_KIND_ORDER = {"bool": 0, "int": 1, "uint": 1, "float": 2}


class Mismatch(Exception):
    """A type error that has no location yet."""


def rank(element: Type) -> tuple[int, int, bool]:
    """Return an element type's position in the order that implicit conversions go up."""
    return _KIND_ORDER[element.kind], element.bits, element.kind == "uint"


def converts_implicitly(source: Type, target: Type) -> bool:
    """Return whether GLSL converts the source type to the target without a constructor."""
    if source == target:
        return True
    if not (source.is_numeric and target.is_numeric) or source.shaped_like(target) != source:
        return False
    return source.kind != "bool" and source.bits <= target.bits and rank(source) < rank(target)


def converted(node: Node, element: Type, mode: int) -> Node:
    """Convert a node to another element type, keeping its shape."""
    target = element.shaped_like(node.type)
    return node if node.type == target else fold(apply(CONVERT, target, node, mode=mode))


def listed_types(nodes: Sequence[Node]) -> str:
    """Return the types of the nodes as an error message lists them."""
    return ", ".join(type_name(node.type) for node in nodes)
