"""Valid input is accepted, and what is written for it is valid too."""

import re

import pytest

from rewriter import optimize, simplify
from rewriter.glsl.reserved_names import LONGEST_NAME
from tests.support.khronos import compiled

HEAD = """#version 450
#extension GL_KHR_shader_subgroup_clustered : require
layout(local_size_x = 16) in;
layout(constant_id = 0) const int K = 2;
layout(binding = 0) uniform sampler2D s;
layout(binding = 1) buffer B { vec2 uv; vec4 a, b; };
"""


def twice(constant, call):
    return f"{HEAD}void main() {{ const {constant}; a = {call} * 1.0; uv.x++; b = {call}; }}"


@pytest.mark.parametrize(
    ("constant", "call"),
    [
        ("uint n = gl_WorkGroupSize.x / 4u", "subgroupClusteredAdd(a, n)"),
        ("int n = gl_MaxProgramTexelOffset - 1", "textureLodOffset(s, uv, 0.0, ivec2(n, -n))"),
        ("ivec2 n = ivec2(K + 1, K)", "textureLodOffset(s, uv, 0.0, n)"),
    ],
)
def test_a_constant_expression_stays_constant(constant, call):
    result = optimize(twice(constant, call), stage="comp")
    assert result.rewritten == ["main"]
    compiled(result.text, "comp")


@pytest.mark.parametrize("value", ["K > 0 ? K : -K", "gl_MaxDrawBuffers > 4 ? 8 / gl_MaxDrawBuffers : 1"])
def test_a_form_that_is_not_constant_is_not_written(value):
    result = optimize(twice(f"int n = {value}", "textureLodOffset(s, uv, 0.0, ivec2(n))"), stage="comp")
    compiled(result.text, "comp")


def test_an_index_that_must_be_constant_gets_no_variable():
    text = """#version 300 es
    uniform sampler2D s[4]; in highp vec2 uv; out highp vec4 o;
    void main() { const int n = gl_MaxDrawBuffers / 16;
    o = texture(s[n], uv * 1.0) + texture(s[n], uv.yx); }"""
    assert optimize(text, stage="frag").text.count("s[gl_MaxDrawBuffers / 16]") == 2


@pytest.mark.parametrize(
    ("whole", "member", "forbidden"),
    [
        ("gl", "x", "gl_"),
        ("GL", "ES", "GL_"),
        ("webgl", "x", "webgl_"),
        ("_webgl", "x", "webgl_"),
        ("a_", "_x", "__"),
        ("float16", "t", "float16_t"),
        ("row", "major", "row_major"),
        ("a" * 200, "b" * 200, f"[a-z_]{{{LONGEST_NAME + 1}}}"),
    ],
    ids=lambda text: text[:9],
)
def test_the_parts_of_a_struct_get_no_reserved_name(whole, member, forbidden):
    part = f"{whole}.{member}"
    body = f"P {whole}; {part} = sin(v) * 1.0; return {part} + cos({part});"
    result = optimize(f"struct P {{ float {member}; }};\nfloat f(float v) {{ {body} }}")
    assert result.rewritten == ["f"]
    assert not re.search(forbidden, result.text)


def test_a_numbered_name_is_not_reserved():
    result = optimize(
        "float f(float gl) { float a = gl; { float gl = sin(a) * 1.0; return gl + cos(gl) * a; } }"
    )
    assert "float gl1 = sin(gl);" in result.text


@pytest.mark.parametrize("literal", ["2.0.xx", "2..xx", "2.0f.xx", "2e0.xx", ".2e1.rr"])
def test_a_literal_can_be_swizzled(literal):
    assert simplify(literal).text == "vec2(2.0)"


def test_a_local_prototype_leaves_its_function_as_written():
    text = "float f(float v) { float g(float); return g(v) * 1.0; }\nfloat g(float x) { return x * 1.0; }"
    result = optimize(text)
    assert (result.rewritten, [note.function for note in result.notes]) == (["g"], ["f"])
