"""The note for a position that an invariant output keeps from its usual form."""

import json

import pytest

from rewriter import optimize
from tests.support.khronos import compiled

SHADER = """#version 450
layout(binding = 0) uniform U {{ mat4 p, v; }}; layout(location = 0) in vec4 a;
layout(location = 0) {} out vec4 shared_; {}
vec4 clip() {{ return p * v * a; }}
void main() {{ {} }}""".format
SHARING = "gl_Position = p * v * a; shared_ = gl_Position;"


@pytest.mark.parametrize("read", [str, lambda text: compiled(text, "vert")], ids=["glsl", "spirv"])
@pytest.mark.parametrize(
    ("text", "is_noted"),
    [
        (SHADER("invariant", "", SHARING), True),
        (SHADER("invariant", "", "vec4 c = clip(); shared_ = c * 2.0; gl_Position = c;"), True),
        (SHADER("", "", SHARING), False),
        (SHADER("invariant", "invariant gl_Position;", SHARING), False),
        (SHADER("invariant", "", "gl_Position = p * v * a; shared_ = a * 2.0;"), False),
    ],
)
def test_a_shared_value_is_noted(read, text, is_noted):
    assert [note.cause for note in optimize(read(text)).notes] == ["position"] * is_noted


def test_nothing_is_noted_where_rounding_is_kept():
    assert optimize(SHADER("invariant", "", SHARING), exact=True).notes == []


def test_the_note_is_not_counted_as_left_as_written(command):
    run = command("optimize", "-", "--json", "--stats", stdin=SHADER("invariant", "", SHARING).encode())
    result = json.loads(run.out)
    assert (result["left_as_written"], len(result["notes"])) == (0, 1)
    assert "<stdin>:5:6: note: in 'main', the position shares a value with 'shared_'" in run.err
    assert "0 left as written" in run.err
