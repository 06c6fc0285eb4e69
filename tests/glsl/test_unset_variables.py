"""WebGL sets variables to zero, and shaders rely on it."""

import pytest

from rewriter import optimize


def main_of(body, declarations=""):
    head = (
        "#version 300 es\nprecision highp float; precision highp int; in vec2 uv; uniform int n; out vec4 c;"
    )
    result = optimize(f"{head} {declarations} void main() {{ {body} c.w = uv.x * 1.0; }}")
    assert result.notes == []
    return " ".join(result.text.rpartition("main() {")[2].split()).removesuffix(" c.w = uv.x; }")


@pytest.mark.parametrize(
    ("declarations", "body"),
    [
        ("", "float g; if (n > 0) g = uv.y; c.x = g;"),
        ("float g;", "if (n > 0) g = uv.y; c.x = g;"),
        ("", "vec2 g; g.y = 1.0; if (n > 0) g.x = uv.y; c.x = g.x;"),
        ("", "float g[2]; if (n > 0) g[1] = uv.y; c.x = g[1];"),
        ("struct S { float a; int b; };", "S g; if (n > 0) g.a = uv.y; c.x = g.a;"),
        ("", "mat2 g; if (n > 0) g[0].x = uv.y; c.x = g[0].x;"),
        ("void f(out float g) { if (n > 0) g = uv.y; }", "float g = 5.0; f(g); c.x = g;"),
        ("float f() { if (n > 0) return uv.y; }", "c.x = f();"),
    ],
)
def test_a_variable_that_one_arm_sets_is_otherwise_zero(declarations, body):
    text = main_of(body, declarations)
    assert "n > 0" in text or "f(" in text
    assert "0.0" in text or "f(" in text


def test_a_constant_is_not_propagated_over_zero():
    assert main_of("int k; for (int i = 0; i < n; i++) k = 3; c.x = float(k);").startswith("int k = 0;")


def test_a_variable_in_a_loop_is_zero_on_each_trip():
    text = main_of("for (int i = 0; i < n; i++) { float g; if (i == 1) g = uv.y; c[i] = g; }")
    assert "i == 1 ? uv.y : 0.0" in text


def test_a_variable_in_memory_is_declared_without_a_value():
    text = main_of("for (int i = 0; i < n; i++) { float g[4]; g[i] = uv.y; c[i] = g[1]; }")
    assert "{ float g[4]; g[i] = uv.y;" in text


@pytest.mark.parametrize(
    ("declaration", "use"),
    [
        ("vec4 g", "g[n + i] = uv.y; c.x += g.x * w[i];"),
        ("float g[4]", "g[n + i] = uv.y; c.x += g[0] * w[i];"),
    ],
)
def test_each_trip_of_an_unrolled_loop_starts_from_zero(declaration, use):
    loop = f"for (int i = 0; i < 2; i++) {{ {declaration}; {use} c.y += exp(pow(3.0, sin(float(i)))); }}"
    text = main_of(loop, "const float w[2] = float[](1.0, 2.0);")
    assert "for" not in text
    assert text.count(declaration.split()[0] + " g") == 2
