"""`rewriter rules why`: each way in which a rule can fail is told apart, and the answer is true."""

import json
import shlex

import pytest

from rewriter import simplify
from tests.support.khronos import compiled

ROUND_TRIP = "exp(log(x)) => x  ignoring rounding, domain"
POSITIVE = "abs(x) => x  if x >= 0  ignoring specials"
GATHER = "(x + a) + b => x + (a + b)  if const(a) && const(b)  ignoring rounding"
PRODUCT = "exp(a) * exp(b) => exp(a + b)  ignoring rounding"

SHADER = """#version 450
layout(location=0) in vec4 p; layout(location=0) out vec4 c; layout(binding=0) uniform U { float k; };
float helper(float x) { return exp(log(x)); }
void main() {
  gl_Position = p * log(k);
  c.x = exp(log(k));
  c.y = floor(exp(log(p.y)));
  c.z = helper(p.z);
  c.w = exp(log2(p.w));
}
"""


@pytest.fixture
def why(command, workspace):
    """Ask about the one rule `trial`, with no others unless `others` says so."""

    def run(rule, *argv, others=False, stdin=b""):
        (workspace / "my.rules").write_text(f"trial: {rule}\n")
        alone = [] if others else ["--no-default-rules"]
        done = command("rules", "why", "trial", *argv, "--rules", "my.rules", *alone, "--json", stdin=stdin)
        assert (done.status, done.err) == (0, "")
        return json.loads(done.out)

    return run


@pytest.mark.parametrize(
    ("rule", "argv", "cause", "words", "hint"),
    [
        (ROUND_TRIP, "exp(log(y))", "used", "became y", None),
        (ROUND_TRIP, "exp(log2(y))", "mismatch", "needs log(x) where this has log2(y)", None),
        (ROUND_TRIP, "exp2(log(y))", "mismatch", "needs 'exp' where this has 'exp2'", None),
        (
            "x * 3 => x + x + x  for int",
            "y*3.0",
            "mismatch",
            "x is int, ivec2, ivec3 or ivec4, and here",
            None,
        ),
        ("x * 3 => x + x + x  for int", "'int i; i * 4'", "mismatch", "needs 3 where this has 4", None),
        ("x ^ x => 0", "'int i, j; i ^ j'", "mismatch", "x would have to be both i and j", None),
        (GATHER, "x+y+2.0", "mismatch", "must be a constant, and y is not", None),
        (ROUND_TRIP, "'mediump float x; highp float y = log(x); exp(y)'", "mismatch", "precision", None),
        (POSITIVE, "abs(y)", "condition", "y >= 0.0, is not proved", "with --assume 'y >= 0.0'"),
        (POSITIVE, "abs(fract(y)-2.0)", "condition", "is false\nfract(y) - 2.0 is in [-2, -1]", None),
        (
            "x * 0 => 0  for float  if defined(x)  ignoring specials",
            "exp(sqrt(y))*0.0",
            "condition",
            "may be undefined, since sqrt(y) may be",
            None,
        ),
        (
            POSITIVE,
            "abs(y) --exact",
            "relaxation",
            "specials",
            "with --assume 'y >= 0.0' and without --exact",
        ),
        (GATHER, "x+1.0+2.0 --keep accuracy", "accuracy", "a sum cancels", "without --keep accuracy"),
        (
            "pow(a, c) * pow(b, c) => pow(a * b, c)  ignoring specials, rounding, domain",
            "pow(x,z)*pow(y,z) --keep accuracy",
            "accuracy",
            "loses some if a new intermediate overflows,",
            "without --keep accuracy",
        ),
        (
            "dFdx(a) + dFdx(b) => dFdx(a + b)  ignoring specials, rounding",
            "dFdx(x)+dFdx(y) --keep accuracy",
            "accuracy",
            "that a derivative magnifies",
            "without --keep accuracy",
        ),
        (
            "x >> n => 0  for uint  if n > 7 && x < 256",
            "'uint m; m >> 8u'",
            "mismatch",
            "count is",
            None,
        ),
        (ROUND_TRIP, "exp(log(y)) --keep domain", "relaxation", "ignores domain,", "without --keep domain"),
        (ROUND_TRIP, "isnan(exp(log(y)))", "relaxation", "feeds isnan(exp(log(y)))", None),
        (ROUND_TRIP, "'precise float z = exp(log(y)); z'", "relaxation", "is precise", None),
        (ROUND_TRIP, "'float y = log(x); if (false) { y = exp(y); } y'", "preempted", "propagate", None),
        (ROUND_TRIP, "exp(log(2.0))+y", "preempted", "became 2.0, by folding", None),
        (ROUND_TRIP, "x+y", None, "", None),
        (
            PRODUCT,
            "vec3(exp(a)*exp(b),exp(a),exp(b))",
            "cost",
            "10 with that and 7 without\nexp(a) is still",
            None,
        ),
        ("x * 2 => x + x  for float", "'y * 2.0' --target size", "cost", "1 either way", None),
        (
            "a / c * c => a * (c / c)  if const(c)  ignoring rounding",
            "y/0.0*0.0",
            "condition",
            "folding",
            None,
        ),
    ],
)
def test_cause(why, rule, argv, cause, words, hint):
    answer = why(rule, *shlex.split(argv))
    assert answer["used"] == (cause == "used")
    if cause is None:
        assert (answer["places"], "nothing here resembles" in answer["reason"]) == ([], True)
        return
    (place,) = answer["places"]
    assert (place["cause"], place["hint"]) == (cause, hint)
    assert words in "\n".join(place["reasons"])


