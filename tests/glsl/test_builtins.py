"""The types and precisions of built-in functions and variables."""

import importlib.util
from collections import Counter
from pathlib import Path

import pytest

from rewriter import optimize
from tests.support.khronos import tool


@pytest.mark.parametrize(("version", "stage"), [("100", "frag"), ("120", "vert"), ("300 es", "frag")])
def test_a_slice_of_the_audit_against_glslang(version, stage):
    tool("glslangValidator")
    path = Path(__file__).parents[2] / "scripts" / "audit_builtins.py"
    spec = importlib.util.spec_from_file_location(path.stem, path)
    spec.loader.exec_module(script := importlib.util.module_from_spec(spec))
    counts = Counter()
    assert list(script.audit(version, [stage], counts, quick=True)) == []
    assert counts["overloads right"] > 200 and counts["variables right"] > 10


@pytest.mark.parametrize(
    "value",
    [
        "ldexp(1.0, 20)",
        "uintBitsToFloat(0x49800000u)",
        "float(packUnorm2x16(vec2(0.0, 1.0)))",
        "float(bitfieldReverse(1u))",
        "float(floatBitsToInt(2.0))",
    ],
)
def test_a_highp_result_keeps_its_user_highp_when_it_folds(value):
    head = "#version 310 es\nprecision mediump float; uniform float m; out highp float o;\n"
    result = optimize(f"{head}void main() {{ o = {value} * m * 1.0; }}", stage="frag")
    assert result.rewritten == ["main"]
    assert "highp float t0 = m;" in result.text


def test_the_limits_of_a_work_group_are_vectors():
    text = "#version 450\nint f() { return gl_MaxComputeWorkGroupSize.x * 1; }"
    assert "return gl_MaxComputeWorkGroupSize.x;" in optimize(text).text


def test_the_compatibility_profile_adds_to_gl_in():
    text = "#version 150 compatibility\nvec4 f() { return gl_in[0].gl_FrontColor * 1.0; }"
    assert "return gl_in[0].gl_FrontColor;" in optimize(text, stage="geom").text


@pytest.mark.parametrize(
    "value", ["gl_MaxMeshWorkGroupSizeNV.x", "gl_in[0].gl_ViewportMask[0]", "average(1, 3)"]
)
def test_an_unknown_built_in_leaves_its_function_as_written(value):
    result = optimize(f"#version 450\nint f() {{ return {value} * 1; }}")
    assert (result.rewritten, [note.cause for note in result.notes]) == ([], ["unsupported"])
