"""The operator table, against numpy and known values; and its ranges, against its own evaluation."""

import math
from itertools import product
from random import Random

import mpmath
import numpy as np
import pytest

from rewriter.analysis.ranges import Ranges, range_of
from rewriter.ir.fold import fold
from rewriter.ir.interpret import Evaluation, interpret, step, typed
from rewriter.ir.intervals import MAY_BE_NAN, MAY_BE_UNDEFINED, UNTAINTED, Interval
from rewriter.ir.node import MEDIUM, RELAXED, STRICT, apply, postorder, transform, variable
from rewriter.ir.numbers import LARGEST_FINITE, fit
from rewriter.ir.operators import OPERATORS
from rewriter.ir.operators.arithmetic import TRUNCATED_REM
from rewriter.ir.operators.logic import ORDERED_NE
from rewriter.ir.types import BOOL, FLOAT, INT
from rewriter.soundness.edges import edges, main_edges
from rewriter.soundness.reals import Reals
from tests.support.flattened import read_flattened

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # numpy's, on overflow and NaN

FLOATS = ("float16_t", "float", "double")
SIGNED = ("int8_t", "int16_t", "int", "int64_t")
INTEGERS = (*SIGNED, *(f"u{name}" for name in SIGNED))


def read(text, mode=STRICT):
    return read_flattened(text, [], mode).root


def inputs_of(root):
    return sorted((x for x in postorder([root]) if not x.args and not x.is_constant), key=lambda x: x.detail)


def folded(text):
    return transform([read(text)], fold)[0]


def dtype(type_):
    return np.dtype("bool" if type_.kind == "bool" else f"{type_.kind}{type_.bits}")


def always(*_):
    return True


def unsigned(a):
    return int(a) % (1 << 8 * a.itemsize)


def bit_string(a):
    return f"{unsigned(a):0{8 * a.itemsize}b}"


def smoothstep(a, b, c):
    t = np.fmin(np.fmax((c - a) / (b - a), 0), 1)
    return t * t * (3 - 2 * t)


def is_shift_count(a, b):
    return 0 <= b < 8 * a.itemsize


def is_not_two_zeros(a, b):
    return a != 0 or b != 0


