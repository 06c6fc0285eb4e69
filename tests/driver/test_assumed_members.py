"""`assume` on the members of blocks, in both formats, and the warning on an option that names nothing."""

import re

import pytest

import rewriter
from rewriter.cli import main
from tests.support.khronos import compiled, disassembled, optimised, through_spirv_opt

HEAD = """#version 450
struct Light { float gain; vec3 tint; bool on; };
layout(binding = 0) uniform U { float gamma; Light lights[3]; bvec2 mask; int count; mat2 turn; } u;
layout(binding = 1) uniform Anonymous { float bias; };
layout(push_constant) uniform P { uint mode; bool flip; } pc;
layout(binding = 2) buffer B { float total; } data;
layout(location = 0) out float color;
"""
# An assumption, a value that it fixes, and what that then is.
FIXED = [
    ("u.gamma == 2.0", "u.gamma", 2),
    ("u.gamma == 0.0", "u.gamma", 0),
    ("bias == 3.0", "bias", 3),
    ("(u.lights[1].gain == 2.0 && bias == 3.0)", "u.lights[1].gain * bias", 6),
    ("u.lights[2].tint == vec3(1.0, 2.0, 4.0)", "dot(u.lights[2].tint, vec3(1.0))", 7),
    ("u.lights[0].tint.y == 5.0", "u.lights[0].tint.y", 5),
    ("pc.mode == 3u", "float(pc.mode)", 3),
    ("pc.flip && !u.lights[0].on", "pc.flip && !u.lights[0].on ? 8.0 : bias", 8),
    ("pc.flip == true && u.mask.y == false", "pc.flip != u.mask.y ? 8.0 : bias", 8),
    ("u.mask == bvec2(true, false)", "u.mask.x && !u.mask.y ? 8.0 : bias", 8),
    ("u.turn == mat2(2.0)", "(u.turn * vec2(3.0, 1.0)).x", 6),
    ("u.turn[0] == vec2(2.0) && u.turn[1] == vec2(1.0)", "(u.turn * vec2(3.0, 1.0)).x", 7),
    ("other.x == 1.0 && u.missing == 1.0 && u.count == 4", "float(u.count)", 4),
]


def shader(value):
    return f"{HEAD}void main() {{ color = {value}; }}\n"


def stored(module):
    text = disassembled(module)
    assert "OpLoad" not in text
    return float(re.search(r"OpStore %\w+ %float_(\d+)", text)[1])


@pytest.mark.parametrize(("assume", "value", "expected"), FIXED)
def test_glsl(assume, value, expected):
    result = rewriter.optimize(shader(value), stage="frag", assume=assume, verify=True)
    assert result.text.startswith(HEAD)
    assert f"color = {expected}.0;" in result.text
    assert result.verified_runs > 0


@pytest.mark.parametrize(("assume", "value", "expected"), FIXED)
def test_spirv(assume, value, expected):
    result = rewriter.optimize(compiled(shader(value), "frag"), assume=assume, verify=True, strip_debug=True)
    assert stored(result.data) == expected
    assert result.verified_runs > 0


def test_a_stripped_module_is_reached_through_its_interface():
    module = through_spirv_opt(compiled(shader("u.lights[1].gain * pc.mode"), "frag"), "--strip-debug")
    assume = "set0_binding0._m1[1]._m0 == 2.0 && push_constant._m0 == 3u"
    assert stored(optimised(module, assume=assume)) == 6


def test_what_names_nothing_read_only_is_listed():
    assume = ["u.gamma > 1.0 && (u.gama + 1.0) > 2.0", "data.total == 1.0", "a || b && bias > 0.0"]
    expected = ["(u.gama + 1.0) > 2.0", *assume[1:]]
    for given in (shader("data.total"), compiled(shader("data.total"), "frag")):
        result = rewriter.optimize(given, stage="frag", assume=assume)
        assert result.unapplied == tuple(f"--assume '{text}'" for text in expected)
        assert not result.rewritten or isinstance(given, bytes)


def test_a_batch_warns_once_of_what_no_shader_has(tmp_path, capsys):
    (tmp_path / "a.frag").write_text(shader("u.gamma"))
    (tmp_path / "b.frag").write_text("uniform float k; void main() { gl_FragColor = vec4(k); }")
    options = ["--assume", "u.gamma == 2.0 && k > 0.0 && z > 0.0", "--set-spec-const-default-value", "7:1"]
    for _ in ("computed", "cached"):
        main(["optimize", str(tmp_path), "--check", "-j1", *options])
        assert [line for line in capsys.readouterr().err.splitlines() if "warning" in line] == [
            "rewriter: warning: --assume 'z > 0.0' applied to nothing",
            "rewriter: warning: --set-spec-const-default-value '7:1' applied to nothing",
        ]