@pytest.mark.parametrize(
    ("rule", "text", "words"),
    [
        ("sin(x) => x  if x == 0", "sin(floor(y))", "floor(y) is whole"),
        ("sin(x) => x  if x == 0", "sin(step(a, b))", "step(a, b) is 0 or 1"),
        ("x & -4 => x  if (x & 3) == 0", "int i; (i * 2 + 1) & -4", "i * 2 + 1 has the bits 0x1 set"),
        ("abs(v) => v  if v >= 0", "vec2 u; abs(vec2(cos(t), sin(t)))", "has a length of 1"),
        ("step(a, b) => 1  if a < b", "step(y, abs(y))", "it is known that y <= abs(y)"),
        ("a / u => a * (1 / u)  if uniform(u)", "x / y", "y is not known to be the same in every invocation"),
        ("-sin(x) => sin(-x)  if once(sin(x))", "vec2(-sin(y), sin(y))", "sin(y) has another user"),
    ],
)
def test_what_is_known(why, rule, text, words):
    (place,) = why(rule, text)["places"]
    assert place["cause"] == "condition"
    assert words in "\n".join(place["reasons"])


def test_once_and_unit_length_are_proved_as_in_the_search(why):
    for rule, text in [
        ("sin(x) * 2 => sin(x) + sin(x) * 1  if once(sin(x))", "sin(y) * 2.0"),
        ("-n => -n / length(n)  if length(n) == 1  ignoring specials, rounding", "vec3 v; -normalize(v)"),
    ]:
        assert why(rule, text)["places"][0]["cause"] == "cost"


def test_derivations_that_share_operands(command):
    text = "vec3 f = mix(vec3(0.04), vec3(r, g, b), m); (f + (1.0 - f) * t) / (a * b) + (1.0 - f) / a"
    for name in {step.rule for step in simplify(text, explain=True).explanation.steps if step.rule}:
        assert command("rules", "why", name, text).out.endswith("\nused\n")


@pytest.mark.parametrize(
    ("argv", "cause", "words", "hint"),
    [
        ("sin(fract(y)) --tolerance 0.5", "used", "became fract(y)", None),
        ("sin(fract(y))", "tolerance", "needs --tolerance 0.2 or more", "with --tolerance 0.2"),
        ("sin(y)", "tolerance", "", "with --tolerance 0.2 --assume 'abs(y) <= 1.0'"),
        ("floor(sin(fract(y))*4.0) --tolerance 1", "sensitive", "feeds floor(sin(fract(y)) * 4.0)", None),
        ("'mediump float y; sin(fract(y))' --tolerance 1", "mode", "at mediump", None),
    ],
)
def test_an_approximation(why, argv, cause, words, hint):
    (place,) = why("sin(x) => x  if abs(x) <= 1  within 0.2", *shlex.split(argv))["places"]
    assert (place["cause"], place["hint"]) == (cause, hint)
    assert words in place["reasons"][0]


def test_a_rule_that_a_pass_applies_under_a_condition(why):
    answer = why("max(a, b) => a  if a >= b", "int i, j; if (i > 4) { j = max(i, 2); } j")
    assert (answer["used"], answer["places"][0]["cause"]) == (True, "preempted")
    assert answer["reason"].startswith("not as a step, but the cost is")


def test_rules_on_derivatives_and_beside_them(command):
    def said(name, text):
        return command("rules", "why", name, text).out

    assert "x would have to be both x and y" in said("fwidth", "abs(dFdx(x)) + abs(dFdy(y))")
    assert "in one basic block" in said("zero-bias", "x + y")
    assert said("mul-one", "abs(dFdx(x)) + abs(dFdy(x)) * 1.0").endswith("\nused\n")


def test_a_match_at_a_derivative_has_its_line(why, workspace):
    shader = "#version 450\nin float x; out float y;\nvoid main() {\ny = dFdx(x); }"
    (workspace / "slope.frag").write_text(shader)
    (place,) = why("dFdx(u) => u - u  if uniform(u)", "slope.frag")["places"]
    assert (place["cause"], place["line"]) == ("condition", 4)


def test_a_pattern_does_not_look_through_a_loop(why):
    text = "int n; float y = log(x); for (int i = 0; i < n; i++) { y = log(y); } exp(y)"
    (place,) = why(ROUND_TRIP, text)["places"]
    assert place["reasons"][0].endswith("the result of a branch, a loop, a call or a load")


