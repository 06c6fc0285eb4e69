"""Text that nests far too deep is refused before the rest of it is read."""

import pytest

from rewriter import SourceError, equal, optimize, simplify
from rewriter.glsl.syntax.lexer import tokenize
from rewriter.glsl.syntax.nesting import tokenize_file
from rewriter.support.source import Source

# The lexer would report this comment, if it came that far.
NEVER_REACHED = " /*"
OPENINGS = ["(", "- ", "sin(", "a[", "c ? x : ", "x = ", "{", "if (c) ", "if (c) {} else ", "do ", "struct {"]


def nested(opening):
    return opening * 70_000 + NEVER_REACHED


@pytest.mark.parametrize("opening", OPENINGS)
def test_in_a_shader(opening):
    with pytest.raises(SourceError, match="which is the limit"):
        optimize("uniform float u;\n" * 20 + "void main() { " + nested(opening))


@pytest.mark.parametrize(
    "read",
    [
        simplify,
        lambda text: equal("x", text),
        lambda text: optimize(f"#if {text}"),
        lambda text: simplify("x", assume=text),
        lambda text: optimize("void main() {}", assume=text),
        lambda text: optimize("void main() {}", defines={"X": text}),
    ],
)
def test_in_a_query_or_a_condition(read):
    with pytest.raises(SourceError, match="nested more than 256 deep"):
        read(nested("("))


def test_conditionals():
    optimize("#if 1\n" * 256 + "#endif\n" * 256)
    for text in ("#if 1\n" * 257, nested("#if 1\n")):
        with pytest.raises(SourceError, match=r"257:2: .*nested more than 256 deep"):
            optimize(text)


def test_a_long_text_that_is_not_deep_is_read_whole():
    source = Source("", "(c ? x : y) + " * 9_000 + "x")
    assert tokenize_file(source) == tokenize(source)
