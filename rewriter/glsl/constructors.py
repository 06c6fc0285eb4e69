"""The meaning of `vec3(...)`, `mat2(...)`, `float(...)` and the like."""

from collections.abc import Sequence

from rewriter.glsl.conversions import Mismatch, converted, listed_types
from rewriter.glsl.type_names import type_name
from rewriter.ir.fold import fold
from rewriter.ir.node import Node, apply, constant
from rewriter.ir.operators.matrix import DIAGONAL, RESIZE
from rewriter.ir.operators.structure import CONSTRUCT, INDEX, SWIZZLE
from rewriter.ir.shuffle import splat
from rewriter.ir.types import INT, Type


def construct(type_: Type, args: Sequence[Node], mode: int) -> Node:
    """Build a scalar, vector or matrix from a constructor's arguments."""
    name = type_name(type_)
    if not args or not all(arg.type.is_numeric for arg in args):
        raise Mismatch(f"cannot make a {name} from ({listed_types(args)})")
    if len(args) == 1 and args[0].type.is_scalar:
        scalar = converted(args[0], type_, mode)
        return fold(apply(DIAGONAL, type_, scalar, mode=mode)) if type_.is_matrix else splat(scalar, type_)
    if type_.is_matrix and any(arg.type.is_matrix for arg in args):
        if len(args) > 1:
            raise Mismatch(f"a {name} is made from one matrix, or from scalars and vectors")
        matrix = converted(args[0], type_, mode)
        return matrix if matrix.type == type_ else fold(apply(RESIZE, type_, matrix, mode=mode))
    given = sum(arg.type.size for arg in args)
    if given < type_.size or given - args[-1].type.size >= type_.size:
        wanted = "1 component" if type_.is_scalar else f"{type_.size} components"
        raise Mismatch(f"a {name} has {wanted}, but this gives {given}")
    pieces = [piece for arg in reversed(args) for piece in reversed(_columns(arg))]
    columns = [_take(pieces, type_.shaped(type_.rows), mode) for _ in range(type_.columns)]
    return columns[0] if len(columns) == 1 else fold(apply(CONSTRUCT, type_, *columns))


def components(vector: Node, which: Sequence[int]) -> Node:
    """Build a swizzle, which is kept as written unless it changes nothing."""
    if list(which) == list(range(vector.type.rows)):
        return vector
    if vector.type.is_scalar:
        return splat(vector, vector.type.shaped(len(which)))
    return fold(apply(SWIZZLE, vector.type.shaped(len(which)), vector, detail=tuple(which)))


def item(whole: Node, position: int) -> Node:
    """Build an index by a constant."""
    return fold(apply(INDEX, whole.type.item, whole, constant(INT, [position])))


def _columns(node: Node) -> list[Node]:
    return [item(node, column) for column in range(node.type.columns)] if node.type.is_matrix else [node]


def _take(pieces: list[Node], type_: Type, mode: int) -> Node:
    """Makes one vector from the end of a reversed list of pieces, and leaves the rest there."""
    parts, missing = [], type_.rows
    while missing:
        piece = pieces.pop()
        if piece.type.rows > missing:
            pieces.append(components(piece, range(missing, piece.type.rows)))
            piece = components(piece, range(missing))
        parts.append(converted(piece, type_, mode))
        missing -= piece.type.rows
    return parts[0] if len(parts) == 1 else fold(apply(CONSTRUCT, type_, *parts))