# An expression, its operands' types, numpy's result at that width, and where GLSL defines it.
EXACT = [
    ("-a", FLOATS + INTEGERS, np.negative, always),
    ("a + b", FLOATS + INTEGERS, np.add, always),
    ("a - b", FLOATS + INTEGERS, np.subtract, always),
    ("a * b", FLOATS + INTEGERS, np.multiply, always),
    ("a / b", FLOATS, np.divide, lambda a, b: b != 0),
    (
        "a / b",
        INTEGERS,
        lambda a, b: (a - np.fmod(a, b)) // b,
        lambda a, b: b != 0 and (a, b) != (np.iinfo(a).min, -1),
    ),
    ("a % b", INTEGERS, np.mod, lambda a, b: a >= 0 and b > 0),
    ("mod(a, b)", FLOATS, lambda a, b: a - b * np.floor(a / b), lambda a, b: b != 0),
    ("abs(a)", FLOATS + SIGNED, np.abs, always),
    ("sign(a)", FLOATS + SIGNED, np.sign, always),
    ("floor(a)", FLOATS, np.floor, always),
    ("ceil(a)", FLOATS, np.ceil, always),
    ("trunc(a)", FLOATS, np.trunc, always),
    ("roundEven(a)", FLOATS, np.rint, always),
    ("round(a)", FLOATS, np.rint, lambda a: abs(np.modf(a)[0]) != 0.5),
    ("fract(a)", FLOATS, lambda a: a - np.floor(a), always),
    ("sqrt(a)", FLOATS, np.sqrt, lambda a: not a < 0),
    ("min(a, b)", INTEGERS, np.minimum, always),
    ("max(a, b)", INTEGERS, np.maximum, always),
    # numpy does not order the zeros.
    ("min(a, b)", FLOATS, lambda a, b: np.fmin(a, b) if is_not_two_zeros(a, b) else -(-a - b), always),
    ("max(a, b)", FLOATS, lambda a, b: np.fmax(a, b) if is_not_two_zeros(a, b) else a + b, always),
    ("clamp(a, b, c)", INTEGERS, np.clip, lambda a, b, c: b <= c),
    ("mix(a, b, c)", FLOATS, lambda a, b, c: a * (1 - c) + b * c, always),
    ("step(a, b)", FLOATS, lambda a, b: not b < a, always),
    ("smoothstep(a, b, c)", FLOATS, smoothstep, lambda a, b, c: not a >= b),
    ("isnan(a)", FLOATS, np.isnan, always),
    ("isinf(a)", FLOATS, np.isinf, always),
    ("a < b", FLOATS + INTEGERS, np.less, always),
    ("a <= b", FLOATS + INTEGERS, np.less_equal, always),
    ("a > b", FLOATS + INTEGERS, np.greater, always),
    ("a >= b", FLOATS + INTEGERS, np.greater_equal, always),
    ("a == b", (*FLOATS, *INTEGERS, "bool"), np.equal, always),
    ("a != b", (*FLOATS, *INTEGERS, "bool"), np.not_equal, always),
    ("!a", ("bool",), np.logical_not, always),
    ("a && b", ("bool",), np.logical_and, always),
    ("a || b", ("bool",), np.logical_or, always),
    ("a ^^ b", ("bool",), np.logical_xor, always),
    ("a ? b : c", ("bool",), np.where, always),
    ("~a", INTEGERS, np.invert, always),
    ("a & b", INTEGERS, np.bitwise_and, always),
    ("a | b", INTEGERS, np.bitwise_or, always),
    ("a ^ b", INTEGERS, np.bitwise_xor, always),
    ("a << b", INTEGERS, np.left_shift, is_shift_count),
    ("a >> b", INTEGERS, np.right_shift, is_shift_count),
    ("bitCount(a)", INTEGERS, lambda a: bit_string(a).count("1"), always),
    ("findLSB(a)", INTEGERS, lambda a: bit_string(a)[::-1].find("1"), always),
    ("findMSB(a)", INTEGERS, lambda a: bit_string(a)[::-1].rfind("0" if a < 0 else "1"), always),
    ("bitfieldReverse(a)", INTEGERS, lambda a: np.uint64(int(bit_string(a)[::-1], 2)), always),
    ("floatBitsToInt(a)", ("float",), lambda a: a.view("int32"), lambda a: a == a),
    ("floatBitsToUint(a)", ("float",), lambda a: a.view("uint32"), lambda a: a == a),
    ("intBitsToFloat(a)", ("int",), lambda a: a.view("float32"), always),
    ("uintBitsToFloat(a)", ("uint",), lambda a: a.view("float32"), always),
    ("int(a)", FLOATS, np.trunc, lambda a: -(2**31) <= float(a) < 2**31),
    ("uint(a)", FLOATS, np.trunc, lambda a: 0 <= float(a) < 2**32),
    *((f"{name}(a)", (*INTEGERS, "bool"), np.asarray, always) for name in ("int", "uint", "int16_t")),
    *((f"{name}(a)", FLOATS + INTEGERS, np.asarray, always) for name in (*FLOATS, "bool")),
]

