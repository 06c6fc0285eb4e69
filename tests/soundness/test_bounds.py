"""The checker of approximations proves true bounds, refutes false ones, and encloses what it must."""

import json
import math
from random import Random

import pytest

from rewriter.ir.interpret import ieee, interpret
from rewriter.ir.intervals import TRUE, Interval
from rewriter.ir.numbers import round_float
from rewriter.soundness.bounds.enclosure import Expression
from rewriter.soundness.bounds.scaling import is_scale_invariant
from rewriter.soundness.check import CheckOptions, check
from rewriter.soundness.report import report_on
from rewriter.soundness.verdict import Verdict

SMALL_SINE = "sin(x) => x - x * x * x / 6.0  for scalar x  if abs(x) <= 0.5"
SERIES = "exp(x) => 1.0 + x * (1.0 + 0.5 * x)  for scalar x  if abs(x) <= 0.03"


@pytest.mark.parametrize(
    ("text", "verdict", "detail"),
    [
        (f"{SMALL_SINE} within 3e-4", Verdict.PROVED, "in floats of 32 bits"),
        (f"{SMALL_SINE} within 6e-4 relative", Verdict.PROVED, "subdivision"),
        (f"{SERIES} within 1e-5", Verdict.PROVED, "in floats of 32 bits"),
        (f"{SERIES} within 1e-5 at mediump", Verdict.REFUTED, "exceeds"),
        (f"{SERIES} within 2e-3 at mediump", Verdict.PROVED, "of 16 and 32 bits"),
        ("acos(x) => 1.5707964 * sqrt(1.0 - x) within 1", Verdict.PROVED, "subdivision"),
        ("atan(y, x) => y / x if x > 1 && x < 2 && abs(y) < 0.1 within 2e-3", Verdict.PROVED, "subdivision"),
        # Over the reals, each of these is true.
        ("exp(x) => (exp(x) + 4096.0) - 4096.0 if abs(x) < 1 within 1e-5", Verdict.REFUTED, "exceeds"),
        ("atan(x) => 1.5707964 * (x * inversesqrt(1.0 + x * x)) within 0.5", Verdict.REFUTED, "exceeds"),
        # Sampling would not find this one float.
        ("sin(x) => x * 3.0 == 0.1875 ? 1.0 : x if abs(x) < 0.1 within 1e-3", Verdict.REFUTED, "exceeds"),
        ("sqrt(x) => x * inversesqrt(x) within 1e-3", Verdict.REFUTED, "undefined"),
        ("sqrt(x) => 1.0 / inversesqrt(x) if x == 2 within 2e-7", Verdict.TESTED, "a driver's rounding"),
        ("sin(x) => fract(x) if x >= 0 && x < 0.1 within 1e-3", Verdict.TESTED, "cannot bound fract"),
        ("length(v) => abs(v.x) for vec2 v if abs(v.y) < 0.1 within 0.11", Verdict.TESTED, "vectors"),
        ("length(v) => abs(v.x) for vec2 v if abs(v.y) < 0.1 within 0.05", Verdict.REFUTED, "exceeds"),
        ("sin(x) => x if x > 1 && x < 0 within 1", Verdict.UNTESTED, "no input"),
        ("x + 1 => x for int within 1", Verdict.UNTESTED, "must give a float"),
    ],
)
def test_verdict(stated, text, verdict, detail):
    result = check(stated(text), CheckOptions())
    assert (result.verdict, detail in result.detail) == (verdict, True), result.detail


@pytest.mark.parametrize(
    ("text", "bound"),
    [
        (f"{SMALL_SINE} within 1e-4", "0.00027"),
        (f"{SMALL_SINE} within 1e-4 relative", "0.00056 relative"),
        ("sin(x) => x + 0.01 for scalar x if abs(x) < 0.1 within 0.1 relative", "0.011"),
    ],
)
def test_a_false_bound_gets_a_true_one(stated, text, bound):
    report = report_on(stated(text), CheckOptions())
    assert report.result.counterexample and str(report.suggestion.bound) == bound


def test_json_has_the_worst_error(command, workspace):
    (workspace / "my.rules").write_text(f"sine: {SMALL_SINE} within 3e-4")
    (rule,) = json.loads(command("rules", "check", "my.rules", "--json").out)["rules"]
    assert rule["worst"]["error"] == pytest.approx(math.sin(0.5) - (0.5 - 0.5**3 / 6), rel=1e-3)
    assert rule["worst"]["example"]["inputs"]["float x"] in ("0.5", "-0.5")


def scalar_pattern(stated, text):
    (instance,) = stated(f"{text} => x for float x, float y within 1").instances()
    return instance.pattern, instance.variables


@pytest.mark.parametrize(
    "text",
    [
        "fma(x, y, -x) / (y + 3.0) + abs(x) * x * x",
        "min(x, y) * max(x, 0.3) + clamp(x, y - 1.0, y)",
        "mix(x, y, x * y) + (x < y || x > 1.0 ? sign(y) : step(x, 0.5)) + float(x > y)",
        "sqrt(x) - inversesqrt(y)",
        "exp(x) * exp2(y) + tanh(x)",
        "log(x) * log2(y) + pow(x, y)",
        "asin(x) + 3.0 * acos(y) + atan(x * y)",
        "sin(x) * cos(y) + atan(y, x)",
    ],
)
@pytest.mark.parametrize("bits", [16, 32])
def test_enclosures_hold_values_slopes_and_errors(stated, text, bits):
    root, variables = scalar_pattern(stated, text)
    expression, random, checked = Expression(root, variables, bits), Random(0), 0
    for _ in range(150):
        starts = {x: random.uniform(-1, 1.5) for x in variables}
        ends = {x: start + 4 ** random.uniform(-4, 0) for x, start in starts.items()}
        box = {x: Interval(round_float(starts[x], bits), round_float(ends[x], bits)) for x in variables}
        found = expression.over(box)
        if found.defined != TRUE:
            continue
        a, b = ({x: round_float(random.uniform(*box[x][:2]), bits) for x in variables} for _ in range(2))
        exact, other = expression.at(a).low, expression.at(b).low
        (computed,) = interpret(root, {x: (y,) for x, y in a.items()}, lambda x, _: ieee(x, bits)).value
        assert found.exact.low - 1e-12 <= exact <= found.exact.high + 1e-12
        assert found.computed.holds(computed) and abs(float(computed) - exact) <= found.error + 1e-12
        rises = [sorted(end * (a[x] - b[x]) for end in by[:2]) for x, by in zip(variables, found.slopes)]
        low, high = map(sum, zip(*rises))
        assert not (exact - other < low - 1e-12 or exact - other > high + 1e-12)
        checked += 1
    assert checked > 20


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("atan(y, x) + (x < 0.0 ? 1.0 : 2.0) * (min(abs(x), -y) / y)", True),
        ("atan(y, x) + x", False),
        ("y / max(x, 1e-9)", False),
        ("x < 1.0 ? y / x : 0.0", False),
        ("(x - y) / (x + y)", False),  # whose sum may overflow
    ],
)
def test_scale_invariance(stated, text, expected):
    assert is_scale_invariant([scalar_pattern(stated, text)[0]]) is expected
