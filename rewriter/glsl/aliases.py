"""The function and type names of Mesa and HLSL, which queries and rules may use. The writer never does."""

from collections.abc import Callable, Iterable, Sequence

from rewriter.glsl.builder import Builder
from rewriter.glsl.conversions import Mismatch, listed_types
from rewriter.glsl.type_names import TYPES
from rewriter.ir.fold import fold
from rewriter.ir.node import Node
from rewriter.ir.operators.logic import SELECT
from rewriter.ir.types import FLOAT, Type

_RENAMED = {
    **dict.fromkeys(("lrp", "lerp", "flrp"), "mix"),
    **dict.fromkeys(("rsq", "rsqrt", "frsq"), "inversesqrt"),
    "frac": "fract",
    "atan2": "atan",
    "countbits": "bitCount",
    "reversebits": "bitfieldReverse",
    "firstbitlow": "findLSB",
    "firstbithigh": "findMSB",
}
_HLSL_ELEMENTS = {name: TYPES[name] for name in ("float", "double", "int", "uint", "bool")} | {"half": FLOAT}
_HLSL_TYPES = {
    f"{name}{rows}": element.shaped(rows) for name, element in _HLSL_ELEMENTS.items() for rows in (2, 3, 4)
} | {
    f"{name}{rows}x{columns}": _HLSL_ELEMENTS[name].shaped(rows, columns)
    for name in ("float", "double", "half")
    for rows in (2, 3, 4)
    for columns in (2, 3, 4)
}
_HLSL_TYPES["half"] = FLOAT


def _choose(b: Builder, condition: Node, yes: Node, no: Node) -> Node:
    if not condition.type.is_vector:
        return b.ternary(condition, yes, no)
    chosen = b.overload([SELECT], [condition, yes, no])
    if chosen is None:
        raise Mismatch
    return chosen


def _reciprocal(b: Builder, x: Node) -> Node:
    return b.binary("/", b.literal("1.0"), x)


def _saturate(b: Builder, x: Node) -> Node:
    return b.call("clamp", [x, b.literal("0.0"), b.literal("1.0")])


def _multiply(b: Builder, x: Node, y: Node) -> Node:
    return b.call("dot", [x, y]) if x.type.is_vector and y.type.is_vector else b.binary("*", x, y)


def _truncating_mod(b: Builder, x: Node, y: Node) -> Node:
    quotient = b.binary("/", b.binary("*", x, b.literal("1.0")) if x.type.is_integer else x, y)
    return b.binary("-", x, b.binary("*", y, b.call("trunc", [quotient])))


def _reinterpret(kind: str) -> Callable[[Builder, Node], Node]:
    def cast(b: Builder, x: Node) -> Node:
        if x.type.kind == kind or (x.type.is_integer and kind != "float"):
            return b.call(kind + (str(x.type.rows) if x.type.is_vector else ""), [x])
        return b.call(f"{x.type.kind}BitsTo{kind.capitalize()}", [x])

    return cast


_EXPANDED: dict[str, Callable[..., Node]] = {
    **dict.fromkeys(("csel", "bcsel", "select"), _choose),
    **dict.fromkeys(("rcp", "frcp"), _reciprocal),
    **dict.fromkeys(("saturate", "sat", "fsat"), _saturate),
    "mad": lambda b, x, y, z: b.binary("+", b.binary("*", x, y), z),
    "mul": _multiply,
    "fmod": _truncating_mod,
    "log10": lambda b, x: b.binary("*", b.call("log2", [x]), b.literal("0.30102999566398120")),
    "asfloat": _reinterpret("float"),
    "asint": _reinterpret("int"),
    "asuint": _reinterpret("uint"),
}


class AliasBuilder(Builder):
    """A builder that also accepts the names of Mesa and HLSL."""

    def type_named(self, name: str) -> Type | None:
        return TYPES.get(name) or _HLSL_TYPES.get(name)

    def known_functions(self) -> Iterable[str]:
        return (*super().known_functions(), *_RENAMED, *_EXPANDED, *_HLSL_TYPES)

    def call(self, name: str, args: Sequence[Node]) -> Node:
        if name in _RENAMED or name in _EXPANDED:
            return self._alias(name, args)
        type_ = _HLSL_TYPES.get(name)
        if type_ and type_.is_matrix and len(args) > 1:  # HLSL lists a matrix row by row
            prefix = "d" if type_.bits == 64 else ""
            by_rows = super().call(f"{prefix}mat{type_.rows}x{type_.columns}", args)
            return fold(super().call("transpose", [by_rows]))
        return super().call(name, args)

    def _alias(self, name: str, args: Sequence[Node]) -> Node:
        try:
            if name in _RENAMED:
                return super().call(_RENAMED[name], args)
            if _EXPANDED[name].__code__.co_argcount == 1 + len(args):
                return _EXPANDED[name](self, *args)
        except Mismatch:
            pass
        raise Mismatch(f"'{name}' does not take ({listed_types(args)})")
