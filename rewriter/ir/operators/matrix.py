"""Linear algebra. A matrix's value lists its components column by column."""

import math
import operator
from collections.abc import Sequence
from functools import reduce

from rewriter.ir.node import Node
from rewriter.ir.numbers import Number, Value, like
from rewriter.ir.operator import FLOATS, Operator, Signature
from rewriter.ir.operators.geometric import dot
from rewriter.ir.types import Type

_Typing = tuple[Sequence[Type], Type] | None


def columns_of(value: Value, rows: int) -> list[Value]:
    """Split the components of a matrix into its columns."""
    return [value[start : start + rows] for start in range(0, len(value), rows)]


def inner_size(product: Node) -> int:
    """The length of the dot products that a matrix product is made of."""
    return product.args[1].type.rows


def _product_signature(element: Type, operands: Sequence[Type]) -> _Typing:
    a, b = operands
    if a.is_matrix and not b.is_scalar and a.columns == b.rows:
        result = element.shaped(a.rows, b.columns)
    elif a.is_vector and b.is_matrix and a.rows == b.rows:
        result = element.shaped(b.columns)
    else:
        return None
    return (element.shaped_like(a), element.shaped_like(b)), result


def _product(node: Node, a: Value, b: Value) -> Value:
    inner = inner_size(node)
    height = len(a) // inner  # a vector on the left is one row
    return tuple(dot(a[row::height], column) for column in columns_of(b, inner) for row in range(height))


def _outer_signature(element: Type, operands: Sequence[Type]) -> _Typing:
    if len(operands) != 2 or not all(type_.is_vector for type_ in operands):
        return None
    return [element.shaped_like(type_) for type_ in operands], element.shaped(
        operands[0].rows, operands[1].rows
    )


def _transpose_signature(element: Type, operands: Sequence[Type]) -> _Typing:
    if len(operands) != 1 or not operands[0].is_matrix:
        return None
    return (element.shaped_like(operands[0]),), element.shaped(operands[0].columns, operands[0].rows)


def _square_signature(gives_scalar: bool) -> Signature:
    def signature(element: Type, operands: Sequence[Type]) -> _Typing:
        if len(operands) != 1 or not 1 < operands[0].columns == operands[0].rows:
            return None
        matrix = element.shaped_like(operands[0])
        return (matrix,), element if gives_scalar else matrix

    return signature


def _cofactor(matrix: Value, column: int, row: int) -> Number:
    order = math.isqrt(len(matrix))
    minor = _determinant(
        tuple(x for at, x in enumerate(matrix) if at // order != column and at % order != row)
    )
    return -minor if (column + row) % 2 else minor


def _determinant(matrix: Value) -> Number:
    if len(matrix) == 1:
        return matrix[0]
    order = math.isqrt(len(matrix))
    return reduce(operator.add, (matrix[row] * _cofactor(matrix, 0, row) for row in range(order)))


def _inverse(node: Node, matrix: Value) -> Value:
    determinant = _determinant(matrix)
    if determinant == 0:
        return (like(determinant, math.nan),) * len(matrix)
    order = range(node.type.rows)
    return tuple(_cofactor(matrix, row, column) / determinant for column in order for row in order)


def _resize(node: Node, matrix: Value) -> Value:
    old = node.args[0].type
    return tuple(
        matrix[column * old.rows + row] if column < old.columns and row < old.rows else float(row == column)
        for column in range(node.type.columns)
        for row in range(node.type.rows)
    )


def _diagonal(node: Node, scalar: Value) -> Value:
    rows, columns = range(node.type.rows), range(node.type.columns)
    return tuple(scalar[0] if row == column else 0.0 for column in columns for row in rows)


MATMUL = Operator("matmul", FLOATS, _product_signature, componentwise=False, evaluate=_product)
OUTER_PRODUCT = Operator(
    "outerProduct",
    FLOATS,
    _outer_signature,
    componentwise=False,
    evaluate=lambda _, column, row: tuple(x * y for y in row for x in column),
)
TRANSPOSE = Operator(
    "transpose",
    FLOATS,
    _transpose_signature,
    componentwise=False,
    evaluate=lambda node, m: tuple(x for row in zip(*columns_of(m, node.type.columns)) for x in row),
)
DETERMINANT = Operator(
    "determinant",
    FLOATS,
    _square_signature(gives_scalar=True),
    componentwise=False,
    evaluate=lambda _, m: (_determinant(m),),
)
INVERSE = Operator(
    "inverse",
    FLOATS,
    _square_signature(gives_scalar=False),
    componentwise=False,
    evaluate=_inverse,
    domain=lambda _, m: _determinant(m) != 0,
)
RESIZE = Operator("resize", componentwise=False, evaluate=_resize)  # mat3(m)
DIAGONAL = Operator("diagonal", componentwise=False, evaluate=_diagonal)  # mat3(s)
