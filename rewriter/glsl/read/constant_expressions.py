"""Recognises constant expressions whose value only the compiler knows, such as `gl_WorkGroupSize.x / 4u`.

GLSL demands a constant for a texel offset, an index into samplers and much else. A known one folds to a
literal. Any other is marked, so that it is written as a constant expression again or not at all.
"""

from collections.abc import Mapping

from rewriter.glsl.builder import FUNCTIONS
from rewriter.glsl.read.scope import Scope
from rewriter.glsl.syntax.expressions import Expression
from rewriter.glsl.type_names import TYPES
from rewriter.ir.node import Node, postorder
from rewriter.ir.operator import VARIABLE
from rewriter.ir.program import BUFFER, Variable
from rewriter.ir.types import Type

# How constant an expression is. That of a whole is the greatest among its parts.
KNOWN, UNKNOWN, NOT_CONSTANT = range(3)


def constness(expression: Expression, scope: Scope, locals_: Mapping[Variable, int]) -> int:
    """Return how constant an expression is, given how constant each `const` local is."""
    greatest, pending = KNOWN, [expression]
    while pending and greatest != NOT_CONSTANT:
        part = pending.pop()
        if part.form == "method":
            greatest = max(greatest, _of_length(part.operands[0], scope))
        else:
            greatest = max(greatest, _own(part, scope, locals_))
            pending += part.operands
    return greatest


def _own(part: Expression, scope: Scope, locals_: Mapping[Variable, int]) -> int:
    if part.form not in ("name", "call"):
        return NOT_CONSTANT if part.form in ("assign", "before", "after", "sequence") else KNOWN
    symbol = scope.find(part.token)
    if isinstance(symbol, Node):
        leaves = (node.detail for node in postorder([symbol]) if node.op is VARIABLE)
        return max((locals_.get(x, _of_global(x)) for x in leaves), default=KNOWN)
    is_built_in = symbol is None and (part.token.text in FUNCTIONS or part.token.text in TYPES)
    return KNOWN if is_built_in or isinstance(symbol, Type) else NOT_CONSTANT


def _of_global(variable: Variable) -> int:
    return NOT_CONSTANT if not variable.is_compile_time else KNOWN if variable.initial else UNKNOWN


def _of_length(whole: Expression, scope: Scope) -> int:
    """The length of an array is constant, unless it is the last member of a buffer and has no size."""
    root = whole
    while root.form in ("field", "index"):
        root = root.operands[0]
    symbol = scope.find(root.token) if root.form == "name" else None
    if not isinstance(symbol, Node) or symbol.op is not VARIABLE:
        return KNOWN
    if symbol.detail.storage == BUFFER or symbol.type.kind == "reference":
        return NOT_CONSTANT
    return KNOWN if root is whole and symbol.type.length else UNKNOWN