# These are computed by numpy in doubles, and may be off by a few units in the last place.
CLOSE = [
    ("exp(a)", np.exp, always),
    ("exp2(a)", np.exp2, always),
    ("log(a)", np.log, lambda a: not a <= 0),
    ("log2(a)", np.log2, lambda a: not a <= 0),
    ("inversesqrt(a)", lambda a: 1 / np.sqrt(a), lambda a: not a <= 0),
    ("pow(a, b)", np.power, lambda a, b: not (a < 0 or (a == 0 and b <= 0))),
    ("radians(a)", np.radians, always),
    ("degrees(a)", np.degrees, always),
    ("sin(a)", np.sin, always),
    ("cos(a)", np.cos, always),
    ("tan(a)", np.tan, always),
    ("asin(a)", np.arcsin, lambda a: not abs(a) > 1),
    ("acos(a)", np.arccos, lambda a: not abs(a) > 1),
    ("atan(a)", np.arctan, always),
    ("atan(a, b)", np.arctan2, is_not_two_zeros),
    ("sinh(a)", np.sinh, always),
    ("cosh(a)", np.cosh, always),
    ("tanh(a)", np.tanh, always),
    ("asinh(a)", np.arcsinh, always),
    ("acosh(a)", np.arccosh, lambda a: not a < 1),
    ("atanh(a)", np.arctanh, lambda a: not abs(a) >= 1),
]


def normalised(count, signed):
    """Packing and unpacking, by numpy's own integer fields."""
    field = np.dtype(f"<{'i' if signed else 'u'}{4 // count}")
    scale, least = np.float32(np.iinfo(field).max), -1 if signed else 0
    return (
        lambda a: np.rint(np.clip(a, least, 1) * scale).astype(field).view("<u4"),
        lambda a: np.maximum(a.view(field).astype("float32") / scale, least),
    )


PACKINGS = {
    "Unorm2x16": ("vec2", *normalised(2, signed=False)),
    "Snorm2x16": ("vec2", *normalised(2, signed=True)),
    "Unorm4x8": ("vec4", *normalised(4, signed=False)),
    "Snorm4x8": ("vec4", *normalised(4, signed=True)),
    "Half2x16": ("vec2", lambda a: a.astype("<f2").view("<u4"), lambda a: a.view("<f2")),
}


def bits_of(a):
    return np.unpackbits(a.view("uint8"), bitorder="little")


def from_bits(bits):
    return np.packbits(bits, bitorder="little").view("<u4")


def extracted(a, b, c):
    field = bits_of(a)[b[0] :][: c[0]]
    sign = field[-1] if len(field) and a.dtype.kind == "i" else 0
    return from_bits(np.pad(field, (0, 32 - c[0]), constant_values=sign))


def inserted(a, b, c, d):
    bits = bits_of(a)
    bits[c[0] :][: d[0]] = bits_of(b)[: d[0]]
    return from_bits(bits)


def fused(a, b, c):
    """mpmath computes it exactly, and rounds once, at the precision that the result's exponent leaves."""
    if not (np.isfinite([a, b, c]).all() and a and b):
        return c if np.isfinite([a, b]).all() and a and b else a * b + c
    product_ = mpmath.fmul(float(a[0]), float(b[0]), exact=True)
    exact, info = mpmath.fadd(product_, float(c[0]), exact=True), np.finfo(a.dtype)
    with mpmath.workprec(5000):
        last_place = max(mpmath.frexp(exact)[1] - 1, info.minexp) - info.nmant
        rounded = mpmath.ldexp(mpmath.nint(mpmath.ldexp(exact, -last_place)), last_place)
    return math.copysign(float(rounded), -1 if exact < 0 else 1)


# Operations whose operands differ in type or have components, and numpy's result from arrays of those.
ON_ARRAYS = [
    *((f"{name} a, b, c; fma(a, b, c)", fused) for name in FLOATS),
    *((f"{name} a; int b; ldexp(a, b)", np.ldexp) for name in FLOATS),
    *((f"{name} a; int b, c; bitfieldExtract(a, b, c)", extracted) for name in ("int", "uint")),
    *((f"{name} a, b; int c, d; bitfieldInsert(a, b, c, d)", inserted) for name in ("int", "uint")),
    ("bvec3 a; any(a)", np.any),
    ("bvec3 a; all(a)", np.all),
    ("mat2 a, b; a == b", np.array_equal),
    ("bvec2 a; vec2 b, c; mix(c, b, a)", np.where),
    ("vec3 a; int b; a[b]", np.take),
    *((f"{type_} a; pack{form}(a)", pack) for form, (type_, pack, _) in PACKINGS.items()),
    *((f"uint a; unpack{form}(a)", unpack) for form, (_, _, unpack) in PACKINGS.items()),
    ("uvec2 a; packDouble2x32(a)", lambda a: a.view("<f8")),
    ("double a; unpackDouble2x32(a)", lambda a: a.view("<u4")),
]