def test_another_rule_gets_there_first(why):
    (place,) = why("sin(x) * 0 => x - x  ignoring specials", "sin(y) * 0.0", others=True)["places"]
    assert place["cause"] == "preempted"
    assert place["reasons"][-1] == "sin(y) * 0.0 became 0.0, by rule mul-zero"


def test_a_form_that_only_the_e_graph_had(why):
    rule = "sin(a * (1 / b)) => sin(a)  if b == 1  ignoring rounding"
    (place,) = why(rule, "sin(x / y)", others=True)["places"]
    assert (place["expression"], place["is_derived"]) == ("sin(x * (1.0 / y))", True)
    assert place["cause"] == "condition"


def test_the_budget_runs_out(why):
    answer = why("sin(-x) => -sin(x)", "cos(" + "sin(" * 30 + "-x" + ")" * 31, "--effort", "low")
    (stopped,) = [place for place in answer["places"] if place["cause"] == "limit"]
    assert stopped["reasons"] == ["the search reached its iteration limit before this match"]


@pytest.mark.parametrize("text", ["exp(log(x)) * 1.0 + y / 3.0", "pow(x, 2.0) / (a * x)", "-(-a - b) * 2.0"])
def test_it_agrees_with_explain(command, text):
    explanation = simplify(text, explain=True).explanation
    used = {step.rule for step in explanation.steps if step.rule}
    for name in [*used, *[match.rule for match in explanation.matches][:4]]:
        places = json.loads(command("rules", "why", name, text, "--json").out)["places"]
        assert any(place["cause"] == "used" for place in places) == (name in used)


@pytest.mark.parametrize("is_spirv", [False, True])
def test_a_shader_is_answered_line_by_line(why, workspace, is_spirv):
    (workspace / "a.vert").write_bytes(compiled(SHADER, "vert", "-g") if is_spirv else SHADER.encode())
    places = {place["line"]: place for place in why(ROUND_TRIP, "a.vert")["places"]}
    causes = {line: place["cause"] for line, place in places.items()}
    assert causes == {3: "used", 6: "relaxation", 7: "relaxation"}
    assert places[3]["function"] == ("main" if is_spirv else "helper")
    assert "k) feeds the position" in places[6]["reasons"][1]
    assert "can change floor(" in places[7]["reasons"][1]
    assert (places[6]["hint"], places[7]["hint"]) == (None, "with --fast-math")


def test_only_a_few_places_are_shown(why):
    lines = "".join(f"c += abs(texture(s, p * {at}.0));\n" for at in range(2, 12))
    head = "#version 450\nuniform sampler2D s; in vec2 p; out vec4 c;\n"
    answer = why(POSITIVE, "-", stdin=f"{head}void main() {{\n{lines}c = abs(fract(c)); }}".encode())
    assert [place["line"] for place in answer["places"]] == [14, 4, 5, 6, 7]
    assert answer["more_places"] == 6
    assert not any(place["hint"] for place in answer["places"])  # a sample cannot be assumed of


def test_a_function_that_gains_nothing_or_is_not_read(why):
    text = "float f(float x) { return abs(abs(x)); }\nvoid main() {\n#if A\nf(1.0);\n#endif\n}"
    answer = why("abs(abs(x)) => abs(x)", "-", stdin=text.encode())
    assert (answer["used"], answer["places"][0]["cause"]) == (False, "dropped")
    assert [note["function"] for note in answer["notes"]] == ["main"]


@pytest.mark.parametrize(
    ("rule", "argv", "reason"),
    [
        (ROUND_TRIP, ["--disable", "trial"], "--disable leaves it out"),
        (f"{ROUND_TRIP}  on vec4, size", [], "it is only for the target vec4 or size"),
    ],
)
def test_a_rule_that_is_not_in_force(why, rule, argv, reason):
    assert why(rule, "exp(log(x))", *argv)["reason"] == reason


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ("f(f(x)) => f(x)  for f in {floor, ceil}", "ceil(ceil(y))"),
        ("sin(v).s => sin(v.s)  for swizzle s", "vec4 u; sin(u).zx"),
    ],
)
def test_a_rule_with_a_set(why, rule, text):
    assert why(rule, text, "--disable", "narrow")["used"]


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["exp-of-lg", "x"], "there is no rule 'exp-of-lg'; did you mean 'exp-of-log'?"),
        (["regroup", "x"], "'regroup' is a procedural rewrite"),
        (["exp-of-log", "missing.frag"], "cannot read 'missing.frag'"),
        (["exp-of-log", "x", "-D", "A"], "need a shader"),
        (["exp-of-log", "x +"], "<text>:1:4: error"),
    ],
)
def test_bad_input(command, workspace, argv, message):
    run = command("rules", "why", *argv)
    assert (run.status, run.out) == (2, "")
    assert message in run.err
