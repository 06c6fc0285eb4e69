"""What `simplify` accepts, and how it refuses the rest."""

import doctest
import random

import pytest

import rewriter.api.simplify
from rewriter import SourceError, simplify


@pytest.mark.parametrize(
    ("query", "inputs"),
    [
        ("a + b", {"a": "float", "b": "float"}),
        ("a && b < c", {"a": "bool", "b": "float", "c": "float"}),
        ("p ? x : y", {"p": "bool", "x": "float", "y": "float"}),
        ("p == true", {"p": "bool"}),
        ("~i", {"i": "int"}),
        ("(i + j) << 2", {"i": "int", "j": "int"}),
        ("uint m; m & mask", {"m": "uint", "mask": "uint"}),
        ("v.xy", {"v": "vec4"}),
        ("v.xy + v", {"v": "vec2"}),
        ("v[i]", {"v": "vec4", "i": "int"}),
        ("cross(a, b)", {"a": "vec3", "b": "vec3"}),
        ("vec3 u; dot(u, n)", {"u": "vec3", "n": "vec3"}),
        ("determinant(m)", {"m": "mat4"}),
        ("any(lessThan(a, b))", {"a": "vec4", "b": "vec4"}),
        ("bitCount(i)", {"i": "int"}),
        ("int e = i; e", {"i": "int"}),
    ],
)
def test_undeclared_names_take_the_type_that_their_use_calls_for(query, inputs):
    assert simplify(query).inputs == inputs


@pytest.mark.parametrize(
    ("query", "column", "message"),
    [
        ("", 1, "expected an expression, but found the end of the text"),
        ("1 +", 4, "expected an expression, but found the end of the text"),
        ("(a + b", 7, "expected ')', but found the end of the text"),
        ("a + * b", 5, "expected an expression, but found '*'"),
        ("a @ b", 3, "'@' has no meaning here"),
        ("a \u2212 b", 3, "U+2212 (minus sign) is not GLSL; did you mean '-'?"),
        ("a /* b", 3, "this comment is never closed"),
        ("08 + 1", 1, "'08' is not a number"),
        ("4294967296", 1, "this integer does not fit in 32 bits"),
        ("sinn(x)", 1, "unknown function 'sinn'; did you mean 'sin'?"),
        ("sin(a, b)", 1, "'sin' does not take (float, float)"),
        ("saturate(a, b)", 1, "'saturate' does not take (float, float)"),
        ("vec5 u; u", 1, "unknown type 'vec5'; did you mean 'vec4'?"),
        ("vec3 u; vec2 s; u + s", 19, "'+' does not take (vec3, vec2)"),
        ("vec3 u; u < u", 11, "'<' does not take (vec3, vec3); did you mean 'lessThan'?"),
        ("vec3 u; u.w", 11, "a vec3 has no '.w'"),
        ("vec3 u; u[3]", 10, "a vec3 has no item 3"),
        ("vec3(1.0, 2.0)", 1, "a vec3 has 3 components, but this gives 2"),
        ("float x; x ? 1 : 2", 12, "a condition must be a bool, not a float"),
        ("float x; float x; x", 16, "'x' is already declared"),
    ],
)
def test_errors_are_located(query, column, message):
    with pytest.raises(SourceError) as caught:
        simplify(query)
    assert (caught.value.line, caught.value.column, caught.value.message) == (1, column, message)


def test_an_error_shows_its_line_over_a_caret(command):
    shown = "<stdin>:2:6: error: unknown function 'lenght'; did you mean 'length'?\n"
    shown += "  \ta + lenght(u)\n  \t    ^\n"
    assert command("simplify", "-", stdin=b"vec3 u;\n\ta + lenght(u)\n") == (2, "", shown)


@pytest.mark.parametrize("opening", ["(", "sin(", "- ", "p ? a : ", "v["])
def test_nesting_has_a_limit(opening):
    with pytest.raises(SourceError, match="nested more than 256 deep"):
        simplify(opening * 20_000 + "x")


def test_deep_nesting_is_written_so_that_it_reads_back():
    result = simplify("sin(" * 250 + "x" + ")" * 250)
    assert result.text.count("sin(") == 250
    assert simplify(result.text).stats.cost_before == result.stats.cost_after


def test_a_sum_of_ten_thousand_terms():
    terms = [f"x{number}" for number in range(5000)]
    assert simplify(" + ".join(terms) + " + y - " + " - ".join(reversed(terms))).text == "y"


def test_long_chains_share_all_their_common_operands():
    common = [f"x{number}" for number in range(64)]
    shuffled = random.Random(1).sample(common, len(common))
    result = simplify(f"sin({' + '.join([*common, 'a'])}) * cos({' + '.join(['b', *shuffled])})")
    assert result.text.count("+") == 63 + 2


def test_temporaries_avoid_the_names_in_the_query():
    assert simplify("sin(t0 * t1) + cos(t0 * t1)").text == "float t2 = t0 * t1;\nsin(t2) + cos(t2)"


def test_the_docstring_example():
    results = doctest.testmod(rewriter.api.simplify)
    assert results.attempted
    assert not results.failed
