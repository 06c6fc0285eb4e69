"""What SPIR-V's arithmetic gives, from its specification, for `spirv_machine`.

A number is a numpy scalar, and an integer always an unsigned one, since instructions say how to read it.
A composite is a tuple, and None is undefined.
"""

import operator
from fractions import Fraction
from functools import reduce

import numpy as np


def bits_of(x):
    return x.itemsize * 8


def signed(x):
    return int(x.view(f"i{x.itemsize}"))


def converted(x, dtype):
    """Convert a value to a NumPy type. Integers wrap."""
    if x is None or isinstance(x, tuple):
        return x and tuple(converted(part, dtype) for part in x)
    return dtype(int(x) % (1 << bits_of(dtype())) if issubclass(dtype, np.integer) else x)


def flat(value):
    return [x for part in value for x in flat(part)] if isinstance(value, tuple) else [value]


def each(function, read=lambda x: x):
    """Lift a function on scalars to values. A scalar operand serves for every component."""

    def mapped(*args):
        if count := max(len(x) if isinstance(x, tuple) else 0 for x in args):
            return tuple(map(mapped, *(x if isinstance(x, tuple) else [x] * count for x in args)))
        return None if any(x is None for x in args) else function(*map(read, args))

    return mapped


def _table(read, **functions):
    return {name: each(function, read) for name, function in functions.items()}


def _same(x):
    return x


def _quotient(a, b):
    is_defined = signed(b) and (signed(a), signed(b)) != (-1 << bits_of(a) - 1, -1)
    return int(Fraction(signed(a), signed(b))) if is_defined else None


def _shift(function, read):
    return lambda x, count: function(read(x), int(count)) if count < bits_of(x) else None


def _extract(x, offset, count, is_signed=False):
    if int(offset) + int(count) > bits_of(x):
        return None
    field = (int(x) >> int(offset)) % (1 << int(count))
    return field - (1 << int(count)) * (is_signed and 2 * field >= 1 << int(count))


def _insert(base, field, offset, count):
    if (old := _extract(base, offset, count)) is None:
        return None
    return int(base) + (int(field) % (1 << int(count)) - old << int(offset))


def _clamp(x, low, high):
    return min(max(x, low), high) if low <= high else None


def _of_numbers(function):
    return lambda *args: None if np.isnan(args).any() else function(*args)


def _choice(function):
    """Between the two zeros, a driver may take either."""
    return lambda *args: None if len({np.signbit(x) for x in args if x == 0}) > 1 else function(*args)


def _in_doubles(function, is_defined=lambda *_: True):
    return lambda *args: function(*map(np.float64, args)) if is_defined(*args) else None


def _fused(a, b, c):
    exact = np.isfinite([a, b, c]).all() and Fraction(float(a)) * Fraction(float(b)) + Fraction(float(c))
    return float(exact) if exact and abs(exact) < 2**1023 else a * b + c


