"""Scalarisation: lowers an operation on vectors, or a built-in function, to operations on scalars."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce

from rewriter.cost.compiler.peephole import Builder
from rewriter.cost.compiler.values import accessed, packed, parts_of
from rewriter.ir.node import Head, Node, filled
from rewriter.ir.operators.arithmetic import ADD, DIV, MUL, NEG
from rewriter.ir.operators.bits import BIT_AND, SHIFT_RIGHT
from rewriter.ir.operators.common import CLAMP, FLOOR, MAX, MIN
from rewriter.ir.operators.logic import AND, EQ, GE, OR
from rewriter.ir.operators.matrix import columns_of, inner_size
from rewriter.ir.operators.structure import AT_PRECISION, CONSTRUCT, CONVERT, INDEX, SPLAT, VERBATIM
from rewriter.ir.operators.transcendental import COS, EXP2, INVERSE_SQRT, LOG2, SIN, SQRT
from rewriter.ir.places import ACCESSES

Lanes = Sequence[Node]


def scalarised(build: Builder, node: Node, args: Sequence[Node]) -> Node:
    """Return the model's value for an operation, given those of its operands."""
    op, type_ = node.op, node.type
    if op in ACCESSES:
        return accessed(args[0], (node, args[1] if op is INDEX else None))
    if op in (AT_PRECISION, VERBATIM) and args[0].type == type_:
        return args[0]
    if not (type_.is_numeric and all(arg.type.is_numeric for arg in args)):
        return Head(op, type_)(*args)
    operands = [parts_of(arg) for arg in args]
    if op in (SPLAT, CONSTRUCT):
        return packed(type_, [x for lanes in operands for x in lanes] * (type_.size if op is SPLAT else 1))
    if op.name in _FORMULAS:
        return packed(type_, [_FORMULAS[op.name](build, *x) for x in _by_lane(operands, type_.size)])
    if op.componentwise:
        return packed(type_, [build(op, *x, type_=type_.element) for x in _by_lane(operands, type_.size)])
    if op.name in _GEOMETRY:
        return packed(type_, _GEOMETRY[op.name](build, node, *operands))
    return Head(op, type_)(*args)


def _by_lane(operands: Sequence[Lanes], size: int) -> Iterable[Lanes]:
    return zip(*(list(x) * size if len(x) == 1 else x for x in operands))


def _minus(b: Builder, x: Node, y: Node) -> Node:
    return b(ADD, x, b(NEG, y))


def _power(b: Builder, x: Node, y: Node) -> Node:
    if y.is_all(2) or y.is_all(4):
        square = b(MUL, x, x)
        return square if y.is_all(2) else b(MUL, square, square)
    return b(EXP2, b(MUL, b(LOG2, x), y))


def _smoothstep(b: Builder, low: Node, high: Node, x: Node) -> Node:
    t = b(CLAMP, b(DIV, _minus(b, x, low), _minus(b, high, low)), 0, 1)
    return b(MUL, b(MUL, t, t), b(ADD, b(MUL, t, -2), 3))


def _turns(b: Builder, angle: Node) -> Node:
    return b(MUL, angle, 1 / math.tau)


_FORMULAS: dict[str, Callable[..., Node]] = {
    "fma": lambda b, x, y, z: b(ADD, b(MUL, x, y), z),
    "mix": lambda b, x, y, t: b(ADD, x, b(MUL, _minus(b, y, x), t)),
    "mod": lambda b, x, y: _minus(b, x, b(MUL, y, b(FLOOR, b(DIV, x, y)))),
    "clamp": lambda b, x, low, high: b(MIN, b(MAX, x, low), high),
    "step": lambda b, edge, x: b(CONVERT, b(GE, x, edge), type_=x.type),
    "smoothstep": _smoothstep,
    "pow": _power,
    "exp": lambda b, x: b(EXP2, b(MUL, x, 1 / math.log(2))),
    "log": lambda b, x: b(MUL, b(LOG2, x), math.log(2)),
    "radians": lambda b, x: b(MUL, x, math.radians(1)),
    "degrees": lambda b, x: b(MUL, x, math.degrees(1)),
    "sin": lambda b, x: b(SIN, _turns(b, x)),
    "cos": lambda b, x: b(COS, _turns(b, x)),
    "tan": lambda b, x: b(DIV, b(SIN, _turns(b, x)), b(COS, _turns(b, x))),
}


def _dot(b: Builder, u: Lanes, v: Lanes) -> Node:
    return reduce(partial(b, ADD), map(partial(b, MUL), u, v))


def _length(b: Builder, u: Lanes) -> Node:
    return b(SQRT, _dot(b, u, u))


def _scaled(b: Builder, u: Lanes, factor: Node) -> Lanes:
    return [b(MUL, x, factor) for x in u]


def _difference(b: Builder, u: Lanes, v: Lanes) -> Lanes:
    return list(map(partial(_minus, b), u, v))


def _cross(b: Builder, _: Node, u: Lanes, v: Lanes) -> Lanes:
    return [_minus(b, b(MUL, u[i - 2], v[i - 1]), b(MUL, u[i - 1], v[i - 2])) for i in range(3)]


def _matrix_product(b: Builder, node: Node, left: Lanes, right: Lanes) -> Lanes:
    inner = inner_size(node)
    height = len(left) // inner
    return [_dot(b, left[row::height], x) for x in columns_of(tuple(right), inner) for row in range(height)]


def _resized(_: Builder, node: Node, matrix: Lanes) -> Lanes:
    given, wanted = node.args[0].type, node.type
    return [
        matrix[x * given.rows + y] if x < given.columns and y < given.rows else filled(wanted.element, x == y)
        for x in range(wanted.columns)
        for y in range(wanted.rows)
    ]


def _unpacked(b: Builder, node: Node, word: Lanes) -> Lanes:
    width = 32 // node.type.size
    fields = (b(BIT_AND, b(SHIFT_RIGHT, word[0], at), (1 << width) - 1) for at in range(0, 32, width))
    return [b(DIV, b(CONVERT, field, type_=node.type.element), (1 << width) - 1) for field in fields]


# From the builder, the node, and the components of each operand.
_GEOMETRY: dict[str, Callable[..., Lanes]] = {
    "dot": lambda b, _, u, v: [_dot(b, u, v)],
    "length": lambda b, _, u: [_length(b, u)],
    "distance": lambda b, _, u, v: [_length(b, _difference(b, u, v))],
    "normalize": lambda b, _, u: _scaled(b, u, b(INVERSE_SQRT, _dot(b, u, u))),
    "cross": _cross,
    "reflect": lambda b, _, i, n: _difference(b, i, _scaled(b, n, b(MUL, _dot(b, i, n), 2))),
    "matmul": _matrix_product,
    "outerProduct": lambda b, _, u, v: [x for factor in v for x in _scaled(b, u, factor)],
    "transpose": lambda _, node, m: [x for row in zip(*columns_of(m, node.type.columns)) for x in row],
    "resize": _resized,
    "any": lambda b, _, u: [reduce(partial(b, OR), u)],
    "all": lambda b, _, u: [reduce(partial(b, AND), u)],
    "same": lambda b, _, u, v: [reduce(partial(b, AND), map(partial(b, EQ), u, v))],
    "unpackUnorm4x8": _unpacked,
    "unpackUnorm2x16": _unpacked,
}
