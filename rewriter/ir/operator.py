"""What an entry of the operator table holds, and the helpers that entries are written with."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from rewriter.ir.intervals import Interval, Range
from rewriter.ir.numbers import Number, Value
from rewriter.ir.types import BOOL, FLOAT, INT, UINT, Type

if TYPE_CHECKING:
    from rewriter.ir.node import Node

# From an element type and the operands' types, which give the shape, to parameter and result types.
Signature = Callable[[Type, Sequence[Type]], tuple[Sequence[Type], Type] | None]

FLOATS, INTEGERS, BOOLS = ("float",), ("int", "uint"), ("bool",)
SIGNED, NUMBERS = ("float", "int"), ("float", "int", "uint")

OPERATORS: dict[str, Operator] = {}


class Operator:
    """One operation of the IR: its types, its value, where it is defined, and its range.

    Creating one enters it in `OPERATORS`, if it is `listed`. Its functions take the node, and then one
    argument for each operand.
    """

    def __init__(
        self,
        name: str,
        kinds: Sequence[str] = (),
        signature: Signature | None = None,
        *,
        evaluate: Callable[..., Value] | None = None,
        domain: Callable[..., bool] | None = None,
        bounds: Callable[..., Range] | None = None,
        componentwise: bool = True,
        commutes: bool = False,
        mirrors: Operator | None = None,
        moves: bool = False,
        tracks_taint: bool = False,
        listed: bool = True,
    ) -> None:
        self.name = name
        self.kinds = kinds
        self.signature = signature
        self.evaluate = evaluate
        self.domain = domain  # None: defined everywhere
        self.bounds = bounds  # None: any value of the type
        self.componentwise = componentwise
        self.swapped = self if commutes else mirrors  # the same operation with its two operands exchanged
        self.moves = moves  # it only moves bits, so its nodes have no mode
        self.tracks_taint = tracks_taint or moves  # `bounds` itself says whether the result can be NaN
        if mirrors:
            mirrors.swapped = self
        if listed:
            OPERATORS[name] = self

    def __repr__(self) -> str:
        return self.name


CONSTANT = Operator("constant", componentwise=False, moves=True)
VARIABLE = Operator("variable", componentwise=False, moves=True)

_SAME_SHAPE = {"B": BOOL, "I": INT, "U": UINT, "F": FLOAT}
_FIXED = {
    "bool": BOOL,
    "int": INT,
    "uint": UINT,
    "double": Type("float", 64),
    "vec2": FLOAT.shaped(2),
    "vec4": FLOAT.shaped(4),
    "uvec2": UINT.shaped(2),
}


def sig(notation: str, shapes: str = "scalar vector") -> Signature:
    """A signature such as "T T s -> B".

    `T` is the generic type, of one of `shapes`, and `s` its element. `B`, `I`, `U` and `F` are bool, int,
    uint and float in the shape of `T`. Any other word is that GLSL type.
    """
    *parameters, _, result = notation.split()

    def instantiate(element: Type, operands: Sequence[Type]) -> tuple[Sequence[Type], Type] | None:
        if len(operands) != len(parameters):
            return None
        shaped = [type_ for type_, word in zip(operands, parameters) if word == "T" or word in _SAME_SHAPE]
        shape = max(shaped, key=lambda type_: type_.size, default=element)
        if ("matrix" if shape.is_matrix else "vector" if shape.is_vector else "scalar") not in shapes:
            return None
        generic = {"T": element, **_SAME_SHAPE}
        types = [
            generic[word].shaped_like(shape) if word in generic else _FIXED.get(word, element)
            for word in (*parameters, result)
        ]
        return types[:-1], types[-1]

    return instantiate


UNARY, BINARY, TERNARY = sig("T -> T"), sig("T T -> T"), sig("T T T -> T")


def _components(operands: Sequence[Value]) -> zip[Value]:
    width = max(map(len, operands))
    return zip(*(operand * width if len(operand) == 1 else operand for operand in operands))


def each(function: Callable[..., Number | Interval]) -> Callable[..., Value]:
    """Lift a function of numbers, or of intervals, to every component."""
    return lambda _, *operands: tuple(function(*parts) for parts in _components(operands))


def each_of(function: Callable[..., Number | Interval]) -> Callable[..., Value]:
    """Lift a function that takes the node first to every component."""
    return lambda node, *operands: tuple(function(node, *parts) for parts in _components(operands))


def every(predicate: Callable[..., bool]) -> Callable[..., bool]:
    """Lift a predicate on numbers to one that must hold for every component."""
    return lambda _, *operands: all(predicate(*parts) for parts in _components(operands))


def every_of(predicate: Callable[..., bool]) -> Callable[..., bool]:
    """Lift a predicate that takes the node first to one that must hold for every component."""
    return lambda node, *operands: all(predicate(node, *parts) for parts in _components(operands))


def operand_bits(node: Node) -> int:
    """Return the bit width of the node's first operand."""
    return node.args[0].type.bits
