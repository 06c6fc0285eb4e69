"""Rewrites make no integer constant that an operation's precision cannot hold."""

import pytest

from rewriter import optimize


@pytest.mark.parametrize(
    ("declaration", "value", "merged"),
    [
        ("mediump uint", "x / 300u / 300u", "90000"),
        ("mediump int", "x * 200 * 201", "40200"),
        ("mediump int", "x + 20000 + 20001", "40001"),
        ("mediump uint", "(x >> 9) >> 9", "18"),
        ("mediump uint", "(x << 9) << 9", "18"),
        ("mediump uint", "(x * 301u) << 9", "154112"),
        ("mediump uvec2", "(x / 300u / 300u).y", "90000"),
        ("lowp int", "x * 21 * 21", "441"),
    ],
)
def test_only_highp_takes_a_large_constant(declaration, value, merged):
    text = f"#version 300 es\nuniform {declaration} x; out highp int o; void main() {{ o = int({value}); }}"
    assert merged not in optimize(text).text
    assert merged in optimize(text.replace(declaration.split()[0], "highp")).text


def test_only_highp_takes_a_field_past_bit_16():
    body = "out uint o; void main() { o = bitfieldExtract(x >> 12, 2, 7); }"
    assert "(x, 14, 7)" not in optimize(f"#version 310 es\nuniform mediump uint x; {body}").text
    assert "(x, 14, 7)" in optimize(f"#version 310 es\nuniform highp uint x; {body}").text


def test_small_constants_are_still_merged():
    text = "#version 300 es\nuniform mediump uint x; out uint o; void main() { o = x * 3u * 7u - 1u - 2u; }"
    assert "x * 21u - 3u" in optimize(text).text


@pytest.mark.parametrize(
    ("precision", "value", "merged"),
    [
        ("mediump", "x + 700 + 701", "1401"),
        ("mediump", "x * 41 * 41", "1681"),
        ("highp", "x * 301 * 301", "90601"),
    ],
)
def test_es_100_has_narrower_integers(precision, value, merged):
    text = f"uniform {precision} int x; void main() {{ gl_Position = vec4({value}); }}"
    assert merged not in optimize(f"#version 100\n{text}").text
    assert merged in optimize(f"#version 300 es\n{text}").text


def test_es_100_still_merges_what_fits():
    text = "#version 100\nuniform mediump int x; void main() { gl_Position = vec4(x * 31 * 33); }"
    assert "1023" in optimize(text).text
