"""The checker finds the `rounding` rules that can lose accuracy, and no others."""

import pytest

from rewriter.soundness.accuracy import Cause, find_accuracy_loss
from rewriter.soundness.claim import Claim

REALS = "ignoring specials, rounding"
SCALARS = "for {0} a, {0} b, {0} c"
LOSSES = {
    Cause.CANCELLATION: [
        "(a - b) * c => a * c - b * c",
        f"(a - b) * c => a * c - b * c  {SCALARS.format('double')}",
        f"(a - b) * c => a * c - b * c  {SCALARS.format('float16_t')}",
        "a * c - b * c <=> (a - b) * c",
        "(t - 100000.0) * 3.3 => t * 3.3 - 100000.0 * 3.3",
        "(x * 2 - y) * c => x * 2 * c - y * c",
        "(a + b) + c => a + (b + c)",
        "(a - b) * (a + b) => a * a - b * b",
        "(1 - x) * y => y - x * y  if x >= 0 && x <= 1",
        "x * (1 - t) + y * t => mix(x, y, t)  for float  if t >= 0 && t <= 1",
        "2 * sin(x / 2) * sin(x / 2) => 1 - cos(x)",
        "distance(a, b) => sqrt(dot(a, a) - 2 * dot(a, b) + dot(b, b))  for vector a",
        "A * (u - v) => A * u - A * v  for matrix A, vector u, vector v",
    ],
    Cause.FLIP: [
        "floor(x / 3.0) => floor(x * (1.0 / 3.0))",
        "fract(x * a * b) => fract(x * (a * b))",
        "a / b < c => a < b * c  for float  if b > 0",
        "step(e, x * k) => step(e / k, x)  if k > 0",
    ],
    Cause.OVERFLOW: [
        "tanh(x) => sinh(x) / cosh(x)",
        "(a / b) * (c / d) => (a * c) / (b * d)  for float  if a > 1 && b > 1",
    ],
    Cause.UNDERFLOW: ["(a / b) * (a / b) => (a * a) / (b * b)  for float  if abs(a) < 1 && abs(b) < 1"],
}


@pytest.mark.parametrize(("text", "cause"), [(x, cause) for cause in LOSSES for x in LOSSES[cause]])
def test_loss_is_found_at_an_input_that_meets_the_condition(stated, text, cause):
    loss = find_accuracy_loss(stated(f"{text}  {REALS}"))
    assert loss.cause is cause
    assert Claim(loss.example.instance).applies(loss.example.inputs)


def test_example_shows_the_loss(stated):
    loss = find_accuracy_loss(stated(f"(a - b) * c => a * c - b * c  {REALS}"))
    a, b, c = (value[0] for value, _ in loss.example.inputs.values())
    before, after = (side.value[0] for side in loss.example.point_result.sides)
    assert float(loss.exact) == pytest.approx((a - b) * c, rel=1e-7)
    assert float(before) == pytest.approx((a - b) * c, rel=2e-7)
    assert float(after) != pytest.approx((a - b) * c, rel=2e-5)


@pytest.mark.parametrize(
    "text",
    [
        "a * c - b * c => (a - b) * c",
        f"a * c - b * c => (a - b) * c  {SCALARS.format('float16_t')}",
        "(a * b) * c => a * (b * c)",
        "a * a - b * b => (a - b) * (a + b)",
        "a * x * x + b * x + c => (a * x + b) * x + c  for float",
        "a / b => a * (1 / b)  for float",
        "a * b + c => fma(a, b, c)",
        "(a + b) + c => a + (b + c)  for int",
        "(a - b) * 2 => a * 2 - b * 2",  # which is exact
        "(a + b) * c => a * c + b * c  if a > 0 && b > 0",  # so nothing cancels
        "sqrt(a) < sqrt(b) => a < b  if a >= 0 && b >= 0",  # only the pattern can be wrong
        # Both sides cancel alike.
        "dot(a * s, b) => dot(a, b) * s  for vector a, scalar s",
        "(A * B) * v <=> A * (B * v)  for mat2 A, mat2 B, vec2 v",
        "mix(x * k, y * k, t) => mix(x, y, t) * k",
    ],
)
def test_rule_that_is_as_accurate_has_no_loss(stated, text):
    assert find_accuracy_loss(stated(f"{text}  {REALS}")) is None


def test_an_example_shows_a_unit_vector_as_normalised(stated):
    pattern = "dot(cross(a, b), cross(a, b))"
    rule = f"{pattern} => 1 - dot(a, b) * dot(a, b)  if length(a) == 1 && length(b) == 1  {REALS}"
    assert all(x.startswith("normalize(") for x in find_accuracy_loss(stated(rule)).example.values.values())
