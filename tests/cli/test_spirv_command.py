"""`rewriter optimize` in the place of spirv-opt."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import rewriter
from tests.support.khronos import compiled, disassembled, missing, tool
from tests.support.paths import ROOT

SHADER = """#version 450
layout(location = 0) in vec4 v; layout(location = 0) out vec4 color;
vec4 wave(vec4 x) { return sin(x) * cos(x) + tan(x) * exp(x); }
void main() { vec4 half_ = v / 2.0; color = wave(half_) + wave(v.yzwx); }
"""


@pytest.fixture
def module(tmp_path):
    path = tmp_path / "in.spv"
    path.write_bytes(compiled(SHADER, "frag"))
    return path


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-O",
        "--target-env=vulkan1.1 -O",
        "--target-env spv1.6 --scalar-block-layout --skip-validation",
        "--preserve-bindings --preserve-interface --preserve-spec-constants",
    ],
)
def test_flags_that_change_nothing(command, module, tmp_path, flags):
    assert command("optimize", *flags.split(), module, "-o", tmp_path / "out.spv") == (0, "", "")
    assert (tmp_path / "out.spv").read_bytes() == rewriter.optimize(module).data != module.read_bytes()


@pytest.mark.parametrize(("flag", "word"), [("-Os", "OpFunctionCall"), ("--strip-debug", "OpName")])
def test_flags_that_change_something(command, module, tmp_path, flag, word):
    command("optimize", flag, module, "-o", tmp_path / "out.spv")
    plain, flagged = map(disassembled, (rewriter.optimize(module).data, (tmp_path / "out.spv").read_bytes()))
    assert (word in plain) != (word in flagged)


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--legalize-hlsl", "unknown option '--legalize-hlsl'"),
        ("--loop-unroll-partial=3", "unknown option '--loop-unroll-partial'"),
        ("--convert-relaxed-to-half16", "unknown option '--convert-relaxed-to-half16'"),
        ("-Oconfig=passes.txt", "unknown option '-Oconfig'"),
        ("--target-env=vulcan1.1", "did you mean 'vulkan1.1'?"),
        ("--target-env=vulkan1.0", "word 1: error: it is SPIR-V 1.3, and the target environment ends at 1.0"),
    ],
)
def test_flags_that_are_refused(command, module, tmp_path, flag, message):
    run = command("optimize", flag, module, "-o", tmp_path / "out.spv")
    assert (run.status, message in run.err, (tmp_path / "out.spv").exists()) == (2, True, False)


def test_the_format_is_detected_from_the_content(command, module, tmp_path):
    source = tmp_path / "shaders"
    source.mkdir()
    for name in ("module.frag", "module.bin"):
        (source / name).write_bytes(module.read_bytes())
    (source / "text.spv").write_text(SHADER)
    assert command("optimize", source, "-o", tmp_path / "out").status == 0
    outputs = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    assert outputs["module.frag"] == outputs["module.bin"] == rewriter.optimize(module).data
    assert b"v * 0.5" in outputs["text.spv"]


def test_two_processes_give_the_same_bytes_through_a_pipe(module):
    def run(hash_seed):
        argv, env = (
            [sys.executable, "-m", "rewriter", "optimize", "-", "-o", "-"],
            {"PYTHONHASHSEED": hash_seed},
        )
        return subprocess.run(
            argv, input=module.read_bytes(), env=os.environ | env, capture_output=True
        ).stdout

    assert run("1") == run("2") == rewriter.optimize(module).data


def test_the_grammar_agrees_with_the_headers():
    """Newer headers may add rows, and rename a vendor's."""
    headers = Path(tool("spirv-val")).resolve().parent.parent / "include" / "spirv" / "unified1"
    if not (headers / "extinst.nonsemantic.shader.debuginfo.grammar.json").exists():
        missing("recent SPIRV-Headers beside spirv-val")

    def layouts(text):
        found = {}
        for first, name, *operands in (line.split() for line in text.splitlines() if line[0] != "#"):
            if first.startswith("["):
                table = first if first == "[instructions" else name
            else:
                found[table, first] = operands
        return found

    derived = subprocess.check_output(
        [sys.executable, ROOT / "scripts" / "spirv_grammar.py", headers], text=True
    )
    shipped = layouts((ROOT / "rewriter" / "spirv" / "grammar.txt").read_text())
    assert shipped.items() <= layouts(derived).items()
