"""The checker's verdicts on rules with derivatives and texture lookups."""

import pytest

from rewriter import RuleError
from rewriter.soundness.check import CheckOptions, check
from rewriter.soundness.proof.prove import prove_rule
from rewriter.soundness.report import report_on
from rewriter.soundness.verdict import Verdict

REALS = "ignoring specials, rounding"


@pytest.mark.parametrize(
    "rule",
    [
        f"dFdx(a) + dFdx(b) => dFdx(a + b)  for float32_t a, float32_t b  {REALS}",
        f"dFdxFine(dFdyFine(x)) => dFdyFine(dFdxFine(x))  for float32_t x  {REALS}",
        "dFdxFine(-x) => 0  for float32_t x  if uniform(-x)  ignoring specials",
        "textureLod(s, uv, l) - textureLod(s, uv, l) => 0  for sampler1D s  ignoring specials",
        "p ? texture(s, a) : texture(s, b) => texture(s, p ? a : b)  for sampler1D s  if uniform(p)",
        "textureGather(s, uv, c) => textureGather(s, uv)  for sampler2D s  if c == 0",
    ],
)
def test_a_true_rule_is_proved(stated, rule):
    named_rule = stated(rule)
    assert prove_rule(named_rule.rule, named_rule.rulebook).verdict is Verdict.PROVED


@pytest.mark.parametrize(
    "rule",
    [
        "dFdx(-x) => -dFdx(x)",
        "dFdx(x) => 0  if uniform(x)",
        "dFdx(x) => dFdy(x)",
        "dFdx(x) => dFdxFine(x)",
        "dFdxCoarse(x) => dFdxFine(x)",
        f"dFdx(x * c) => dFdx(x) * c  {REALS}",
        f"dFdx(x * c) => dFdx(x) * c  if uniform(c) || c > 0  {REALS}",
        # True in the left column alone.
        f"dFdxFine(x * x) => (2.0 * x + dFdxFine(x)) * dFdxFine(x)  {REALS}",
        "p ? dFdx(a) : dFdx(b) => dFdx(p ? a : b)  for scalar a, scalar b, scalar p",
        "p ? texture(s, a) : texture(s, b) => texture(s, p ? a : b)",
        "texture(s, uv) => textureLod(s, uv, 0.0)",
        "texture(s, uv, 1.0) => texture(s, uv)",
        "texture(s, uv) + texture(t, uv) => 2.0 * texture(s, uv)  for sampler2D s, sampler2D t",
        "textureLodOffset(s, uv, l, ivec2(1, 0)) => textureLod(s, uv, l)",
        "textureLod(s, uv, l) - textureLod(s, uv, l) => 0  for sampler2D s",
        f"clamp(texture(s, uv), 0.0, 1.0) => texture(s, uv)  {REALS}",
        f"dFdx(textureLod(s, uv, l)) => 0  if uniform(uv) && uniform(l)  {REALS}",
    ],
)
def test_testing_alone_refutes_a_false_rule(stated, rule):
    assert check(stated(rule), CheckOptions()).verdict is Verdict.REFUTED


def test_a_counterexample_shows_the_neighbour_and_the_fix_is_uniformity(stated):
    report = report_on(stated("dFdxFine(x) => 0  for float32_t x  ignoring specials"), CheckOptions())
    assert "float x (in the other column)" in report.result.counterexample.values
    assert report.suggestion.condition == "uniform(x)"


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("x * 0.0 => dFdx(1.0)", "only if its pattern does"),
        ("texture(p ? s : t, uv) => texture(s, uv)", "'texture' does not take"),
        ("p ? texture(s, a) : texture(t, a) => texture(p ? s : t, a)", "a sampler can only be the first"),
        ("textureLod(s, uv) => texture(s, uv)", "'textureLod' does not take"),
        ("dFdx(x) => 0  within 0.1", "an approximation cannot take"),
        ("dFdx(i) => 0  for int", "does not type-check for int"),
    ],
)
def test_a_rule_that_cannot_be_applied_is_an_error(stated, rule, message):
    with pytest.raises(RuleError, match=message):
        stated(rule)
