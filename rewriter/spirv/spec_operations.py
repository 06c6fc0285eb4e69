"""Evaluates the operations of OpSpecConstantOp, on the bit patterns of their operands."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import TypeAlias

from rewriter.ir.numbers import SMALLEST_NORMAL, bits_to_float, float_to_bits, round_float

Bits: TypeAlias = "int | tuple[Bits, ...]"  # a scalar's pattern, or the parts of a composite


def _quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_COMPARISONS: dict[str, Callable[..., int]] = {
    "LessThan": operator.lt,
    "LessThanEqual": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEqual": operator.ge,
}
_UNSIGNED: dict[str, Callable[..., int]] = {
    **{f"U{name}": test for name, test in _COMPARISONS.items()},
    **dict.fromkeys(("IEqual", "LogicalEqual"), operator.eq),
    **dict.fromkeys(("INotEqual", "LogicalNotEqual"), operator.ne),
    **dict.fromkeys(("BitwiseAnd", "LogicalAnd"), operator.and_),
    **dict.fromkeys(("BitwiseOr", "LogicalOr"), operator.or_),
    "BitwiseXor": operator.xor,
    "Not": operator.invert,
    "LogicalNot": operator.not_,
    "IAdd": operator.add,
    "ISub": operator.sub,
    "IMul": operator.mul,
    "UDiv": operator.floordiv,
    "UMod": operator.mod,
    "UConvert": operator.pos,
    "ShiftLeftLogical": operator.lshift,
    "ShiftRightLogical": operator.rshift,
}
_SIGNED: dict[str, Callable[..., int]] = {
    "SNegate": operator.neg,
    "SConvert": operator.pos,
    "SDiv": _quotient,
    "SRem": lambda a, b: a - b * _quotient(a, b),
    "SMod": operator.mod,
    "ShiftRightArithmetic": operator.rshift,
}
_SIGNED |= {f"S{name}": test for name, test in _COMPARISONS.items()}
_DIVISIONS = ("UDiv", "UMod", "SDiv", "SRem", "SMod")


def evaluated(
    name: str, args: Sequence[Bits], literals: Sequence[int], given: int, bits: int
) -> "Bits | None":
    """Return an operation's result, or None if it is undefined, or depends on the device.

    `given` and `bits` are the widths of a component of the first operand and of the result.
    """
    match name, args:
        case "Select", (int(condition), yes, no):
            return yes if condition else no
        case "VectorShuffle", (tuple(a), tuple(b)):
            return tuple((a + b)[at] for at in literals) if max(literals, default=0) < len(a + b) else None
        case "CompositeExtract", (whole,):
            return _extracted(whole, literals)
        case "CompositeInsert", (value, whole):
            return None if _extracted(whole, literals) is None else _inserted(value, whole, literals)
    if scalars := [x for x in args if isinstance(x, int)]:
        return _scalar(name, scalars, given, bits) if len(scalars) == len(args) else None
    vectors = (x for x in args if isinstance(x, tuple))
    lanes = [evaluated(name, each, (), given, bits) for each in zip(*vectors)]
    return tuple(x for x in lanes if x is not None) if lanes and None not in lanes else None


def _extracted(whole: Bits, positions: Sequence[int]) -> "Bits | None":
    for at in positions:
        if isinstance(whole, int) or at >= len(whole):
            return None
        whole = whole[at]
    return whole


def _inserted(value: Bits, whole: Bits, positions: Sequence[int]) -> Bits:
    if not positions or isinstance(whole, int):
        return value
    at = positions[0]
    return (*whole[:at], _inserted(value, whole[at], positions[1:]), *whole[at + 1 :])


def _scalar(name: str, args: list[int], given: int, bits: int) -> int | None:
    if name in ("FConvert", "QuantizeToF16"):
        return _converted(args[0], given, 16 if name == "QuantizeToF16" else bits, bits)
    if name.startswith("Shift") and args[1] >= given:
        return None
    if name in _SIGNED:
        args = [x - (x >> given - 1 << given) for x in args]
    if name in _DIVISIONS and (args[1] == 0 or args == [-1 << given - 1, -1]):
        return None
    compute = _SIGNED.get(name) or _UNSIGNED.get(name)
    return compute(*args) % (1 << bits) if compute else None


def _converted(pattern: int, given: int, through: int, bits: int) -> int | None:
    """Only an exact conversion folds, since the device chooses how to round, and may flush a denormal."""
    if not {given, through, bits} <= SMALLEST_NORMAL.keys():
        return None
    x = bits_to_float(pattern, given)
    is_normal = x == 0 or SMALLEST_NORMAL[min(given, through)] <= abs(x) < math.inf
    return float_to_bits(x, bits) if is_normal and round_float(x, through) == x else None