# Operators that GLSL cannot spell: the operands' and the result's type, numpy's result, and the domain.
UNSPELT = [
    (TRUNCATED_REM, FLOAT, FLOAT, lambda a, b: a - b * np.trunc(a / b), lambda a, b: b != 0),
    (TRUNCATED_REM, INT, INT, np.fmod, lambda a, b: b != 0 and (a, b) != (np.iinfo(a).min, -1)),
    (ORDERED_NE, FLOAT, BOOL, lambda a, b: a != b and not np.isnan([a, b]).any(), always),
]


def refract(a, b, c):
    k = 1 - c * c * (1 - (a @ b) ** 2)
    return 0 * a if k < 0 else c * a - (c * (a @ b) + np.sqrt(k)) * b


LINEAR_ALGEBRA = [
    ("vec4 a, b; dot(a, b)", np.dot),
    ("vec3 a; length(a)", np.linalg.norm),
    ("vec2 a, b; distance(a, b)", lambda a, b: np.linalg.norm(a - b)),
    ("vec3 a; normalize(a)", lambda a: a / np.linalg.norm(a)),
    ("vec3 a, b; cross(a, b)", np.cross),
    ("vec3 a, b; reflect(a, b)", lambda a, b: a - 2 * (a @ b) * b),
    ("vec2 a, b; refract(a, b, c)", refract),
    ("vec3 a, b, c; faceforward(a, b, c)", lambda a, b, c: a if c @ b < 0 else -a),
    ("mat2x3 a; mat4x2 b; a * b", np.matmul),
    ("mat2x3 a; vec2 b; a * b", np.matmul),
    ("vec3 a; mat2x3 b; a * b", np.matmul),
    ("mat3x2 a, b; matrixCompMult(a, b)", np.multiply),
    ("vec2 a; vec3 b; outerProduct(a, b)", np.outer),
    ("mat4x2 a; transpose(a)", np.transpose),
    *((f"mat{order} a; determinant(a)", np.linalg.det) for order in (2, 3, 4)),
    *((f"mat{order} a; inverse(a)", np.linalg.inv) for order in (2, 3, 4)),
    ("mat4 a; mat3x2(a)", lambda a: a[:2, :3]),
    ("mat2x3(a)", lambda a: a * np.eye(3, 2)),
    ("mat3x2 a; a[2]", lambda a: a[:, 2]),
    ("vec4 a; a.wxx", lambda a: a[[3, 0, 0]]),
    ("vec2 a; vec4(b, a, b)", lambda a, b: np.hstack([b, a, b])),
    ("vec3(a)", lambda a: np.full(3, a)),
]

