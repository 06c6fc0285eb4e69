"""Code whose meaning depends on an order of evaluation on which compilers differ."""

import pytest

from rewriter import optimize

HEAD = """#version 450
buffer B { int n, count, r[]; }; int g;
int two(int a, int b) { return a * 7 - b; }
int bump(inout int a) { return ++a; }
void both(out int a, out int b) { a = 1; b = 2; }
int next();
int closed() { g += STEP; return 1; }
"""


def optimised(statement):
    main = (
        f"void main() {{ int i = n * 1, j = n, a[4]; ivec2 v = ivec2(n); {statement}; r[9] = i + a[j] + g; }}"
    )
    return optimize(f"{HEAD}{main}\nint deeper() {{ return ++g; }} int next() {{ return deeper(); }}")


@pytest.mark.parametrize(
    "statement",
    [
        "r[0] = two(i, i++)",
        "r[0] = two(i++, i * 2)",
        "a[i] = i++",
        "a[i++] = i",
        "r[0] = i + (i = 1)",
        "i += i++",
        "r[0] = two(i, bump(i))",
        "r[0] = two(g, next())",
        "g += next()",
        "r[0] = g * closed()",
        "v = ivec2(v.x, v.x += 1)",
        "int b[2] = {i, i++}",
        "r[0] = count + atomicAdd(count, 1)",
        "both(i, i)",
        "both(a[i], a[i++])",
        "for (; j < 3; j++) if (i < i++) break",
    ],
)
def test_a_disputed_order_is_left_as_written(statement):
    result = optimised(statement)
    assert ["compilers differ" in x.message for x in result.notes if x.function == "main"] == [True]
    assert statement in result.text


@pytest.mark.parametrize(
    "statement",
    [
        "r[0] = two(j, i++)",
        "r[0] = two(next(), next())",
        "r[0] = bump(i) - bump(i)",
        "a[i++] = j",
        "i = j = i + 1",
        "i = bump(i)",
        "r[0] = (i++, i)",
        "r[0] = i > 0 && i++ > 1 ? i : i--",
        "r[atomicAdd(count, 1)] = n",
        "r[0] = i * closed()",
        "int t = g; r[0] = two(t, next()) + 0",
        "int t = g; int u = next(); g = t + u",
        "int t = i; a[t] = bump(i)",
    ],
)
def test_an_agreed_order_is_optimised_and_stays_agreed(statement):
    result = optimised(statement)
    assert "main" in result.rewritten
    assert [note.function for note in optimize(result.text).notes] == ["closed"]
