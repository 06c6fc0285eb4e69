"""The checker reaches the inputs that a condition on bits, whole numbers or unit length asks for."""

import pytest

from rewriter.rulebook.load import load_rulebook
from rewriter.soundness.proof.prove import prove_rule
from rewriter.soundness.search import search
from rewriter.soundness.verdict import Verdict


@pytest.fixture
def loaded(tmp_path):
    def loaded(text):
        path = tmp_path / "trial.rules"
        path.write_text(f"trial: {text}\n")
        rulebook = load_rulebook([str(path)], built_in=False)
        return rulebook.rules[0], rulebook

    return loaded


@pytest.mark.parametrize(
    "text",
    [
        "x & 0x1FFFF => 0  for scalar x  if (x & 0xFFFF) == 0",
        "a * b => 0  for scalar a, scalar b  if (a & b) == 0 && a > 99999 && b > 99999",
        "fract(x * 0.5) => 0  for scalar x  if fract(x) == 0  ignoring specials",
        "x * y => y  for float, scalar x, scalar y  if x * x == x  ignoring specials, rounding",
        "v.x * v.y => 0  for vec3 v  if length(v) == 1  ignoring specials, rounding",
    ],
)
def test_a_wrong_rule_is_refuted_and_not_proved(loaded, text):
    assert search(*loaded(text)).counterexample
    assert prove_rule(*loaded(text)).verdict is not Verdict.PROVED


@pytest.mark.parametrize(
    "text",
    [
        "floor(x + n) => floor(x) + n  for float32_t x  if fract(n) == 0  ignoring specials, rounding",
        "t * t * y => t * y  for float32_t t, scalar y  if t * t == t  ignoring specials, rounding",
        "v * dot(v, v) => v  for f32vec3 v  if dot(v, v) == 1  ignoring specials, rounding",
    ],
)
def test_a_rule_over_the_reals_is_proved_from_its_condition(loaded, text):
    assert prove_rule(*loaded(text)).verdict is Verdict.PROVED


def test_a_counterexample_shows_the_unit_vector(loaded):
    rule = loaded("v.x * v.y => 0  for vec2 v  if length(v) == 1  ignoring specials, rounding")
    assert search(*rule).counterexample.lines()[0].startswith("vec2 v = normalize(vec2(")