KNOWN = [
    ("fma(4097.0, 4097.0, -16785408.0)", [1.0]),  # the product alone would round
    ("fma(97.0, 172961.0, 1e-30)", [16777218.0]),  # a tie, were it rounded to a double first
    ("float(9007199791611905l)", [2.0**53 + 2.0**30]),  # likewise
    ("clamp(vec3(-1.0, 0.5, 2.0), 0.0, 1.0)", [0.0, 0.5, 1.0]),
    ("ldexp(1.5, 4)", [24.0]),
    ("ldexp(1.0, -149)", [2.0**-149]),
    ("bitfieldExtract(0xF0, 4, 4)", [-1]),
    ("bitfieldExtract(0xF0u, 4, 4)", [15]),
    ("bitfieldExtract(-1, 32, 0)", [0]),
    ("bitfieldInsert(0xFFFF, 0x12, 4, 4)", [0xFF2F]),
    ("any(bvec3(false, true, false))", [True]),
    ("all(bvec3(true, true, false))", [False]),
    ("mat2(0.0) == mat2(-0.0)", [True]),
    ("mat2(1.0) == mat2(2.0)", [False]),
    ("mix(ivec2(1, 2), ivec2(3, 4), bvec2(true, false))", [3, 2]),
    ("1 < 2 ? 7 / -1 : 0", [-7]),
    ("mat3(mat2(2.0))", [2.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 1.0]),
    ("packUnorm2x16(vec2(0.25, 2.0))", [0xFFFF_4000]),
    ("packSnorm2x16(vec2(-2.0, 0.25))", [0x2000_8001]),
    ("packUnorm4x8(vec4(-1.0, 0.2, 0.4, 1.0))", [0xFF_66_33_00]),
    ("packSnorm4x8(vec4(-1.0, 0.0, 0.25, 1.0))", [0x7F_20_00_81]),
    ("packHalf2x16(vec2(1.0, -2.0))", [0xC000_3C00]),
    ("packDouble2x32(uvec2(0u, 0x3FF80000u))", [1.5]),
    ("unpackUnorm2x16(0xFFFF0000u)", [0.0, 1.0]),
    ("unpackSnorm2x16(0x7FFF8000u)", [-1.0, 1.0]),
    ("unpackUnorm4x8(0xFF0000FFu)", [1.0, 0.0, 0.0, 1.0]),
    ("unpackSnorm4x8(0x7F008180u)", [-1.0, -1.0, 0.0, 1.0]),
    ("unpackHalf2x16(0xC0003C00u)", [1.0, -2.0]),
    ("unpackDouble2x32(1.5lf)", [0, 0x3FF80000]),
]

UNDEFINED = [
    "1 / 0",
    "1.0 / 0.0",
    "(-2147483647 - 1) / -1",
    "-5 % 3",
    "1 << 32",
    "1 >> -1",
    "sqrt(-1.0)",
    "pow(-2.0, 2.0)",
    "round(2.5)",
    "clamp(0.5, 1.0, 0.0)",
    "int(3e9)",
    "ldexp(1.0, 200)",
    "bitfieldExtract(1, 30, 4)",
    "bitfieldInsert(1, 1, -1, 4)",
    "normalize(vec3(0.0))",
    "inverse(mat2(1.0, 2.0, 2.0, 4.0))",
    "vec2(1.0, 2.0)[1 + 1]",
    "packHalf2x16(vec2(0.1))",
    "packUnorm4x8(vec4(0.5))",
    "packDouble2x32(uvec2(0u, 0x7FF00000u))",
    "1e38 * 10.0",  # defined, but no literal says it
]


def declared(text, type_name):
    return read(f"{type_name} a, b, c; {text}")


def edge_cases(root):
    """Each combination of edge values: as the interpreter's outcome, and as operands for numpy."""
    inputs = inputs_of(root)
    numbers = edges(inputs[0].type) if len(inputs) == 1 else main_edges(inputs[0].type)
    for point in product(numbers, repeat=len(inputs)):
        outcome = interpret(root, {x: (number,) for x, number in zip(inputs, point)})
        yield outcome, [dtype(inputs[0].type).type(number) for number in point]


@pytest.mark.parametrize(("text", "types", "reference", "domain"), EXACT, ids=[row[0] for row in EXACT])
def test_evaluation_is_numpys_bit_for_bit(text, types, reference, domain):
    for root in (declared(text, type_name) for type_name in types):
        check_bit_for_bit(root, reference, domain)


@pytest.mark.parametrize("row", UNSPELT, ids=lambda row: f"{row[0].name} {row[1].kind}")
def test_evaluation_of_what_glsl_cannot_spell_is_numpys(row):
    check_bit_for_bit(unspelt(*row[:3]), *row[3:])


def unspelt(op, type_, result):
    return apply(op, result, variable(type_, "a"), variable(type_, "b"))


