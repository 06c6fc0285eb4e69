"""Algebra and natural numbers prove what bit-blasting and the general solver cannot, and nothing false."""

from fractions import Fraction
from itertools import product
from random import Random

import pytest
import z3

from rewriter.errors import RuleError
from rewriter.ir.node import DOMAIN
from rewriter.rulebook.load import load_rulebook
from rewriter.soundness.check import CheckOptions, check
from rewriter.soundness.named_rule import named_rules
from rewriter.soundness.proof import prover
from rewriter.soundness.proof.algebra import PolynomialReals
from rewriter.soundness.proof.naturals import in_naturals
from rewriter.soundness.proof.prove import prove_rule
from rewriter.soundness.proof.reals import exactly
from rewriter.soundness.proof.terms import Inexpressible
from rewriter.soundness.verdict import Verdict
from tests.support.mutants import mutants_of

REALS = "ignoring specials, rounding"
SOLVE = (
    "inverse(A) * v => vec3(dot(v, t), dot(A[2], u), -dot(A[1], u)) / dot(A[0], t)"
    f"  where t = cross(A[1], A[2]), u = cross(A[0], v)  for mat3 A, vec3 v  {REALS}"
)
COSINE = f"min(dot(normalize(a), normalize(b)), 1) => dot(normalize(a), normalize(b))  for vec3 a  {REALS}"


@pytest.fixture(autouse=True)
def shortcuts_alone(monkeypatch):
    plan = prover._plan

    def shortened(goal, floats):
        return [
            (encode, [x for x in theories if x.is_shortcut] or theories)
            for encode, theories in plan(goal, floats)
        ]

    monkeypatch.setattr(prover, "_plan", shortened)


def is_proved(named_rule):
    return all(
        prove_rule(rule, named_rule.rulebook).verdict is Verdict.PROVED for rule in named_rule.directions
    )


@pytest.mark.parametrize(
    "text",
    [
        SOLVE,
        COSINE,
        f"determinant(inverse(A)) => 1 / determinant(A)  {REALS}",
        f"dot(normalize(v), normalize(v)) => 1  for vec4 v  {REALS}, domain",
    ],
)
def test_identity_is_proved(stated, text):
    assert is_proved(stated(text))


@pytest.mark.parametrize(
    "text",
    [
        SOLVE.replace("-dot", "dot"),
        SOLVE.replace("dot(A[2], u)", "dot(A[0], u)"),
        SOLVE.replace(" / dot(A[0], t)", ""),
        SOLVE.replace("/ dot(A[0], t)", "* v.x / (dot(A[0], t) * v.x)"),
        SOLVE.replace("/ dot(A[0], t)", "/ sqrt(dot(A[0], t)) / sqrt(dot(A[0], t))"),
        COSINE.replace(", 1)", ", 0.999)"),
        COSINE.replace("normalize(b)", "b"),
        COSINE.replace("normalize(b)", "normalize(b) * 2"),
        f"inverse(inverse(A)) => A  for mat3 A  {REALS}",
        f"inverse(inverse(A)) => transpose(A)  for mat3 A  {REALS}, domain",
        f"normalize(v * s) => normalize(v)  for vec2 v, float s  {REALS}, domain",
        f"sqrt(x * y) => sqrt(x) * sqrt(y)  {REALS}",
        f"sqrt(x * x) => x  {REALS}",
        f"x * 1 => sqrt(x) * sqrt(x)  for float  {REALS}",
        f"x == 0 ? 5 : x / x => 1  for float x  {REALS}, domain",
        f"x < 0 ? 5 : sqrt(x) * sqrt(x) => x  for float x  {REALS}, domain",
        f"-x < 0 => x < 0  for float  {REALS}",
        f"float(double(x) * 2) + y => y * 3  for float x, float y  {REALS}",
        "x % a % b => x % b  for uint x  if b % a == 0  ignoring domain",
        "x / a / b => x / (a * b)  for uint x  ignoring domain",
        "x * a / a => x  for uint x  ignoring domain",
        "x / -a => -(x / a)  for int x  ignoring domain",
        "(x + a) / a => x / a + 1  for uint x",
    ],
)
def test_near_miss_is_not_proved(stated, text):
    assert not is_proved(stated(text))


@pytest.mark.parametrize(
    ("name", "share"),
    [("solve-3", 1), ("solve-4", 0.3), ("reflect-of-unit", 1), ("normalize-turned", 1), ("rem-twice", 1)],
)
def test_mutant_that_is_proved_passes_the_tests(name, share):
    (original,), unproved = [x for x in named_rules(load_rulebook()) if x.name == name], 0
    for mutant in mutants_of([original], share):
        if (mutant.relaxations ^ original.rule.relaxations) & ~DOMAIN:  # a claim that has no shortcut
            continue
        try:
            named_rule = mutant.compiled()
        except RuleError:
            continue
        if is_proved(named_rule):
            assert check(named_rule, CheckOptions()).verdict is not Verdict.REFUTED, mutant
        else:
            unproved += 1
    assert unproved


def test_algebra_gives_up_on_a_huge_polynomial():
    sort = PolynomialReals([])
    x = sort.uninterpreted("a") + sort.uninterpreted("b") + sort.uninterpreted("c")
    with pytest.raises(Inexpressible):
        for _ in range(12):
            x = x * x


@pytest.mark.parametrize("seed", range(40))
def test_what_algebra_states_is_true_of_numbers(seed):
    """Random arithmetic on small numbers, so that divisors vanish and radicands go negative."""
    random, facts = Random(seed), []
    sort = PolynomialReals(facts)
    known = [(sort.uninterpreted(name), Fraction(random.randint(-2, 2))) for name in "ab"] + [
        (sort.constant(2), 2)
    ]
    for _ in range(12):
        (x, a), (y, b) = random.choices(known, k=2)
        x.equals(y)
        match random.randrange(5):
            case 0:
                known.append((x - y, a - b))
            case 1:
                known.append((x * y, a * b))
            case 2:
                known.append((x / y, Fraction(a) / b if b else 0))
            case 3:
                known.append(((x * x).sqrt(), abs(a)))
            case _:
                known.append(((-x * x).sqrt(), 0))
    solver = z3.SimpleSolver()
    solver.add(*facts, *(x.number == exactly(a) for x, a in known))
    assert solver.check() == z3.sat


@pytest.mark.parametrize(
    "operation",
    [
        *(lambda a, b: a + b, lambda a, b: a * b, lambda a, b: -a, lambda a, b: a / b, z3.UDiv, z3.URem),
        *(lambda a, b: a < b, lambda a, b: a > b, z3.ULT),
    ],
)
def test_naturals_allow_the_result_of_the_bits(operation):
    a, b = z3.BitVecs("a b", 3)
    for x, y in product(range(8), repeat=2):
        result = z3.simplify(operation(z3.BitVecVal(x, 3), z3.BitVecVal(y, 3)))
        solver = z3.SimpleSolver()
        solver.add(in_naturals(z3.And(a == x, b == y, operation(a, b) == result)))
        assert solver.check() == z3.sat, (x, y)
