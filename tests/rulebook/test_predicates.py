"""`once`, `uniform`, and `==` on matrices."""

import pytest

from rewriter import RuleError, simplify
from rewriter.soundness.check import CheckOptions, check

FUSE = "exp(a) * exp(b) => exp(a + b)  if once(exp(a))  ignoring specials, rounding"
UNDO = "log(exp(x)) => x  if {}  ignoring specials, rounding"
IDENTITY = "A * v => v  if A == mat2(1)  ignoring specials"


@pytest.fixture
def simplified(tmp_path):
    def simplified(rule, query):
        (path := tmp_path / "mine.rules").write_text(f"r: {rule}\ncopy: x * 1 => x for scalar x")
        return simplify(query, rules=path, default_rules=False).text

    return simplified


@pytest.mark.parametrize(
    ("rule", "query", "result"),
    [
        (FUSE, "exp(x) * exp(y)", "exp(x + y)"),
        (UNDO.format("once(exp(x))"), "log(exp(y))", "y"),
        (UNDO.format("once(e) where e = exp(x)"), "log(exp(y)) + y", "y + y"),
        (UNDO.format("once(exp(x))"), "log(exp(y)) + exp(y)", "float t0 = exp(y);\nlog(t0) + t0"),
        (UNDO.format("!once(exp(x))"), "log(exp(y)) + exp(y)", "y + exp(y)"),
        (UNDO.format("!once(exp(x))"), "log(exp(y))", "log(exp(y))"),
        ("log(e) where e = exp(x) => x  if once(e)  ignoring specials, rounding", "log(exp(y))", "y"),
        (UNDO.format("once(x)"), "log(exp(y)) + z", "y + z"),
        (UNDO.format("once(x)"), "log(exp(y)) + y", "log(exp(y)) + y"),
        ("sin(x) / cos(x) => tan(x)  if once(x)  ignoring rounding", "sin(y) / cos(y)", "tan(y)"),
        ("abs(abs(a * b)) => abs(a * b)  if once(b * a)", "abs(abs(x * y))", "abs(x * y)"),
        (UNDO.format("uniform(x)"), "uniform float u; log(exp(u + 1.0))", "u + 1.0"),
        (UNDO.format("uniform(x)"), "uniform float u; log(exp(u + y))", "log(exp(u + y))"),
        ("transpose(A) == transpose(B) => A == B", "mat3 m, n; transpose(m) == transpose(n)", "m == n"),
        ("transpose(A) != transpose(B) => A != B", "mat2x3 m, n; transpose(m) != transpose(n)", "m != n"),
        (IDENTITY, "vec2 p; mat2(1.0) * p", "p"),
        (IDENTITY, "vec2 p; mat2 m; m * p", "m * p"),
    ],
)
def test_a_rule_fires_where_its_condition_holds(simplified, rule, query, result):
    assert simplified(rule, query) == result


def test_a_statement_is_a_user(simplified):
    query = "int n; float e = exp(y); float s = e; for (int i = 0; i < n; i++) s *= s; s + log(e)"
    assert "log" in simplified(UNDO.format("once(exp(x))"), query)


def test_once_takes_a_part_of_the_pattern(simplified):
    with pytest.raises(RuleError, match="'once' takes a variable or a subexpression of the pattern"):
        simplified(UNDO.format("once(x + 1)"), "y")


@pytest.mark.parametrize(
    ("rule", "passes"),
    [
        ("x * 1 => x  for int32_t x  if once(x) && uniform(x)", True),
        ("abs(x) => x  for scalar x  if once(x)", False),
        ("abs(x) => x  for scalar x  if uniform(x) || x > 0", False),
        ("transpose(A) == transpose(B) => A == B  for mat2 A", True),
        ("transpose(A) == B => A == B  for mat2 A, mat2 B", False),
        ("inverse(A) => transpose(A)  if A * transpose(A) == mat2(1)  ignoring specials, rounding", True),
        ("inverse(A) => A  if A * transpose(A) == mat2(1)  ignoring specials, rounding", False),
        (IDENTITY, True),
        (IDENTITY.replace("==", "!="), False),
    ],
)
def test_the_checker_judges_such_rules(stated, rule, passes):
    assert check(stated(rule), CheckOptions()).passes == passes