def check_bit_for_bit(root, reference, domain):
    for (value, defined), operands in edge_cases(root) if root.args else ():
        assert defined == domain(*operands), operands
        if defined:
            expected = np.asarray(reference(*operands)).astype(dtype(root.type)).item()
            assert repr(value[0]) == repr(expected), operands


@pytest.mark.parametrize(("text", "reference"), ON_ARRAYS, ids=[row[0] for row in ON_ARRAYS])
def test_evaluation_on_arrays_is_numpys(text, reference):
    root, random, compared = read(text), Random(text), 0
    for _ in range(400):
        inputs = {}
        for x in inputs_of(root):
            alike = [value for y, value in inputs.items() if y.type == x.type and random.random() < 0.2]
            fresh = tuple(random_number(x.type.element, random) for _ in range(x.type.size))
            inputs[x] = random.choice(alike or [fresh])
        value, defined = interpret(root, inputs)
        if defined:
            expected = reference(*(np.array(value, dtype(x.type)) for x, value in inputs.items()))
            assert repr(list(value)) == repr(np.ravel(expected).astype(dtype(root.type)).tolist()), inputs
            compared += 1
    assert compared >= 40


@pytest.mark.parametrize(("text", "reference", "domain"), CLOSE, ids=[row[0] for row in CLOSE])
def test_evaluation_is_close_to_numpys(text, reference, domain):
    for root in (declared(text, type_name) for type_name in FLOATS):
        for (value, defined), operands in edge_cases(root):
            assert defined == domain(*operands), operands
            if defined:
                expected = reference(*map(np.float64, operands)).astype(dtype(root.type))
                tolerance = 4 * float(np.nan_to_num(np.spacing(abs(expected)), posinf=0))
                assert value[0] == pytest.approx(float(expected), abs=tolerance, nan_ok=True), operands


@pytest.mark.parametrize(("text", "reference", "domain"), CLOSE, ids=[row[0] for row in CLOSE])
def test_evaluation_over_the_reals_is_close_to_numpys(text, reference, domain):
    root = read(text)
    inputs = inputs_of(root)
    for point in product((-1.5, -0.25, 0.0, 0.75, 2.0), repeat=len(inputs)):
        value, defined = interpret(root, {x: (number,) for x, number in zip(inputs, point)}, Reals(128))
        assert defined == domain(*point)
        assert not defined or float(value[0]) == pytest.approx(reference(*point), rel=1e-14)


@pytest.mark.parametrize(("text", "reference"), LINEAR_ALGEBRA, ids=[row[0] for row in LINEAR_ALGEBRA])
def test_linear_algebra_is_numpys(text, reference):
    root, random = read(text), Random(text)
    for _ in range(20):
        inputs = {x: tuple(random.uniform(-2, 2) for _ in range(x.type.size)) for x in inputs_of(root)}
        arrays = [np.reshape(value, (x.type.columns, x.type.rows)).T.squeeze() for x, value in inputs.items()]
        value = interpret(root, inputs, Reals(128)).value
        assert list(map(float, value)) == pytest.approx(np.ravel(reference(*arrays), order="F"))


@pytest.mark.parametrize(("text", "expected"), KNOWN, ids=[row[0] for row in KNOWN])
def test_folds_to_the_known_value(text, expected):
    assert repr(list(folded(text).value)) == repr(expected)


@pytest.mark.parametrize("text", UNDEFINED)
def test_undefined_case_is_left_unfolded(text):
    assert not folded(text).is_constant


