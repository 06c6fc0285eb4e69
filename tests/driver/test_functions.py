"""The loop over a shader's functions."""

import rewriter

HELPER = "float curve(float x) { return sin(x) * cos(x) * exp(x); }\n"
MAIN = "in float t; out float o;\nvoid main() { o = curve(t) + curve(t * 0.0); }\n"


def test_an_included_function_is_priced_like_one_of_the_file(tmp_path):
    (tmp_path / "curve.glsl").write_text(HELPER)
    own = rewriter.optimize(f"#version 450\n{HELPER}{MAIN}")
    included = rewriter.optimize(f'#version 450\n#include "curve.glsl"\n{MAIN}', include_dirs=tmp_path)
    assert included.stats[:2] == own.stats[:2]
    assert included.text.partition("void main")[2] == own.text.partition("void main")[2]
    assert included.rewritten + included.unchanged == ["main"]
