"""Every rule in rules/ is checked, and the checker catches wrong ones."""

import pytest

from rewriter.rulebook.book import load_rulebook
from rewriter.soundness.check import Refuted, Untested, check_rule
from rewriter.soundness.claim import Verdict

RULEBOOK = load_rulebook()


@pytest.mark.parametrize("rule", RULEBOOK.rules, ids=lambda rule: rule.name)
def test_rule_claims_nothing_false(rule):
    check_rule(rule, RULEBOOK)


@pytest.fixture
def check(tmp_path):
    def check(text):
        path = tmp_path / "trial.rules"
        path.write_text(f"trial: {text}\n")
        rulebook = load_rulebook([str(path)], built_in=False)
        for rule in rulebook.rules:
            check_rule(rule, rulebook)

    return check


WRONG = {
    Verdict.DIFFERS: [
        # Mesa's first versions.
        "0 < x + y => x < -y  for float",
        "x + y < 0 => x < -y  for int",
        "x + y > 0 => x > -y  for uint",
        "a - b => b - a",
        "a / b => b / a  for float  if a != 0 && b != 0",
        "x * (1 - t) + y * t => t != 0 ? y : x  for int",
        # A missing `ignoring`.
        "x + 0 => x  for float",
        "x * 0 => 0  for float",
        "x - x => 0  for float",
        "x == x => true",
        "!(a < b) => a >= b",
        "-(a - b) => b - a",
        "a < b ? a : b => min(a, b)",
        "abs(x) => x  if x >= 0",
        "(a + b) + c => a + (b + c)",
        "(a + b) + c => a + (b + c)  ignoring specials",
        "(a * b) * c => a * (b * c)  ignoring specials",
        "a * b + c => fma(a, b, c)  ignoring specials",
        "x / 3 => x * (1.0 / 3.0)  for float  ignoring specials",
        "sqrt(x * x) => abs(x)  ignoring specials",
        # Integers wrap, and no relaxation excuses that.
        "min(a + c, b + c) => min(a, b) + c  for int  ignoring specials, rounding",
        "-a < b => a > -b  for int",
        "abs(x) >= 0 => true  for int",
        "x * 2 / 2 => x  for uint",
        "x / 2 => x >> 1  for int",
        "x / n => x >> findLSB(n)  for uint  if const(n) && n > 0",
        "(x << n) >> n => x  ignoring domain",
        # Wrong only at one value, shape or size, or by one answer of a predicate.
        "x > 1234 => x >= 1234  for int",
        "x < 0.3 => x <= 0.3",
        "fract(x) => x  if x >= 0 && x <= 1  ignoring specials",
        "dot(a, b) => a.x * b.x + a.y * b.y  ignoring specials",
        "transpose(A) * v => A * v  for vector v",
        "(x >> 15) >> 1 => x >> 15  for int",
        "x * 65536 * 65536 => 0  for int",
        "abs(x) => x  for int  if !const(x)",
        "abs(x) => x  for int  if const(x) || x > 0",
        "p && (p || q) => q",
    ],
    Verdict.DIFFERS_OVER_REALS: [
        "x + (y - x) * t => mix(y, x, t)  ignoring specials, rounding",
        "sqrt(x * x) => x  ignoring specials, rounding, domain",
        "exp(a) * exp(b) => exp(a * b)  ignoring specials, rounding",
        "x + 1e-30 => x  ignoring specials, rounding",
        "A * B => B * A  for matrix A, matrix B  ignoring specials, rounding",
        "normalize(v * s) => normalize(v)  for vector v, scalar s  ignoring specials, rounding, domain",
    ],
    Verdict.DIFFERS_IN_SPECIALS: [
        "(a + b) - b => a  for float  ignoring rounding",
        "a * b + a * c => a * (b + c)  for float  ignoring rounding",
        "1 - (1 - x) => x  for float  ignoring rounding",
    ],
    Verdict.WIDENS_DOMAIN: [
        "exp(log(x)) => x  ignoring specials, rounding",
        "x / x => 1  ignoring specials",
        "pow(x, 2) => x * x",
        "clamp(x, lo, hi) => min(max(x, lo), hi)",
        "x * float(p) => p ? x : 0.0  ignoring specials",
    ],
    Verdict.NARROWS_DOMAIN: [
        "min(max(x, y), 3) => clamp(x, y, 3)  ignoring specials, rounding, domain",
        "x * x => pow(x, 2)  ignoring specials, rounding, domain",
        "log(a * b) => log(a) + log(b)  ignoring specials, rounding, domain",
        "(x << a) << b => x << (a + b)  ignoring domain",
    ],
}


@pytest.mark.parametrize(("text", "verdict"), [(x, verdict) for verdict in WRONG for x in WRONG[verdict]])
def test_wrong_rule_is_refuted(check, text, verdict):
    with pytest.raises(Refuted, match=verdict.value):
        check(text)


def test_counterexample_is_small_and_readable(check):
    with pytest.raises(Refuted) as refusal:
        check("x + 0 => x  for float")
    assert refusal.value.line == 1
    assert refusal.value.message.splitlines() == [
        "'trial' is wrong: the two sides differ",
        "    float x = -0.0",
        "    x + 0 is 0.0",
        "    x is -0.0",
    ]


@pytest.mark.parametrize("text", ["abs(x) => x  if x > 1 && x < 0", "x / 0 => x  ignoring domain"])
def test_rule_that_nothing_reaches_fails(check, text):
    with pytest.raises(Untested):
        check(text)


@pytest.mark.parametrize(
    "text",
    [
        "x & m => x & 4660  if m == 4660",
        "sin(x) * sin(x) + cos(x) * cos(x) - 1 => 0  ignoring specials, rounding",
    ],
)
def test_true_rule_that_is_hard_to_check_passes(check, text):
    check(text)
