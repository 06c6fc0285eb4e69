"""Rules on derivatives and texture lookups, in queries, shaders and modules."""

import re

import pytest

from rewriter import VerificationError, optimize, simplify
from tests.support.khronos import assembled, compiled, disassembled, optimised

SHADER = """#version 460
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform U { float u; vec2 scale; int n; };
layout(binding = 1) uniform sampler2D s;
layout(binding = 2) uniform sampler2D t;
layout(binding = 3) uniform usampler2DArray layers;
layout(binding = 4, r32f) uniform image2D target;
layout(binding = 5) uniform sampler2D maps[2];
void main() { color = vec4(0.0); %s }
"""
INSTRUCTIONS = {
    "dFdx": "DPdx",
    "dFdy": "DPdy",
    "fwidth": "Fwidth",
    "fwidthFine": "FwidthFine",
    "dFdxFine": "DPdxFine",
    "texture": "ImageSampleImplicitLod",
    "textureLod": "ImageSampleExplicitLod",
    "texelFetch": "ImageFetch",
}
VERIFIED = (
    "dFdx(a) + dFdx(b)",
    "uniform float u; dFdx(u * u) + dFdy(2.0) + x",
    "samplerCube s; texture(s, d, 0.0).x",
)
MINE = """
sum: dFdx(a) + dFdx(b) => dFdx(a + b)  ignoring specials, rounding
same-arms: p ? texture(s, a) : texture(s, b) => texture(s, p ? a : b)  if uniform(p)
"""


@pytest.fixture(scope="module")
def mine(tmp_path_factory):
    (path := tmp_path_factory.mktemp("rules") / "mine.rules").write_text(MINE)
    return path


@pytest.mark.parametrize(
    ("query", "result"),
    [
        ("abs(dFdx(x)) + abs(dFdy(x))", "fwidth(x)"),
        ("abs(dFdyCoarse(p)) + abs(dFdxCoarse(p))", "fwidthCoarse(p)"),
        ("abs(dFdx(x)) + abs(dFdy(y))", "abs(dFdx(x)) + abs(dFdy(y))"),
        ("uniform float u; dFdx(u * u) + dFdy(2.0) + x", "x"),
        ("dFdx(-x) + dFdx(x)", "0.0"),
        ("uniform float u; dFdx(x * u) * dFdx(x)", "float t0 = dFdx(x);\nu * t0 * t0"),
        ("dFdx(x * y) * dFdx(x)", "dFdx(x * y) * dFdx(x)"),
        ("dFdx(a) + dFdx(b)", "dFdx(a + b)"),
        ("p ? textureLod(s, a, l) : textureLod(s, b, l)", "textureLod(s, p ? a : b, l)"),
        ("p ? texture(s, a) : texture(s, b)", "p ? texture(s, a) : texture(s, b)"),
        ("textureLod(s, uv, l) - textureLod(s, uv, l)", "vec4(0.0)"),
        ("textureLodOffset(s, uv, 0, ivec2(0))", "textureLod(s, uv, 0.0)"),
        ("samplerCube s; texture(s, d, 0.0).x", "texture(s, d).x"),
    ],
)
def test_a_query_is_simplified_and_explained(query, result, mine):
    simplified = simplify(query, rules=mine, verify=query in VERIFIED, explain=True)
    assert simplified.text == result
    assert not any(step.fault or step.pass_name == "saturate" for step in simplified.explanation.steps)


def test_an_explanation_names_the_rule():
    (step,) = simplify("abs(dFdx(x)) + abs(dFdy(x))", explain=True).explanation.steps
    assert (step.rule, step.before, step.after) == ("fwidth", "abs(dFdx(x)) + abs(dFdy(x))", "fwidth(x)")


