"""A call selects the overload that the file's version and extensions give it."""

import pytest

from rewriter import optimize

GPU_SHADER5 = "\n#extension GL_ARB_gpu_shader5 : require"
UINT_OR_FLOAT = "float f(uint a) { return 1.0; } float f(float a) { return 2.0; }"


def optimised(version, expression, declarations=""):
    return optimize(f"#version {version}\n{declarations}\nfloat g() {{ return float({expression}) * 1.0; }}")


def value_of(*args):
    result = optimised(*args)
    assert result.notes == []
    return result.text.rpartition("return ")[2].partition(";")[0]


@pytest.mark.parametrize(
    ("version", "expression", "value"),
    [
        ("120", "max(3, 1) / 2", "1.5"),
        ("120", "abs(-3) / 2", "1.5"),
        ("120", "sign(3) / 2", "0.5"),
        ("120", "clamp(ivec2(3), 0, 9).y / 2", "1.5"),
        ("130", "max(3, 1) / 2", "1.0"),
        ("300 es", "max(3, 1) / 2", "1.0"),
        ("330", "max(3u, 1) / 2u", "1.5"),
        ("330", "lessThan(ivec2(-1), uvec2(1u)).x", "1.0"),
        ("330" + GPU_SHADER5, "max(3u, 1) / 2u", "1.0"),
        ("400", "max(3u, 1) / 2u", "1.0"),
        ("400", "lessThan(ivec2(-1), uvec2(1u)).x", "0.0"),
        ("150", "mix(1, 3, true) / 2", "1.5"),
        ("330\n#extension GL_EXT_shader_integer_mix : enable", "mix(1, 3, true) / 2", "1.0"),
        ("450", "mix(1, 3, true) / 2", "1.0"),
    ],
)
def test_built_in_functions(version, expression, value):
    assert value_of(version, expression) == value


@pytest.mark.parametrize(
    ("version", "declarations", "value"),
    [
        ("330", UINT_OR_FLOAT, "f(1.0)"),
        ("450", "float f(double a) { return 1.0; } float f(float a) { return 2.0; }", "f(1.0)"),
        ("450", "float f(uint a) { return 1.0; } float f(vec2 a) { return 2.0; }", "f(1u)"),
    ],
)
def test_the_authors_functions(version, declarations, value):
    assert value_of(version, "f(1)", declarations) == value


@pytest.mark.parametrize(
    ("version", "expression", "declarations"),
    [
        ("450", "f(1)", UINT_OR_FLOAT),
        ("120\n#extension GL_EXT_gpu_shader4 : require", "max(3, 1) / 2", ""),
        (f"330\n#ifdef GL_ARB_gpu_shader5{GPU_SHADER5}\n#endif", "max(3u, 1) / 2u", ""),
        ("450\n#extension GL_EXT_shader_explicit_arithmetic_types : require", "findMSB(1s)", ""),
        ("450\n#extension GL_EXT_shader_explicit_arithmetic_types : require", "max(1, 2.0hf)", ""),
        ("450", "modf(1.5, whole)", "double whole;"),
    ],
)
def test_a_call_that_compilers_may_resolve_differently_is_left_alone(version, expression, declarations):
    (note,) = optimised(version, expression, declarations).notes
    assert (note.function, "could be to either" in note.message) == ("g", True)


def test_an_integer_converts_for_a_function_of_floats():
    assert value_of("450", "dFdx(i) / 2", "flat in int i;") == "dFdx(float(i)) * 0.5"
