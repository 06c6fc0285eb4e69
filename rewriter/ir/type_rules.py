"""The types that each operator takes and gives."""

from typing import Any

from rewriter.ir.operator import Operator
from rewriter.ir.operators.structure import MEMBER, SWIZZLE
from rewriter.ir.types import Type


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
