"""What `rules check` suggests can fire, and it warns of a true rule that cannot."""

import json

import pytest

from rewriter import simplify
from rewriter.explain.why.never import why_never
from rewriter.rulebook.load import load_rulebook
from rewriter.soundness.check import CheckOptions
from rewriter.soundness.named_rule import named_rules
from rewriter.soundness.report import report_on


@pytest.mark.parametrize(
    ("text", "query", "result"),
    [
        (
            "b + (a - b) * int(p) => p ? a : b  for int a, int b",
            "int i, j; bool q; j + (i - j) * int(q)",
            "q ? i : j",
        ),
        ("x / 2 => x >> 1  for int x", "int i; (i & 255) / 2", "(i & 255) >> 1"),
        ("clamp(x, a, b) => max(x, a)  for int x", "int i, j; clamp(i & 7, j, 9)", "max(i & 7, j)"),
    ],
)
def test_a_suggested_rule_fires(stated, tmp_path, text, query, result):
    suggestion = report_on(stated(text), CheckOptions()).suggestion
    (tmp_path / "fixed.rules").write_text(str(suggestion))
    assert simplify(query, rules=tmp_path / "fixed.rules", default_rules=False).expression == result


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("vec2(a, b).x => a", "its pattern becomes a first, by folding"),
        ("sin(x * 1) => -sin(-x)", "its pattern becomes sin(x) first, by rule mul-one"),
        ("isnan(x * 0) => false  ignoring specials", "its pattern tests for NaN"),
        ("x + a * b => x + b * a * 1  for int  if const(a) && const(b)", "folds to a constant first"),
        ("x > 9 => x >= 9  for float  if x != 9", "folds to a constant first"),
        ("abs(x) => x  for float  if !defined(x)", "!defined(x) was not proved"),
        ("sin(x + 0) => sin(x + 0.0 * x)  for float  if x > 0", None),  # `x + 0` stays under --exact
        ("~~~x => ~x", None),  # other rules give the same result
        ("x + x => x * 2 * 1  for int", None),  # it is the target that finds it costlier
        ("x / n => x >> findLSB(n)  for uint  if const(n) && bitCount(n) == 1", None),
    ],
)
def test_a_rule_that_cannot_fire(stated, tmp_path, text, reason):
    rule = stated(text)
    found = why_never(rule, load_rulebook([str(tmp_path / "trial.rules")]), ())
    assert reason in found if reason else found is None


def test_every_built_in_rule_can_fire():
    rulebook = load_rulebook()
    assert {x.name: reason for x in named_rules(rulebook) if (reason := why_never(x, rulebook, ()))} == {}


def test_check_warns_and_passes(command, workspace):
    (workspace / "my.rules").write_text("idle: sin(x * 1) => -sin(-x)  for float x\n")
    run = command("rules", "check", "my.rules", "--no-prove", "--json")
    (warning,) = json.loads(run.out)["rules"][0]["warnings"]
    assert (run.status, warning["kind"]) == (0, "never-fires")
