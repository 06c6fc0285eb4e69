"""Approximations fire only under a tolerance, only where their error cannot grow, and are all listed."""

import json
import math

import pytest

import rewriter
from rewriter.passes import approximate

HEAD = "#version 450\nlayout(location = 0) in vec4 a;\nlayout(location = 0) out vec4 o;\n"
PANORAMA = f"""{HEAD}layout(binding = 0) uniform sampler2D sky;
void main() {{
    float around = atan(a.z, a.x);
    float up = asin(a.y);
    o = sqrt(texture(sky, vec2(around, up)));
}}
"""


def rules_used(text, tolerance=1e-2, **options):
    return [use.rule for use in rewriter.simplify(text, tolerance=tolerance, **options).approximations]


def used_in_shader(text, tolerance=1e-2, **options):
    return [use.rule for use in rewriter.optimize(text, tolerance=tolerance, **options).approximations]


@pytest.mark.parametrize(
    ("tolerance", "rules"),
    [(0, []), (4e-4, []), (5e-4, ["acos-fine"]), (5e-3, ["acos-coarse"]), (1, ["acos-coarse"])],
)
def test_the_cheapest_rule_within_the_tolerance_is_used(tolerance, rules):
    assert rules_used("vec3 a, b; acos(dot(normalize(a), b))", tolerance) == rules


@pytest.mark.parametrize("options", [{"exact": True}, {"keep": "domain"}, {"target": "size"}])
def test_options_that_rule_it_out(options):
    assert rules_used("acos(x)", **options) == []


@pytest.mark.parametrize(
    "text",
    [
        "sin(acos(x) * 2.0) < y",
        "floor(acos(x))",
        "step(y, acos(x))",
        "int(acos(x))",
        "isnan(acos(x))",
        "sqrt(3.0 - acos(x))",
        "y / acos(x)",
        "sqrt(max(1.6 - atan(x), 0.0))",  # whose guard the range of the exact function removes
        "precise float t = acos(x); t",
        "int n; float t = x; for (int i = 0; i < n; i++) t = atan(t) * y; t",
    ],
)
def test_sensitive_values_are_exact(text):
    assert rules_used(text) == []


@pytest.mark.parametrize("text", ["acos(x) / y", "sqrt(max(y - acos(x), 0.0))", "smoothstep(a, b, acos(x))"])
def test_guarded_and_unrestricted_operands_are_approximated(text):
    assert rules_used(text) == ["acos-coarse"]


def test_a_scrubber_stays():
    assert "max(" in rewriter.simplify("max(acos(x), 0.0)", tolerance=1e-2).expression


@pytest.mark.parametrize(
    ("body", "stage", "count"),
    [
        ("o = vec4(f(a.x));", "frag", 1),
        ("o = vec4(fract(f(a.x)));", "frag", 0),
        ("if (f(a.x) > a.y) discard;", "frag", 0),
        ("o = vec4(dFdx(f(a.x)));", "frag", 0),
        ("o = vec4(f(a.x)); gl_Position = o;", "vert", 0),
        ("o = vec4(f(a.x)); gl_Position = a;", "vert", 1),
    ],
)
def test_values_are_followed_through_calls(body, stage, count):
    shader = f"{HEAD}float f(float x) {{ return acos(x); }}\nvoid main() {{ {body} }}"
    assert len(used_in_shader(shader, stage=stage, fast_math=True)) == count


@pytest.mark.parametrize(
    ("precision", "tolerance", "rules"),
    [("mediump", 1e-2, []), ("mediump", 2e-2, ["asin-mediump"]), ("lowp", 1, [])],
)
def test_narrow_floats_need_a_bound_of_their_own(precision, tolerance, rules):
    shader = f"#version 300 es\n{precision} float f({precision} float x) {{ return asin(x); }}"
    assert used_in_shader(shader, tolerance) == rules


def test_only_the_pattern_s_own_domain_is_assumed(tmp_path):
    path = tmp_path / "my.rules"
    path.write_text(
        "near: asin(x) => x  if abs(x) <= 0.5  within 0.03\n"
        "arm: p ? acos(x) : x => p ? 1.5707964 - x : clamp(x, -1.0, 1.0)  if abs(x) <= 1  within 0.6\n"
    )
    options = {"tolerance": 1, "rules": path, "default_rules": False}
    assert rules_used("asin(x)", **options) == rules_used("bool p; p ? acos(x) : x", **options) == []
    assert rules_used("asin(x)", assume="abs(x) <= 0.5", **options) == ["near"]


