"""How GLSL spells each operator of the IR. The reader and the writer share this table."""

from typing import NamedTuple

from rewriter.ir.intrinsics import INTRINSICS
from rewriter.ir.operator import Operator


class Spelling(NamedTuple):
    """The built-in function or the symbol that stands for an operator.

    An operator that has both is written with its symbol on scalars, and with its function on vectors.
    """

    function: str | None = None
    symbol: str | None = None
    scalar_operands: tuple[int, ...] = ()  # those that may be scalars beside a vector, all or none


# The operators that have the name of their built-in function.
_FUNCTIONS = """
    abs sign floor ceil trunc round roundEven fract isnan isinf ldexp fma any all
    exp exp2 log log2 pow sqrt inversesqrt radians degrees
    sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh
    dot length distance normalize cross reflect refract faceforward
    outerProduct transpose determinant inverse
    bitfieldExtract bitfieldInsert bitfieldReverse bitCount findLSB findMSB
    floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat
    packUnorm2x16 packSnorm2x16 packUnorm4x8 packSnorm4x8 packHalf2x16 packDouble2x32
    unpackUnorm2x16 unpackSnorm2x16 unpackUnorm4x8 unpackSnorm4x8 unpackHalf2x16 unpackDouble2x32
"""
_NO_SPELLING = Spelling()

# By the operator's name.
SPELLINGS: dict[str, Spelling] = {
    **{name: Spelling(name) for name in _FUNCTIONS.split()},
    "atan2": Spelling("atan"),
    "mod": Spelling("mod", scalar_operands=(1,)),
    "min": Spelling("min", scalar_operands=(1,)),
    "max": Spelling("max", scalar_operands=(1,)),
    "clamp": Spelling("clamp", scalar_operands=(1, 2)),
    "mix": Spelling("mix", scalar_operands=(2,)),
    "step": Spelling("step", scalar_operands=(0,)),
    "smoothstep": Spelling("smoothstep", scalar_operands=(0, 1)),
    "neg": Spelling(symbol="-"),
    "add": Spelling(symbol="+"),
    "mul": Spelling(symbol="*"),
    "matmul": Spelling(symbol="*"),
    "div": Spelling(symbol="/"),
    "rem": Spelling(symbol="%"),
    "bit_not": Spelling(symbol="~"),
    "bit_and": Spelling(symbol="&"),
    "bit_or": Spelling(symbol="|"),
    "bit_xor": Spelling(symbol="^"),
    "shift_left": Spelling(symbol="<<", scalar_operands=(1,)),
    "shift_right": Spelling(symbol=">>", scalar_operands=(1,)),
    "lt": Spelling("lessThan", "<"),
    "le": Spelling("lessThanEqual", "<="),
    "gt": Spelling("greaterThan", ">"),
    "ge": Spelling("greaterThanEqual", ">="),
    "eq": Spelling("equal", "=="),
    "ne": Spelling("notEqual", "!="),
    "not": Spelling("not", "!"),
    "and": Spelling(symbol="&&"),
    "or": Spelling(symbol="||"),
    "xor": Spelling(symbol="^^"),
    "select": Spelling(symbol="?:"),
    # Written as a constructor.
    **dict.fromkeys(("splat", "construct", "convert", "resize", "diagonal"), _NO_SPELLING),
    # Written in a syntax of their own, which `write.layout` knows.
    **dict.fromkeys(("constant", "variable", "unset", "verbatim", "at_precision"), _NO_SPELLING),
    **dict.fromkeys(("swizzle", "member", "index", "same"), _NO_SPELLING),
    # Only SPIR-V has these.
    **dict.fromkeys(("truncated_rem", "ordered_ne"), _NO_SPELLING),
}


def spelling_of(op: Operator) -> Spelling:
    """Return the operator's spelling, which is empty if it has neither a function nor a symbol."""
    return SPELLINGS.get(op.name) or (Spelling(op.name) if op.name in INTRINSICS else _NO_SPELLING)