def _smoothstep(low, high, x):
    t = np.clip((x - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t) if low < high and t == t else None


_ORDER = {"LessThan": operator.lt, "LessThanEqual": operator.le}
_ORDER |= {"GreaterThan": operator.gt, "GreaterThanEqual": operator.ge}
_RELATIONS = _ORDER | {"Equal": operator.eq, "NotEqual": operator.ne}

COMPONENTWISE = {
    **_table(int, IAdd=operator.add, ISub=operator.sub, IMul=operator.mul, SNegate=operator.neg),
    **_table(int, BitwiseAnd=operator.and_, BitwiseOr=operator.or_, BitwiseXor=operator.xor),
    **_table(int, Not=operator.invert, IEqual=operator.eq, INotEqual=operator.ne, BitCount=int.bit_count),
    **_table(int, UDiv=lambda a, b: a // b if b else None, UMod=lambda a, b: a % b if b else None),
    **_table(int, UMin=min, UMax=max, UClamp=_clamp, UConvert=_same, ConvertUToF=_same),
    **_table(int, FindILsb=lambda x: (x & -x).bit_length() - 1, FindUMsb=lambda x: x.bit_length() - 1),
    **_table(int, **{f"U{name}": test for name, test in _ORDER.items()}),
    **_table(signed, **{f"S{name}": test for name, test in _ORDER.items()}),
    **_table(signed, SMin=min, SMax=max, SClamp=_clamp, SConvert=_same, ConvertSToF=_same, SAbs=abs),
    **_table(signed, SSign=np.sign, FindSMsb=lambda x: (~x if x < 0 else x).bit_length() - 1),
    **_table(
        _same,
        SDiv=_quotient,
        SRem=lambda a, b: None if _quotient(a, b) is None else signed(a) - signed(b) * _quotient(a, b),
        SMod=lambda a, b: None if _quotient(a, b) is None else signed(a) % signed(b),
        ShiftLeftLogical=_shift(operator.lshift, int),
        ShiftRightLogical=_shift(operator.rshift, int),
        ShiftRightArithmetic=_shift(operator.rshift, signed),
        BitFieldUExtract=_extract,
        BitFieldSExtract=lambda *args: _extract(*args, is_signed=True),
        BitFieldInsert=_insert,
        BitReverse=lambda x: int(np.binary_repr(x, bits_of(x))[::-1], 2),
    ),
    **_table(bool, LogicalNot=operator.not_, LogicalEqual=operator.eq, LogicalNotEqual=operator.ne),
    **{
        f"F{kind}{name}": each(lambda a, b, test=test, nan=nan: nan if a != a or b != b else test(a, b))
        for kind, nan in (("Ord", False), ("Unord", True))
        for name, test in _RELATIONS.items()
    },
    **_table(_same, FAdd=operator.add, FSub=operator.sub, FMul=operator.mul, FDiv=operator.truediv),
    **_table(_same, VectorTimesScalar=operator.mul, MatrixTimesScalar=operator.mul, FNegate=operator.neg),
    **_table(_same, IsNan=np.isnan, IsInf=np.isinf, FAbs=abs, FConvert=_same),
    **_table(_same, RoundEven=np.rint, Trunc=np.trunc, Floor=np.floor, Ceil=np.ceil),
    **_table(
        _same,
        # Vulkan defines these two by their formulas.
        FRem=lambda x, y: x - y * np.trunc(x / y) if y else None,
        FMod=lambda x, y: x - y * np.floor(x / y) if y else None,
        Round=lambda x: None if x % 1 == 0.5 else np.rint(x),
        Fract=lambda x: x - np.floor(x),
        FSign=_of_numbers(np.sign),
        FMin=_of_numbers(_choice(min)),
        FMax=_of_numbers(_choice(max)),
        FClamp=_of_numbers(_choice(_clamp)),
        NMin=_choice(np.fmin),
        NMax=_choice(np.fmax),
        NClamp=_choice(lambda x, low, high: None if low > high else np.fmin(np.fmax(x, low), high)),
        FMix=lambda x, y, a: x * (1 - a) + y * a,
        Step=lambda edge, x: 0 if x < edge else 1,
        SmoothStep=_smoothstep,
        Fma=_fused,
        Ldexp=lambda x, power: np.ldexp(x, signed(power)) if abs(signed(power)) < 15 else None,
        Asin=_in_doubles(np.arcsin, lambda x: abs(x) <= 1),
        Acos=_in_doubles(np.arccos, lambda x: abs(x) <= 1),
        Acosh=_in_doubles(np.arccosh, lambda x: x >= 1),
        Atanh=_in_doubles(np.arctanh, lambda x: abs(x) < 1),
        Atan=_in_doubles(np.arctan),
        Asinh=_in_doubles(np.arcsinh),
        Atan2=_in_doubles(np.arctan2, lambda y, x: y or x),
        Pow=_in_doubles(np.power, lambda x, y: x > 0 or (x == 0 and y > 0)),
        Log=_in_doubles(np.log, lambda x: x > 0),
        Log2=_in_doubles(np.log2, lambda x: x > 0),
        Sqrt=_in_doubles(np.sqrt, lambda x: x >= 0),
        InverseSqrt=lambda x: 1 / np.sqrt(x) if x > 0 else None,
    ),
    **{
        name: each(_in_doubles(getattr(np, name.lower())))
        for name in ("Radians", "Degrees", "Sin", "Cos", "Tan", "Sinh", "Cosh", "Tanh", "Exp", "Exp2")
    },
}
_add, _subtract, _times, _over = (COMPONENTWISE[name] for name in ("FAdd", "FSub", "FMul", "FDiv"))


def _dot(a, b):
    return reduce(_add, _times(a, b)) if isinstance(a, tuple) else _times(a, b)


def _length(x):
    return each(np.sqrt)(_dot(x, x))


def _transpose(matrix):
    return tuple(zip(*matrix))


def _transformed(matrix, vector):
    return tuple(_dot(row, vector) for row in _transpose(matrix))


def _determinant(matrix):
    """Of two columns."""
    (a, b), (c, d) = matrix
    return _subtract(_times(a, d), _times(b, c))


def _inverse(matrix):
    (a, b), (c, d) = matrix
    return _over(((d, -b), (-c, a)), _determinant(matrix) or None)


def _refract(incident, normal, eta):
    cosine = _dot(normal, incident)
    k = 1 - eta * eta * (1 - cosine * cosine)
    bent = _subtract(_times(eta, incident), _times(eta * cosine + np.sqrt(k), normal))
    return (0,) * len(incident) if k < 0 else bent


def _pack(dtype):
    def packed(vector):
        limits = np.iinfo(dtype)
        scaled = np.clip(vector, max(limits.min, -1), 1) * np.float32(limits.max)
        is_defined = all(x == x and x % 1 != 0.5 for x in scaled)
        return np.rint(scaled).astype(dtype).view(np.uint32)[0] if is_defined else None

    return packed


def _unpack(dtype):
    return lambda word: tuple(np.maximum(np.array([word]).view(dtype) / np.iinfo(dtype).max, -1))


def _pack_halves(vector):
    halves = np.float16(vector)
    return halves.view(np.uint32)[0] if (halves == vector).all() else None


_FORMATS = {"Snorm4x8": np.int8, "Unorm4x8": np.uint8, "Snorm2x16": np.int16, "Unorm2x16": np.uint16}

PRODUCTS = {
    "Dot": _dot,
    "Transpose": _transpose,
    "OuterProduct": lambda a, b: tuple(_times(a, x) for x in b),
    "MatrixTimesVector": _transformed,
    "VectorTimesMatrix": lambda vector, matrix: tuple(_dot(vector, column) for column in matrix),
    "MatrixTimesMatrix": lambda a, b: tuple(_transformed(a, column) for column in b),
}
WHOLE = {
    "Determinant": _determinant,
    "MatrixInverse": _inverse,
    "Length": _length,
    "Distance": lambda a, b: _length(_subtract(a, b)),
    "Normalize": lambda x: _over(x, _length(x) or None),
    "Cross": lambda a, b: tuple(a[at - 2] * b[at - 1] - b[at - 2] * a[at - 1] for at in range(3)),
    "FaceForward": lambda n, i, reference: n if _dot(reference, i) < 0 else tuple(-x for x in n),
    "Reflect": lambda i, n: _subtract(i, _times(2 * _dot(n, i), n)),
    "Refract": _refract,
    **{f"Pack{name}": _pack(dtype) for name, dtype in _FORMATS.items()},
    **{f"Unpack{name}": _unpack(dtype) for name, dtype in _FORMATS.items()},
    "PackHalf2x16": _pack_halves,
    "UnpackHalf2x16": lambda word: tuple(np.array([word]).view(np.float16)),
    "PackDouble2x32": lambda words: np.array(words).view(np.float64)[0],
    "UnpackDouble2x32": lambda x: tuple(np.array([x]).view(np.uint32)) if x == x else None,
}


def computed(name, args):
    """Evaluate an instruction, before conversion to its result type. None is a wholly undefined value."""
    if name in WHOLE:
        return None if any(x is None for x in flat(tuple(args))) else WHOLE[name](*args)
    return (COMPONENTWISE.get(name) or PRODUCTS[name])(*args)