@pytest.mark.parametrize(
    ("body", "calls"),
    [
        ("vec2 x = dFdx(v.xy), y = dFdy(v.xy); color.xy = abs(x) + abs(y);", ["fwidth"]),
        ("if (v.w > 0.0) color.x = abs(dFdxFine(v.x)) + abs(dFdyFine(v.x));", ["fwidthFine"]),
        ("for (int i = 0; i < (n & 3); i++) color.x += v.x + dFdx(u * float(i));", []),
        ("color.xy = dFdx(v.xy * scale) * dFdx(v.xy);", ["dFdx"]),
        ("color = v.x > 0.0 ? textureLod(s, v.xy, u) : textureLod(s, v.zw, u);", ["textureLod"]),
        (
            "color = v.x > 0.0 ? texelFetch(s, ivec2(v.xy), 0) : texelFetch(s, ivec2(v.zw), 0);",
            ["texelFetch"],
        ),
        ("color = vec4(textureLodOffset(layers, v.xyz, u, ivec2(0)));", ["textureLod"]),
        ("color = textureOffset(s, v.xy, ivec2(0)) + texture(t, v.zw, 0.0);", ["texture", "texture"]),
        # Nothing crosses control flow, or a statement that acts.
        ("float x = dFdx(v.x); if (v.w > 0.0) color.x = abs(x) + abs(dFdy(v.x));", ["dFdx", "dFdy"]),
        ("float x = dFdx(v.x); if (v.w > 0.0) discard; color.x = abs(x) + abs(dFdy(v.x));", ["dFdx", "dFdy"]),
        ("color = u > 0.0 ? texture(s, v.xy) : texture(s, v.zw);", ["texture", "texture"]),
        (
            "vec4 a = textureLod(s, v.xy, u); imageStore(target, ivec2(0), v);"
            "vec4 b = textureLod(s, v.zw, u); color = v.x > 0.0 ? a : b;",
            ["textureLod", "textureLod"],
        ),
        # One arm's lookup runs under a uniform branch, and another texture may not be bound.
        ("color = u > 0.0 ? textureLod(s, v.xy, u) : textureLod(s, v.zw, u);", ["textureLod", "textureLod"]),
        (
            "color = v.x > 0.0 ? textureLod(s, v.xy, u) : textureLod(t, v.zw, u);",
            ["textureLod", "textureLod"],
        ),
        # An index into samplers must be dynamically uniform, and this one is so only within each arm.
        (
            "int i = int(v.x) & 1;"
            "color = i < 1 ? textureLod(maps[i], v.xy, u) : textureLod(maps[i], v.zw, u);",
            ["textureLod", "textureLod"],
        ),
        ("color = v.x > 0.0 ? textureLod(maps[n], v.xy, u) : textureLod(maps[n], v.zw, u);", ["textureLod"]),
        # The sum would round before the difference is taken.
        ("color.x = dFdx(v.x) + dFdx(v.y);", ["dFdx", "dFdx"]),
        # A select's condition says nothing of the neighbours, and a NaN test sees `inf - inf`.
        ("float d = dFdx(max(v.x, 0.0)); color.x = v.x > 0.0 ? d + dFdx(v.x) * dFdy(u) : u;", ["dFdx"]),
        ("float d = 0.0; if (v.x > 0.0) d = dFdx(u); color.x = float(isnan(d));", ["dFdx"]),
    ],
)
def test_both_formats_end_with_these_calls(body, calls, mine):
    text = optimize(SHADER % body, stage="frag", rules=mine).text
    compiled(text, "frag")
    assert re.findall(r"\b((?:dFd|fwidth|texture|texel)\w*)\(", text) == calls
    assert ("max(" in text) == ("max(" in body)
    listing = disassembled(optimised(compiled(SHADER % body, "frag"), rules=mine))
    assert re.findall(r"Op(DPd\w+|Fwidth\w*|Image(?:Sample|Fetch)\w*)", listing) == [
        INSTRUCTIONS[x] for x in calls
    ]
    assert not re.search("ConstOffset|Bias", listing)


def test_the_verifier_follows_rules_in_both_formats():
    shader = SHADER % "color.x = abs(dFdx(v.x)) + abs(dFdy(v.x)) + textureOffset(s, v.xy, ivec2(0), u).x;"
    assert "dFd" not in optimize(shader, stage="frag", verify=True).text
    assert "DPd" not in disassembled(optimised(compiled(shader, "frag"), verify=True))


def test_a_sum_of_derivatives_is_merged_under_fast_math(mine):
    shader = SHADER % "color.x = dFdx(v.x) + dFdx(v.y);"
    assert "dFdx(v.x + v.y)" in optimize(shader, stage="frag", rules=mine, fast_math=True).text


def test_old_names_and_precision_are_kept():
    shader = """#extension GL_OES_standard_derivatives : enable
        precision mediump float;
        uniform sampler2D texture; varying vec2 uv;
        void main() { gl_FragColor = texture2D(texture, uv, 0.0) * (abs(dFdx(uv.x)) + abs(dFdy(uv.x))); }
    """
    text = optimize(shader, stage="frag").text
    assert "texture2D(texture, uv) * fwidth(uv.x)" in text


def test_a_derivative_gets_no_narrower():
    shader = """#version 300 es
        uniform highp float u; in mediump float x; out highp vec2 color;
        void main() { color = vec2(dFdx(x * u), dFdx(x * (u + 1.0))); }
    """
    assert "dFdx(x)" not in optimize(shader, stage="frag").text


def test_merged_lookups_keep_the_wider_precision():
    module = compiled(SHADER % "color = v.x > 0.0 ? textureLod(s, v.xy, u) : textureLod(s, v.zw, u);", "frag")
    text = disassembled(module)
    first = re.search(r"(%\w+) = OpImageSample", text)[1]
    module = assembled(text.replace("OpDecorate", f"OpDecorate {first} RelaxedPrecision\nOpDecorate", 1))
    listing = disassembled(optimised(module))
    assert listing.count("OpImageSample") == 1 and "RelaxedPrecision" not in listing


def test_a_hidden_function_is_not_called():
    shader = SHADER.replace("float u;", "float fwidth;") % "color.x = abs(dFdx(v.x)) + abs(dFdy(v.x));"
    assert "fwidth(" not in optimize(shader, stage="frag").text


@pytest.mark.parametrize(
    ("rule", "query"),
    [
        ("dFdx(x * y) => dFdx(x) * y  for scalar x, scalar y", "dFdx(x * y) + dFdx(x)"),
        ("dFdx(x) + dFdy(x) => fwidth(x)  for scalar x", "dFdx(x) + dFdy(x)"),
        ("textureOffset(s, uv, o) => texture(s, uv)", "textureOffset(s, uv, ivec2(1, 0))"),
        ("texture(s, uv, b) => texture(s, uv)", "texture(s, uv, b)"),
    ],
)
def test_a_false_rule_is_caught_where_it_fires(rule, query, tmp_path):
    (path := tmp_path / "false.rules").write_text(f"false: {rule}")
    with pytest.raises(VerificationError):
        simplify(query, rules=path, verify=True)
    assert any(step.fault for step in simplify(query, rules=path, explain=True).explanation.steps)