# More operations on inputs alone, for their ranges.
OTHER_OPERATIONS = [
    *(f"{name} a, b, c; clamp(a, b, c)" for name in FLOATS),
    *(f"{name} a; a * a" for name in ("float", "int", "uint")),
    "fma(a, a, b)",
    "vec3 a; dot(a, a)",
    "f16vec4 a; length(a)",
    "f16vec2 a; normalize(a)",
    "bool a; vec2 b, c; a ? b : c",
    "bool a; int b, c; a ? b / c : b",
    "ivec3 a; int b; a[b]",
    "mat2 a; uint b; a[b]",
]
OPERATIONS = [
    *(f"{name} a, b, c; {text}" for text, types, _, _ in EXACT for name in types),
    *(f"{name} a, b, c; {text}" for text, _, _ in CLOSE for name in FLOATS),
    *(text for text, _ in (*LINEAR_ALGEBRA, *ON_ARRAYS)),
    *OTHER_OPERATIONS,
]


def operations_by_operator():
    found = {}
    for text in OPERATIONS:
        if (root := read(text)).args:
            found.setdefault(root.op.name, []).append(root)
    for op, type_, result, *_ in UNSPELT:
        found.setdefault(op.name, []).append(unspelt(op, type_, result))
    return found


BY_OPERATOR = operations_by_operator()


# These four hand on a value as it is, and compute nothing.
COMPUTING = {name for name, op in OPERATORS.items() if op.evaluate} - {
    "member",
    "unset",
    "verbatim",
    "at_precision",
}


def test_every_operator_has_its_range_tested():
    assert set(BY_OPERATOR) == COMPUTING


def test_every_operator_is_compared_with_an_outside_reference():
    roots = [
        *(declared(text, type_name) for text, types, _, _ in EXACT for type_name in types),
        *(read(row[0]) for row in (*CLOSE, *LINEAR_ALGEBRA, *ON_ARRAYS)),
    ]
    assert {root.op.name for root in roots if root.args} | {row[0].name for row in UNSPELT} == COMPUTING


def random_number(element, random):
    if random.random() < 0.3:
        return fit(random.uniform(-4, 4) if element.kind == "float" else random.randrange(-4, 40), element)
    return random.choice(random.choice((edges, main_edges))(element))


def number_in_interval(element, random):
    """A number, and an interval that is true of it."""
    x = random_number(element, random)
    ends = [x, *(random_number(element, random) for _ in range(random.randrange(3)))]
    ends = [end for end in ends if end == end] or [0.0]
    taint = UNTAINTED if all(end == end for end in (x, *ends)) else MAY_BE_NAN
    return x, Interval(min(ends), max(ends), taint)


def check_range(node, random):
    drawn = {x: [number_in_interval(x.type.element, random) for _ in range(x.type.size)] for x in node.args}
    values, ranges = zip(*(zip(*drawn[x]) for x in node.args))
    value, defined = step(node, [Evaluation(typed(v, x.type)) for v, x in zip(values, node.args)])
    range_ = range_of(node, ranges)
    story = f"{node.op} on {node.args[0].type} of {values} in {ranges} is {value}, outside {range_}"
    assert len(range_) == len(value), story
    if defined:
        assert all(interval.holds(x) if x == x else interval.taint for x, interval in zip(value, range_)), (
            story
        )
    elif node.type.kind == "float" and node.op.name != "round":  # which is one of two neighbours
        assert any(interval.taint == MAY_BE_UNDEFINED for interval in range_), story


@pytest.mark.parametrize("name", BY_OPERATOR)
def test_range_holds_the_value(name):
    random, nodes = Random(name), BY_OPERATOR[name]
    for _ in range(1500 if OPERATORS[name].bounds else 50):
        check_range(random.choice(nodes), random)


@pytest.mark.parametrize(
    "text", ["a + b", "-a", "abs(a)", "sin(a)", "floor(a)", "a * b", "vec2(a)", "double(a)"]
)
@pytest.mark.parametrize("mode", [STRICT, RELAXED])
def test_taint_propagates(text, mode):
    node = read(text, mode)
    for taint in (MAY_BE_NAN, MAY_BE_UNDEFINED):
        operands = [(Interval(-math.inf, math.inf, taint),), (Interval(1.0, 2.0),)][: len(node.args)]
        assert all(interval.taint == taint for interval in range_of(node, operands))


