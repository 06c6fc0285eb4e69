"""The checker refutes wrong rules, suggests fixes, and warns about true rules that have drawbacks."""

import pytest

from rewriter.errors import RuleError
from rewriter.rulebook.load import load_rulebook
from rewriter.soundness.check import CheckOptions, check
from rewriter.soundness.duplicates import original_of
from rewriter.soundness.named_rule import named_rules
from rewriter.soundness.overflow import find_out_of_range
from rewriter.soundness.report import report_on
from rewriter.soundness.unused_relaxations import unused_relaxations
from rewriter.soundness.verdict import Verdict, can_prove
from tests.support.mutants import mutants_of
from tests.support.wrong_rules import WRONG

TESTS_ONLY, WITH_PROOFS = CheckOptions(), CheckOptions(prove=True)
needs_z3 = pytest.mark.skipif(not can_prove(), reason="Z3 is not installed")


@pytest.mark.parametrize(("text", "status"), [(x, status) for status in WRONG for x in WRONG[status]])
def test_wrong_rule_is_refuted(stated, text, status):
    result = check(stated(text), TESTS_ONLY)
    assert (result.verdict, result.detail) == (Verdict.REFUTED, status.value)


# Each is wrong at this input alone, or in so narrow a range that no blind search would find it.
NEEDLES = {
    "x != 77777 => true  for int": ["77777"],
    "x > 77777 => x > 77778  for int": ["77778"],
    "x > 77777 => x >= 77779  for uint": ["77778u"],
    "x > 0.3 && x < 0.30000007 => false": ["0.30000004"],
    "x * 7 != 86415 => true  for int": ["12345"],
    "x + 1000 != 54321 => true  for uint": ["53321u"],
    "x * x != 15129.0 => true  for float  if x > 0": ["123.0"],
    "x == 1234 && y == 5678 => false  for int": ["1234", "5678"],
    "x < 0 && -x < 0 => false  for int": ["-2147483648"],
    "x + 1 > x => true  for uint": ["4294967295u"],
    "x * 0.5 == 0 => x == 0  for float": ["1e-45"],
    "max(x, 0) => x  for float  if x >= 0": ["-0.0"],
    "x + y => y  for float  if x == 0": ["0.0", "-0.0"],
    "v.w != 4242 => true  for vec4 v": ["vec4(0.0, 0.0, 0.0, 4242.0)"],
    "abs(v.z) >= 0 => true  for ivec3 v": ["ivec3(0, 0, -2147483648)"],
    "all(v == ivec3(11, 22, 33)) => false  for int": ["ivec3(11, 22, 33)"],
    "v + vec3(-0.0, 0.0, -0.0) => v  for vec3 v": ["vec3(0.0, -0.0, 0.0)"],
    "x * n => x  for uint  if (n & (n - 1)) == 0 && n > 100000 && n < 200000": ["1u", "131072u"],
    "a - b => a  for int  if a + b == 100001 && b > 0 && b < 2": ["100000", "1"],
}


@pytest.mark.parametrize("text", NEEDLES)
def test_rule_that_is_wrong_at_one_input_is_refuted_there(stated, text):
    assert list(check(stated(text), TESTS_ONLY).counterexample.values.values()) == NEEDLES[text]


