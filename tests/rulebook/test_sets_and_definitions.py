"""Operator sets, swizzle variables, `let` definitions, error bounds and rules for some targets."""

import pytest

from rewriter import OptionError, RuleError, simplify
from rewriter.rulebook.load import load_rulebook
from rewriter.rulebook.rule import ErrorBound
from rewriter.soundness.check import CheckOptions, check
from rewriter.soundness.named_rule import named_rules
from rewriter.soundness.verdict import Verdict

TWINS = "low, high: f(a, g(a, b)) => a  for int, (f, g) in {(min, max), (max, min)}"


@pytest.fixture
def rule_file(tmp_path):
    def write(text):
        (tmp_path / "mine.rules").write_text(text)
        return str(tmp_path / "mine.rules")

    return write


@pytest.fixture
def simplified(rule_file):
    def run(rules, query, **options):
        return simplify(query, rules=rule_file(rules), default_rules=False, **options).text

    return run


@pytest.mark.parametrize(
    ("rules", "query", "result"),
    [
        ("r: f(x, x) => x  for f in {min, max}", "min(a, a) + max(b, b)", "a + b"),
        ("r: f(x, x) => x  for int, f in {min, &, |}", "int i, j; min(i, i) + (j & j)", "i + j"),
        ("r: f(f(x)) => x  for int, f in {-, ~}", "int i; ~~i", "i"),
        ("r: f(a + 1, a + 1) => a + 1  for int, f in {&}", "int i; (i + 1) & (i + 1)", "i + 1"),
        (
            "r: -a op -b => b op a  for float, op in {<, <=}",
            "-x <= -y",
            "x >= y",
        ),
        ("r: (x op e) => x  for int, (op, e) in {(&, -1), (*, 3 - 2)}", "int i; (i & -1) * 1", "i"),
        ("r: f(g(x)) => g(x)  for f in {floor, ceil}, g in {floor, trunc}", "ceil(trunc(x))", "trunc(x)"),
        (TWINS, "int i, j; max(i, min(i, j))", "i"),
        ("r: cross(u, u).s => u.s * 0  for swizzle s", "vec3 u; cross(u, u).zxzy", "u.zxzy * 0.0"),
        ("r: cross(u, u).s => u.s * 0  for swizzle s", "vec3 u; cross(u, u).z", "u.z * 0.0"),
        ("r: cross(u, u).s => u.s * 0  for swizzle s", "vec3 u; cross(u, u)", "cross(u, u)"),
        ("r: length(v) - v.k => length(v.~k)  for component k", "vec4 u; length(u) - u.z", "length(u.xyw)"),
        ("r: length(v) - v.k => v.~k  for component k", "vec2 u; length(u) - u.x", "u.y"),
        ("let sq(x) = x * x\nr: sqrt(sq(y)) => abs(y)", "sqrt(a * a)", "abs(a)"),
        (
            "let PI = radians(180.0)\nlet TAU = 2 * PI\nr: sin(x + TAU) => sin(x)",
            "sin(a + 6.2831855)",
            "sin(a)",
        ),
        (
            "let sq(x) = x * x\nlet f(a, b) = sq(t) where t = a - b\nr: sqrt(f(b, a)) => a",
            "sqrt((x - y) * (x - y))",
            "y",
        ),
        (
            "let unit(x) = x >= 0 && x <= 1\nr: sqrt(x) => x  if unit(x)",
            "sqrt(fract(a)) + sqrt(b)",
            "fract(a) + sqrt(b)",
        ),
        ("r: sqrt(in) => in  for scalar in", "sqrt(a)", "a"),
        ("r: sqrt(in) => in  for scalar in, float if in >= 0", "sqrt(abs(a)) + sqrt(b)", "abs(a) + sqrt(b)"),
        ("r: x * t => t where t = x  if t >= 0", "abs(a) * b", "b"),
        ("let: on * 1 + within * 0 => on  for scalar on if within == within ignoring specials", "a", "a"),
    ],
)
def test_a_rule_fires(simplified, rules, query, result):
    assert simplified(rules, query) == result


@pytest.mark.parametrize("width", [2, 3, 4])
def test_a_swizzle_pattern_matches_at_every_width_that_has_its_components(simplified, width):
    rule = "r: sqrt(v.x * v.x + v.y * v.y) => v.y"
    assert simplified(rule, f"vec{width} u; sqrt(u.x * u.x + u.y * u.y)") == "u.y"
    assert simplified("r: sqrt(length(v.xy)) => v.y", f"vec{width} u; sqrt(length(u.xy))") == "u.y"


def test_each_choice_can_be_disabled_by_its_own_name(simplified):
    query = "int i, j; min(i, max(i, j)) + max(j, min(j, i))"
    assert simplified(TWINS, query, disable=["high", "prune"]) == "i + max(j, min(j, i))"


