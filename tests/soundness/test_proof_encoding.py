"""What the prover takes each operator to mean, against the operator table's own evaluation."""

import math
from itertools import product
from random import Random

import pytest
import z3

from rewriter.ir.interpret import Evaluation, ieee, trace
from rewriter.ir.node import STRICT, apply, constant, postorder, transform, variable
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.arithmetic import TRUNCATED_REM
from rewriter.ir.operators.logic import ORDERED_NE
from rewriter.ir.operators.structure import AT_PRECISION
from rewriter.ir.types import BOOL, FLOAT, INT
from rewriter.soundness.edges import edges, main_edges
from rewriter.soundness.proof.encoder import Encoder
from rewriter.soundness.proof.operators import DOMAINS, VALUES
from rewriter.soundness.proof.terms import Inexpressible
from rewriter.soundness.proof.theories import EXTENDED_REALS, FLOATS, REALS, ROUNDED_REALS
from rewriter.soundness.reals import Reals
from tests.support.flattened import read_flattened

POINTS = 24  # of each expression in each theory

NUMBERS = (
    "-a; a + b; a * b; a / b; min(a, b); max(a, b); clamp(a, b, c); a < b; a <= b; a > b; a >= b; a == b"
)
SIGNED = "abs(a); sign(a); a != b; bool(a)"
INTEGERS = """a % b; ~a; a & b; a | b; a ^ b; a << b; a >> b; bitCount(a); findLSB(a); findMSB(a);
    bitfieldReverse(a); bitfieldExtract(a, i, j); bitfieldInsert(a, b, i, j); float(a); int64_t(a);
    uint8_t(a)"""
SCALARS = """mod(a, b); fma(a, b, c); sqrt(a); inversesqrt(a); floor(a); ceil(a); trunc(a); round(a);
    roundEven(a); fract(a); mix(a, b, c); step(a, b); smoothstep(a, b, c); isnan(a); isinf(a); int(a);
    uint(a); double(a); float16_t(a); refract(a, b, c); vec2(a); vec2(a, b); mat2(a)"""
VECTORS = """dot(a, b); cross(a, b); length(a); distance(a, b); normalize(a); reflect(a, b);
    faceforward(a, b, c); a.zx; a[i]; outerProduct(a, b); mix(a, b, lessThan(a, c))"""
MATRICES = "a * b; transpose(a); determinant(a); inverse(a); mat3(a); a == b; a[i]"
BOOLS = "!a; a && b; a || b; a ^^ b; a == b; a ? b : c; float(a); int(a)"
LAZY = "a < 0.0 ? b : sqrt(a); a >= 0.0 && sqrt(a) < 2.0; a < 0.0 || sqrt(a) < 2.0"
# Of these only the domain is encoded.
UNKNOWN = """log(a); log2(a); asin(a); acos(a); acosh(a); atanh(a); atan(a, b); pow(a, b); floatBitsToInt(a);
    floatBitsToUint(a); unpackDouble2x32(double(a)); radians(a); degrees(a)"""


def cases(types, *lists):
    for type_, text in product(types.split(), ";".join(lists).split(";")):
        root = read_flattened(f"{type_} a, b, c; int i, j; {text}", [], STRICT).root
        yield pytest.param(root, id=f"{type_}: {text.strip()}")


def without_a_spelling(op, result, element, count):
    operands = [variable(element, name) for name in "ab"[:count]]
    return pytest.param(apply(op, result, *operands), id=f"{element.kind}: {op.name}")


OF_FLOATS = [
    *cases("float", NUMBERS, SIGNED, SCALARS, LAZY),
    *cases("vec3", VECTORS),
    *cases("mat2", MATRICES),
    without_a_spelling(TRUNCATED_REM, FLOAT, FLOAT, 2),
    without_a_spelling(ORDERED_NE, BOOL, FLOAT, 2),
    without_a_spelling(AT_PRECISION, FLOAT, FLOAT, 1),
]
OF_THE_REST = [
    *cases("float16_t double", NUMBERS, "fma(a, b, c); sqrt(a); floor(a); int(a)"),
    *cases("int uint", NUMBERS, INTEGERS),
    *cases("int8_t uint64_t", NUMBERS, "a << i; a >> i; float(a); int(a)"),
    *cases("int", SIGNED),
    *cases("bool", BOOLS),
    *cases("bvec2", "any(a); all(a)"),
    without_a_spelling(TRUNCATED_REM, INT, INT, 2),
]
OF_UNKNOWN_VALUE = list(cases("float", UNKNOWN))


