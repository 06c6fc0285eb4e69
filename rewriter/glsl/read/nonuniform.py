"""Carries `nonuniformEXT` from declarations to the resources that they index.

    nonuniformEXT in int i;   ...   maps[i * 3]   ->   maps[nonuniformEXT(i * 3)]

A compiler passes the qualifier through some operators, but not through a variable or a call. Once it is on
the whole index, no rewrite can lose it.
"""

from rewriter.ir.node import Node, apply, postorder
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.structure import VERBATIM
from rewriter.ir.places import base_of
from rewriter.ir.program import BUFFER, INPUT

_MARK = "nonuniformEXT"


def is_nonuniform(root: Node) -> bool:
    """Whether a value or a place depends on anything that is qualified as nonuniform."""
    return any(_is_mark(x) or (x.op is VARIABLE and x.detail.is_nonuniform) for x in postorder([root]))


def marked(value: Node) -> Node:
    """Return `nonuniformEXT(value)`."""
    return value if _is_mark(value) else apply(VERBATIM, value.type, value, detail=_MARK)


def marked_index(array: Node, index: Node) -> Node:
    """Return the index, marked if it is nonuniform and may choose among samplers, images or blocks."""
    base, item = base_of(array), array.type.innermost
    is_bound = base.op is VARIABLE and base.detail.storage in (INPUT, BUFFER)
    is_resource = item.kind == "opaque" or (is_bound and item.kind == "struct" and not item.name)
    return marked(index) if is_resource and is_nonuniform(index) else index


def marked_handle(value: Node) -> Node:
    """Return the value, marked if it is a handle in a nonuniform parameter, which inlining would replace."""
    base = base_of(value)
    is_qualified = value.type.kind == "opaque" and base.op is VARIABLE and base.detail.is_nonuniform
    return marked(value) if is_qualified else value


def _is_mark(node: Node) -> bool:
    return node.op is VERBATIM and node.detail == _MARK
