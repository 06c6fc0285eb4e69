"""A constant index folds, although a computed one keeps its array in memory."""

import pytest

from rewriter import optimize, simplify
from tests.support.khronos import compiled, disassembled, optimised

TABLE = "float w[3] = float[](1.0, 3.0, 2.0);"
PAIRS = "struct S { float k; vec2 p[2]; };"


def shader(outside, inside):
    inputs = "layout(location=0) in float x; layout(location=1) flat in int i;"
    return f"#version 450\n{inputs} layout(location=0) out float c;\n{outside}\nvoid main() {{ {inside} }}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{TABLE} w[0] * x + w[i]", "x + w[i]"),
        (f"const {TABLE} w[0u] * x + w[i]", "x + w[i]"),
        (f"{TABLE} w[1] = y; w[0] * x + w[i] + w[1]", "x + w[i] + y"),
        (f"{TABLE} w[j] = y; w[0] * x + w[i]", "w[0] * x + w[i]"),
        (f"{TABLE} if (x > y) {{ w[0] = y; }} w[0] * w[2] + w[i]", "w[0] * 2.0 + w[i]"),
        (f"{TABLE} for (int k = 0; k < j; k++) {{ w[0] += w[k]; }} w[0] + w[1]", "w[0] + 3.0"),
    ],
)
def test_in_a_query(text, expected):
    assert simplify(f"int i, j; {text}").expression == expected


@pytest.mark.parametrize(
    ("outside", "inside"),
    [
        (TABLE, "c = w[0] * x + w[i];"),
        (f"{TABLE} float f() {{ return w[0] * x + w[i]; }}", "c = f();"),
        ("", "float w[2][2] = {{1.0, 7.0}, {x, 2.0}}; c = w[0][0] * x + w[i][1];"),
        (
            PAIRS,
            "S w[2] = {{x, {vec2(0), vec2(5, 1)}}, {x, {vec2(x), vec2(4)}}}; c = w[0].p[1].y * x + w[i].k;",
        ),
    ],
)
def test_in_both_formats(outside, inside):
    text = shader(outside, inside)
    assert "c = x + w[i]" in optimize(text, stage="frag").text
    assert "OpFMul" not in disassembled(optimised(compiled(text, "frag")))


@pytest.mark.parametrize(
    "outside",
    [
        "float f() { w[0] = 5.0; s = 3.0; return 1.0; } float k = f();",
        "float f(); float k = f(); void g() { w[0] = s = 3.0; } float f() { g(); return 1.0; }",
        "float k = (w[0] = 5.0) + s++;",
    ],
)
def test_an_initialiser_may_assign_another_global(outside):
    text = shader(f"{TABLE} float s = 1.0; {outside}", "c = w[0] * x + w[i] + s + log(exp(0.0 * x));")
    assert "c = w[0] * x + w[i] + s;" in optimize(text, stage="frag").text


def test_a_helper_does_not_start_from_initial_values():
    text = shader(f"{TABLE} float f() {{ return w[0] * x * 1.0; }}", "w[i] = x; c = f();")
    assert "return w[0] * x;" in optimize(text, stage="frag").text