def points(root, count=POINTS):
    """The expression, with edge values for its variables."""
    random = Random(0)
    variables = [node for node in postorder([root]) if node.op is VARIABLE]
    for number in range(count):
        choices = main_edges if number % 2 else edges
        values = {
            x: constant(x.type, random.choices(choices(x.type.element), k=x.type.size)) for x in variables
        }
        yield transform([root], lambda node, values=values: values.get(node, node))[0]


def scalar_points(root):
    """Every edge value of one scalar, and every pair of the sharpest for two."""
    variables = [node for node in postorder([root]) if node.op is VARIABLE]
    if sum(x.type.size for x in variables) <= 2 and all(x.type.is_scalar for x in variables):
        choices = edges if len(variables) == 1 else main_edges
        for numbers in product(*(choices(x.type) for x in variables)):
            values = {x: constant(x.type, [number]) for x, number in zip(variables, numbers)}
            yield transform([root], lambda node, values=values: values.get(node, node))[0]


def evaluated(point, arithmetic=ieee):
    return trace(postorder([point]), {}, arithmetic)[point]


def model_of(facts):
    """Most encodings have no facts, and a solver takes longer to make than they do."""
    if not facts:
        return z3.Model()
    solver = z3.SimpleSolver()
    solver.add(facts)
    assert solver.check() == z3.sat
    return solver.model()


def modelled(point, theory):
    """What the encoding gives in a model of its facts."""
    encoder = Encoder(theory)
    terms, defined = encoder[point]
    model = model_of(encoder.facts)
    if not z3.is_true(model.eval(defined, model_completion=True)):
        return Evaluation((), False)
    return Evaluation(tuple(x.value_in(model) for x in terms))


def test_every_encoding_is_checked():
    def names(params):
        return {node.op.name for param in params for node in postorder(param.values)}

    assert VALUES.keys() - names(OF_FLOATS + OF_THE_REST) == {"radians", "degrees"}
    assert DOMAINS.keys() <= names(OF_FLOATS + OF_THE_REST + OF_UNKNOWN_VALUE)


@pytest.mark.parametrize("root", OF_FLOATS + OF_THE_REST)
def test_bits(root):
    for point in dict.fromkeys([*points(root), *scalar_points(root)]):
        expected, found = evaluated(point), modelled(point, FLOATS)
        assert found.defined == expected.defined, point.args
        assert not expected.defined or repr(found.value) == repr(expected.value), [
            x.detail for x in point.args
        ]


@pytest.mark.parametrize("theory", [FLOATS, EXTENDED_REALS], ids=lambda theory: theory.name)
@pytest.mark.parametrize("root", OF_UNKNOWN_VALUE)
def test_domain(root, theory):
    for point in scalar_points(root):
        assert modelled(point, theory).defined == evaluated(point).defined, [x.detail for x in point.args]


@pytest.mark.parametrize("theory", [REALS, EXTENDED_REALS], ids=lambda theory: theory.name)
@pytest.mark.parametrize("root", OF_FLOATS)
def test_reals(root, theory):
    compared = 0
    for point in dict.fromkeys(points(root)):
        try:
            found = modelled(point, theory)
        except Inexpressible:  # a NaN or an infinity
            assert theory is REALS
            continue
        compared += 1
        expected = evaluated(point, Reals(1024))
        assert found.defined == expected.defined, [x.detail for x in point.args]
        for a, b in zip(found.value, map(float, expected.value)):
            # Z3 gives an irrational number to twenty places.
            assert math.isclose(a, b, rel_tol=1e-15, abs_tol=1e-19) or (a != a and b != b), point.args
    assert compared


@pytest.mark.parametrize("root", OF_FLOATS + OF_UNKNOWN_VALUE[-2:])
def test_what_is_said_of_rounding_is_true_of_floats(root):
    """The real result must be among those that the facts allow."""
    for point in dict.fromkeys(points(root, POINTS // 2)):
        encoder, (value, defined) = Encoder(ROUNDED_REALS), evaluated(point)
        terms, is_defined = encoder[point]
        expected = encoder[constant(point.type, value)].value if defined else ()
        solver = z3.SimpleSolver()
        solver.add(
            *encoder.facts, is_defined == defined, *(a.is_identical(b) for a, b in zip(terms, expected))
        )
        assert solver.check() == z3.sat, [x.detail for x in point.args]