@pytest.mark.parametrize(
    "text",
    [
        "x & m => x & 4660  if m == 4660",
        "a + b => 1000  for int  if a + b == 1000 && a > 600 && b > 300",
        "floor(x) => 5  if x > 5.25 && x < 5.2501",
        "x * 3 => 37035  for ivec4 x  if x * 7 == 86415",
        "normalize(v) => v  for vec3 v  if dot(v, v) == 1 && v.x == 0 && v.y == 0",
        "sin(x) * sin(x) + cos(x) * cos(x) - 1 => 0  ignoring specials, rounding",
        # Ties over the reals.
        "sqrt(x) * sqrt(x) == x => true  if x >= 0  ignoring rounding",
        "floor(exp(log(x))) => floor(x)  ignoring specials, rounding, domain",
        "sign(sin(2 * x) - 2 * sin(x) * cos(x)) => 0  ignoring specials, rounding",
        "acos(dot(normalize(v), normalize(v))) => 0  ignoring specials, rounding, domain",
        "mod(x, x / 3) => 0  ignoring specials, rounding, domain",
        "faceforward(n, normalize(a), cross(normalize(a), b)) => -n  ignoring specials, rounding, domain",
        # And what only looks like one.
        "atanh(tanh(x)) => x  ignoring specials, rounding",
        "tanh(x) < 1 => true  ignoring specials, rounding",
        # Far out, these cancel or tie in every digit that is computed.
        "(1 - tanh(x)) * (exp(2 * x) + 1) => 2  ignoring specials, rounding",
        "min(abs(1 - tanh(x)) * exp(x), 1) => min(1 / cosh(x), 1)  ignoring specials, rounding",
        "log(1 + exp(x)) - x => log(1 + exp(-x))  ignoring specials, rounding",
        "floor(1 - exp(-x)) => 0  if x > 0  ignoring specials, rounding",
        # Constants that are written as arithmetic.
        "x / 3.0 => x * (1.0 / 3.0)  ignoring rounding",
        "exp(x) => exp2(x * log2(exp(1.0)))  ignoring rounding",
        "cos(x - radians(90.0)) => sin(x)  ignoring specials, rounding",
        "tan(x + radians(90.0)) => -1 / tan(x)  if x != 0  ignoring specials, rounding",
        "v / vec2(3.0, 7.0) => v * (1.0 / vec2(3.0, 7.0))  ignoring rounding",
    ],
)
def test_true_rule_that_is_hard_to_check_passes(stated, text):
    assert check(stated(text), TESTS_ONLY).verdict is Verdict.TESTED


@pytest.mark.parametrize(
    "options", [TESTS_ONLY, pytest.param(WITH_PROOFS, marks=needs_z3)], ids=["tests", "proofs"]
)
@pytest.mark.parametrize(
    "text",
    [
        "abs(x) => x  if x > 1 && x < 0",
        "x / 0 => x  ignoring domain",
        "tanh(x) => 1  if x > 10000  ignoring specials, rounding",  # no precision shows its error
    ],
)
def test_rule_that_nothing_reaches_is_untested(stated, text, options):
    assert check(stated(text), options).verdict is Verdict.UNTESTED


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        ("x * 1 => x", []),
        (
            "tanh(x) < 1 => true  ignoring specials, rounding",
            ["inputs beyond the precision limit, such as x = "],
        ),
        (
            "max(x, 0) => x  for int  if x % 2 * 0 == 0",
            ["inputs at which the condition is undefined, such as x = -"],
        ),
        ("max(x, 0) => 0  for int32_t x, uint32_t x  if x < 0", ["uint, where no input was found"]),
    ],
)
def test_tested_verdict_says_what_was_skipped(stated, text, skipped):
    result = check(stated(text), TESTS_ONLY)
    assert result.verdict is Verdict.TESTED
    assert len(result.skipped) == len(skipped)
    assert all(map(str.startswith, result.skipped, skipped))


@pytest.mark.parametrize(
    ("types", "verdict"),
    [("uint x", Verdict.REFUTED), ("uint32_t x", Verdict.TESTED), ("u32vec2 x", Verdict.TESTED)],
)
def test_sized_type_is_checked_at_its_own_width_alone(stated, types, verdict):
    assert check(stated(f"x >> 16 >> 16 => 0  for {types}"), TESTS_ONLY).verdict is verdict


def test_rule_for_one_width_does_not_make_a_duplicate_of_one_for_all(tmp_path):
    path = tmp_path / "two.rules"
    path.write_text("narrow: ~~~x => ~x  for uint32_t x\nwide: ~~~x => ~x  for uint x\n")
    rulebook = load_rulebook([str(path)], built_in=False)
    narrow, wide = named_rules(rulebook)
    assert (original_of(narrow, rulebook), original_of(wide, rulebook)) == (wide.rule, None)