@pytest.mark.parametrize(
    ("type_name", "x", "y"),
    [("float16_t", 65504.0, 0.5), ("double", 1.7976931348623157e308, 1.411424726484892)],
)
def test_range_of_mod_allows_for_overflow(type_name, x, y):
    (interval,) = range_of(declared("mod(a, b)", type_name), [(Interval(x, x),), (Interval(y, y),)])
    assert interval.holds(-math.inf)


def test_the_largest_floats_are_numpys():
    assert {bits: float(np.finfo(f"float{bits}").max) for bits in (16, 32, 64)} == LARGEST_FINITE


@pytest.mark.parametrize("text", ["min(a, b)", "max(b, a)", "clamp(a, b, c)"])
@pytest.mark.parametrize("taint", [MAY_BE_NAN, MAY_BE_UNDEFINED])
def test_a_limit_may_return_its_nan_operand(text, taint):
    node = read(text)
    given = {"a": Interval(-math.inf, math.inf, taint), "b": Interval(0.0, 0.0), "c": Interval(1.0, 1.0)}
    (interval,) = range_of(node, [(given[x.detail],) for x in node.args])
    assert interval.taint == MAY_BE_NAN
    assert 0 in (interval.low, interval.high)


def flushed(x):
    return x * (abs(x) >= np.finfo(x.dtype).smallest_normal)


def smoothstep_with_nan(a, b, c):
    t = np.clip(flushed(c - a) / flushed(b - a), 0, 1)
    return t * t * (3 - 2 * t)


# Formulas that Vulkan allows a driver, and that fail on some operands for which the function is finite.
FORMULAS = [
    ("tanh(a)", lambda a: (np.exp(a + a) - 1) / (np.exp(a + a) + 1)),
    ("sinh(a)", lambda a: (np.exp(a) - np.exp(-a)) / 2),
    ("asinh(a)", lambda a: np.log(a + np.sqrt(a * a + 1))),
    ("acosh(a)", lambda a: np.log(a + np.sqrt(a * a - 1))),
    ("mix(a, b, c)", lambda a, b, c: a + (b - a) * c),
    ("smoothstep(a, b, c)", smoothstep_with_nan),
]


@pytest.mark.parametrize(("text", "formula"), FORMULAS, ids=[row[0] for row in FORMULAS])
@pytest.mark.parametrize("type_name", FLOATS)
def test_range_is_tainted_where_a_drivers_formula_fails(text, formula, type_name):
    node, untainted = declared(text, type_name), 0
    info = np.finfo(dtype(node.type))
    largest, least = float(info.max), float(info.smallest_normal)
    sizes = [0, least, 1.5 * least, 0.5, 2, 0.6 * math.log(largest), math.log(1.5) + math.log(largest)]
    sizes += [4 * float(info.eps) ** -0.5, 2 * math.sqrt(largest), 0.6 * largest]
    for point in product(
        [info.dtype.type(sign * x) for x in sizes for sign in (1, -1)], repeat=len(node.args)
    ):
        (interval,) = range_of(node, [(Interval(float(x), float(x)),) for x in point])
        assert interval.taint or np.isfinite(formula(*point)), point
        untainted += not interval.taint
    assert untainted


@pytest.mark.parametrize(
    ("text", "mode", "safe", "unsafe"),
    [
        ("sin(a)", STRICT, 3.0, 1e10),
        ("cos(a)", STRICT, -3.0, -1e10),
        ("pow(a, a + 1.0)", STRICT, 0.5, 0.0),
        ("tanh(a)", MEDIUM, 2.0, 20.0),
        ("fract(a)", MEDIUM, 1e4, 1e5),
    ],
)
def test_range_is_tainted_where_nothing_is_promised(text, mode, safe, unsafe):
    node = read(text, mode)
    (a,) = inputs_of(node)
    taints = [Ranges({a: (Interval(x, x),)}).of(node)[0].taint for x in (safe, unsafe)]
    assert taints == [UNTAINTED, MAY_BE_NAN]