@pytest.mark.parametrize(
    ("rules", "texts"),
    [
        (TWINS, ["low: min(a, max(a, b)) => a  for int", "high: max(a, min(a, b)) => a  for int"]),
        ("r: f(x,x) => x for f in {min,max}", ["r: f(x,x) => x  for f in {min, max}"]),
        (
            "a, b: f(x + 1, -x) <=> f(-x, x + 1)  for f in {&, min}",
            ["a: ((x + 1) & (-x)) <=> ((-x) & (x + 1))", "b: min(x + 1, -x) <=> min(-x, x + 1)"],
        ),
        (
            "r: v.k + v.k => v.k * 2  for component k  on size",
            ["r: v.k + v.k => v.k * 2  for component k  on size"],
        ),
    ],
)
def test_a_rule_prints_as_text_that_compiles_to_the_same(rule_file, rules, texts):
    found = named_rules(load_rulebook([rule_file(rules)], built_in=False))
    assert [str(x.text) for x in found] == texts
    for rule in found:
        assert [x.pattern for x in rule.text.compiled().instances()] == [x.pattern for x in rule.instances()]


@pytest.mark.parametrize(
    ("rule", "wrong_side"),
    [
        ("f(x, x) => x  for int, f in {min, ^}", "x ^ x"),
        ("(v * ivec4(1, 1, 1, 2)).s => v.s  for ivec4 v, swizzle s", ".w"),
        ("dot(v, vec3(1, 1, 0)) => dot(v.~k, vec2(1))  for component k  ignoring specials, rounding", "dot"),
    ],
)
def test_one_false_choice_refutes_a_rule(stated, rule, wrong_side):
    result = check(stated(rule), CheckOptions())
    assert result.verdict is Verdict.REFUTED
    assert wrong_side in result.counterexample.sides[0][0]


def test_a_merged_rule_is_disabled_by_a_former_name():
    query = "vec3 u; dot(u, vec3(0.0, 3.0, 5.0))"
    assert simplify(query).text == "dot(u.yz, vec2(3.0, 5.0))"
    assert simplify(query, disable="dot-skip-x-of-3").text == "dot(u, vec3(0.0, 3.0, 5.0))"
    with pytest.raises(OptionError):
        simplify(query, disable="dot-skip-w-of-3")


@pytest.mark.parametrize(
    ("on", "target", "fires"),
    [
        ("vec4", "vec4", True),
        ("vec4", "scalar", False),
        ("size, scalar", "scalar", True),
        ("vec4", "mali.toml", True),
        ("mali.toml", "mali.toml", True),
        ("mali.toml", "vec4", False),
    ],
)
def test_a_rule_for_some_targets(simplified, workspace, on, target, fires):
    (workspace / "mali.toml").write_text('extends = "vec4"\n')
    assert (simplified(f"r: sqrt(x) => x  on {on}", "sqrt(a)", target=target) == "a") == fires


@pytest.mark.parametrize(
    ("clauses", "bound"),
    [
        ("if abs(x) <= 1 within 1e-2", ErrorBound(0.01, False)),
        ("for float within .5 relative ignoring specials", ErrorBound(0.5, True)),
        ("ignoring specials within 2 absolute on vec4", ErrorBound(2, False)),
    ],
)
def test_an_error_bound_is_read(stated, clauses, bound):
    assert stated(f"sin(x) => x {clauses}").rule.bound == bound


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("a, b, c: f(x, x) => x for f in {min, max}", 1, "this has 3 names and 2 choices"),
        ("r: f(x, x) => x for f in {min, mux}", 4, "unknown function 'mux'"),
        ("r: f(x, x) => x for float, f in {min, &}", 1, "for float (with f as &)"),
        ("r: f(x, x) => x for f in {}", 27, "expected something before '}'"),
        ("r: f(x, x) => x for f in min, max", 26, "a set in braces"),
        ("r: f(x, g(x)) => x for (f, g) in {(min, abs), max}", 47, "expected 2 values"),
        ("r: x * 1 => x for f in {min}", 19, "'f' is never used"),
        ("r: f(x, x) => x for f in {min}, f in {max}", 33, "'f' already has a meaning"),
        ("r: f(x, x, x) => x for f in {+}", 4, "'+' does not take 3 operands"),
        ("r: v * 1 => v.s for swizzle s", 29, "the pattern has no swizzle '.s'"),
        ("r: u.s + v.t => u.s for swizzle s, swizzle t", 44, "at most one"),
        ("let f(x) = x * y", 16, "'y' is not a parameter or an earlier constant"),
        ("let f(x, x) = x", 10, "'x' already has a meaning"),
        ("let sin(x) = x", 5, "'sin' is built in"),
        ("let sq(x) = x", 5, "'sq' already has a meaning"),
        ("r: sq(x, x) => x", 4, "'sq' takes 1 argument, not 2"),
        ("const float PI = 3.14;", 1, "write a definition as 'let NAME = ...'"),
        ("r: sin(x) => x within 0", 23, "above zero"),
        ("r: sin(x) => x within 1 relatve", 25, "did you mean 'relative'?"),
        ("r: sin(x) <=> tan(x) within 1", 1, "an approximation holds one way only"),
        ("r: x * 1 => x on vec3", 18, "unknown target 'vec3'; did you mean 'vec4'?"),
    ],
)
def test_errors_are_located(simplified, text, column, message):
    with pytest.raises(RuleError) as caught:
        simplified(f"let sq(x) = x * x\n{text}", "x")
    assert (caught.value.line, caught.value.column) == (2, column)
    assert message in caught.value.message