SCRAMBLED = "(x * 2654435761u ^ 123456789u)"


@needs_z3
def test_proof_of_a_rule_that_always_overflows_does_not_count(stated):
    named_rule = stated("abs(x) => (abs(x) + 2.0) * 1e300 * 1e300  for float  ignoring specials")
    assert check(named_rule, WITH_PROOFS).verdict is Verdict.UNTESTED


@needs_z3
@pytest.mark.parametrize(
    ("text", "by_tests", "by_z3"),
    [
        (f"{SCRAMBLED} != 987654321u => true  for uint x", Verdict.TESTED, Verdict.REFUTED),
        (f"x | 0 => x  for uint x  if {SCRAMBLED} == 987654321u", Verdict.UNTESTED, Verdict.PROVED),
    ],
)
def test_z3_reaches_what_no_test_does(stated, text, by_tests, by_z3):
    assert check(stated(text), TESTS_ONLY).verdict is by_tests
    assert check(stated(text), WITH_PROOFS).verdict is by_z3


@needs_z3
def test_mutants_of_the_built_in_rules_are_refuted_unless_they_are_true():
    """A mutant may be true by chance. So Z3 judges each survivor, and must find no input that was missed."""
    from rewriter.soundness.proof.prove import prove_rule
    from rewriter.soundness.proof.solver import BUDGET

    refuted, proofs = 0, []
    for mutant in mutants_of(named_rules(load_rulebook()), share=0.008):
        try:
            named_rule = mutant.compiled()
        except RuleError:
            continue
        if check(named_rule, TESTS_ONLY).verdict is Verdict.REFUTED:
            refuted += 1
        elif not mutant.bound:  # which is no equality for Z3 to judge
            proofs += [prove_rule(rule, named_rule.rulebook, BUDGET // 100) for rule in named_rule.directions]
    assert [str(proof.counterexample) for proof in proofs if proof.counterexample] == []
    assert refuted >= max(25, 2 * len(proofs))


@pytest.mark.parametrize(
    ("text", "suggestion"),
    [
        (
            "sqrt(v).k => sqrt(v.k)  for component k",
            "sqrt(v).k => sqrt(v.k)  for component k  ignoring domain",
        ),
        ("x + 0 => x", "x + 0 => x  ignoring specials"),
        ("(a * b) * c => a * (b * c)  for float", "(a * b) * c => a * (b * c)  for float  ignoring rounding"),
        ("x / x => 1  for float", "x / x => 1  for float  ignoring specials, domain"),
        ("abs(x * x) => x * x", "abs(x * x) => x * x  for float"),
        ("x / 2 => x >> 1  for int", "x / 2 => x >> 1  for int  if x >= 0"),
        ("sqrt(x * x) => x", "sqrt(x * x) => x  if x > 0  ignoring rounding"),
        (
            "min(max(x, y), 3) => clamp(x, y, 3)  for int",
            "min(max(x, y), 3) => clamp(x, y, 3)  for int  if y <= 3",
        ),
        ("abs(a * b) => abs(a) * b", "abs(a * b) => abs(a) * b  for float  if b > 0"),
        ("max(a, b) => b  for int", "max(a, b) => b  for int  if a <= b"),
        ("abs(x) => x  for int  if x < 0 || x > 5", "abs(x) => x  for int  if (x < 0 || x > 5) && x >= 0"),
        ("p ? x : 0 => x * int(p)  for int", "p ? x : 0 => x * int(p)  for int  if defined(x)"),
        (
            "p ? a : b => b + (a - b) * int(p)  for int",  # `a != b` would pass too
            "p ? a : b => b + (a - b) * int(p)  for int  if defined(a) && defined(b)",
        ),
        ("a | b => a + b  for uint", "a | b => a + b  for uint  if (a & b) == 0"),
        ("x > 9 => x >= 9  for int", "x > 9 => x >= 9  for int  if x != 9"),  # as of an even x
        ("x > 9 => x >= 9  for float x", None),  # ranges that prove `x != 9` decide the comparison
        (
            "abs(x) => t * 1 where t = x  for int  if t < 0 || t > 9 where t = x + 0",
            "abs(x) => t * 1 where t = x  for int  if (t < 0 || t > 9) && x >= 0 where t = x + 0",
        ),
        ("x % 8 => x  for uint", "x % 8 => x  for uint  if x < 8"),
        ("(x << 4) >> 4 => x  for uint", None),  # `x <= 4` would do, but 4 is no bound on x
        ("sqrt(x) => x", None),  # `if x <= 0` would leave only the zeros
        ("x + 1 => x  for int  if x > 0", None),  # `x < 0` would leave nothing
    ],
)
def test_suggestion_gives_up_the_least(stated, text, suggestion):
    report = report_on(stated(text), TESTS_ONLY)
    assert report.result.verdict is Verdict.REFUTED
    assert (report.suggestion and report.suggestion.body) == suggestion


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("x * 1 => x  for float  ignoring specials, rounding, domain", ("specials", "rounding", "domain")),
        ("x + 0 => x  for float  ignoring specials, domain", ("domain",)),
        ("x & x => x  ignoring rounding", ("rounding",)),
        ("abs(x) => x  if x >= 0  ignoring specials", None),  # for -0.0 alone
        ("x * 0.5 * 2 => x  ignoring rounding", None),  # for denormals alone
        ("pow(x, 0.5) => sqrt(x)  ignoring specials, rounding", None),  # a driver's `pow` is approximate
    ],
)
def test_unused_relaxation(stated, text, names):
    found = unused_relaxations(stated(text), Verdict.TESTED, TESTS_ONLY)
    assert (found and found.names) == names