def test_errors_never_pile_up(command, workspace):
    (workspace / "my.rules").write_text("turn: tan(x) => atan(x)  if abs(x) < 0.1  within 1e-2")
    (workspace / "cheap.toml").write_text('format = 1\nextends = "scalar"\n[float]\ntan = 99\n')
    shader = workspace / "f.glsl"
    shader.write_text("float f(float x) { return tan(clamp(atan(x), -0.05, 0.05)); }")
    options = "--rules", "my.rules", "--target", "cheap.toml", "--tolerance", "1e-2"
    assert command("optimize", shader, "--in-place", *options).status == 0
    assert "atan(clamp(atan(x), -0.05, 0.05))" in shader.read_text()


@pytest.mark.parametrize("text", ["acos(x)", "asin(x)", "atan(x * 30.0)", "atan(x, x * x - 0.25)"])
def test_the_written_result_is_within_its_bound(text):
    result = rewriter.simplify(text, tolerance=1e-3)
    (use,) = result.approximations
    for x in (-1.0, -0.4, 0.0, 0.03, 0.5, 0.9):
        exact, near = (float(rewriter.simplify(f"float x = {x}; {y}").text) for y in (text, result.text))
        assert abs(near - exact) <= use.bound


def test_each_use_is_listed(command, workspace):
    (workspace / "sky.frag").write_text(PANORAMA)
    for tolerance, level in (("1e-3", "fine"), ("1e-2", "coarse"), ("1e-3", "fine")):  # past the cache
        uses = json.loads(command("optimize", "sky.frag", "--tolerance", tolerance, "--json").out)
        found = [(x["expression"], x["rule"], x["line"]) for x in uses["approximations"]]
        assert found == [("atan(a.z, a.x)", f"atan2-{level}", 6), ("asin(a.y)", f"asin-{level}", 7)]
    (workspace / "rewriter.toml").write_text("tolerance = 1e-3")
    run = command("optimize", "sky.frag", "--explain", "--verify", "--report", "page.html")
    assert "sky.frag:7 (in main): asin(a.y), within 0.0005 by rule asin-fine" in run.err
    assert run.status == 0 and "WRONG" not in run.err
    assert "<td>asin(a.y)</td><td>asin-fine</td><td>0.0005</td>" in (workspace / "page.html").read_text()
    assert command("optimize", "sky.frag", "--tolerance", "0").out == PANORAMA


def test_verify_refuses_a_false_bound(tmp_path):
    path = tmp_path / "my.rules"
    path.write_text("line: asin(x) => x  within 0.3")
    with pytest.raises(rewriter.VerificationError, match=r"rule line is not within 0\.3"):
        rewriter.simplify("asin(x)", rules=path, tolerance=1, verify=True)


def test_verify_refuses_an_error_beyond_the_bounds(monkeypatch):
    exact = approximate.replacement

    def of_another_operand(instance, bindings, mode):
        return exact(instance, {x: y.args[0] for x, y in bindings.items()}, mode)

    assert rewriter.simplify("atan(sin(x)) * 50.0", tolerance=1e-3, verify=True).verified_runs
    monkeypatch.setattr(approximate, "replacement", of_another_operand)
    with pytest.raises(rewriter.VerificationError, match="differs"):
        rewriter.simplify("atan(sin(x)) * 50.0", tolerance=1e-3, verify=True)


@pytest.mark.parametrize("value", [-1, math.nan, math.inf, True, "1e-3", None])
def test_bad_tolerance(value):
    with pytest.raises(rewriter.OptionError, match="finite number"):
        rewriter.simplify("x", tolerance=value)


def test_bad_flag_and_setting(command, workspace):
    assert "but found '1%'" in command("simplify", "x", "--tolerance", "1%").err
    (workspace / "rewriter.toml").write_text("tolerance = -1")
    assert "rewriter.toml:1:1: error: 'tolerance' must be" in command("optimize", "f.frag").err


@pytest.mark.parametrize(
    ("text", "tolerance", "said"),
    [
        ("acos(x)", "0", "hint: the rule is used with --tolerance 0.0005"),
        ("acos(x)", "1", "by rule acos-coarse"),
        ("acos(x) < y", "1e-3", "an error here could grow"),
    ],
)
def test_why(command, text, tolerance, said):
    assert said in command("rules", "why", "acos-fine", text, "--tolerance", tolerance).out