@pytest.mark.parametrize(
    ("text", "original"),
    [
        ("1 * q => q", "mul-one"),
        ("one * q where one = 1 => t where t = q", "mul-one"),
        ("z * y + x * z => (x + y) * z  for float  ignoring specials, rounding", "factor-sum"),
        ("max(q, p) => q  if q >= p  ignoring specials, domain", "max-of-ordered"),
        ("!q || !p => !(q && p)", "de-morgan-and"),  # its other direction
        ("max(q, p) => q  if p >= q  ignoring specials", None),
        ("x + 0 => x  for float", None),  # it ignores less
        ("-(-x) * 1 => x", None),
        ("x - y => 0  ignoring specials", None),  # `sub-self` has one variable
        ("abs(x * x) => x * x", None),  # it has more types
        ("x + x <=> x * 2", None),  # it has another direction
    ],
)
def test_duplicate_of_a_built_in_rule(stated, text, original):
    named_rule = stated(text)
    found = original_of(named_rule, load_rulebook([named_rule.rule.source.name]))
    assert (found and found.name) == original


@pytest.mark.parametrize(
    ("text", "what"),
    [
        (
            "log(a) + log(b) => log(a * b)  if a < 1 && b < 1  ignoring specials, rounding, domain",
            "underflow",
        ),
        ("abs(x) => sqrt(x * x)  for float  if x > 1  ignoring rounding", "overflow"),
        ("sqrt(x * x) => abs(x)  ignoring rounding", None),  # only the pattern can
        ("sqrt(x * x) <=> abs(x)  if x > 1  ignoring rounding", "overflow"),
        ("(a + b) - b => a  ignoring specials, rounding", None),  # far apart, but by rounding
        # It also underflows in one component while another cancels, which the underflow does not cause.
        (
            "A * v + u => A[0] * v.x + (A[1] * v.y + (A[2] * v.z + u))"
            "  for mat3 A, vec3 v, vec3 u  ignoring rounding",
            "overflow",
        ),
    ],
)
def test_replacement_that_leaves_the_range_of_floats(stated, text, what):
    found = find_out_of_range(stated(text))
    assert (found and found.what) == what
