from random import Random

import pytest

from rewriter import optimize, simplify
from rewriter.analysis.ranges import Ranges
from rewriter.ir.interpret import Evaluation, trace
from rewriter.ir.intervals import EITHER, TRUE
from rewriter.ir.node import RELAXED, STRICT, postorder
from rewriter.ir.operators.logic import COMPARISONS
from rewriter.soundness.reals import Reals
from tests.support.grammars import derive, random_traces, read

# `X` is the value that both sides share, and `P` one that is not negative.
COMMON = """
    min(T, T); max(T, b); min(T, b); clamp(T, -P, P); (T + P); (T - P); (T + T); (T - T); (-T); (T * $(2));
    (T * P); (T * $(-3)); (p ? T : T); (T + $(1)); (T / $(4))
"""
FLOATS = """
    abs(T); floor(T); ceil(T); trunc(T); roundEven(T); round(T); fract(T); sign(T); step(T, b); step(b, T);
    (T + 0.5); exp2(T); sqrt(T); float(int(T)); float(float16_t(T)); mix(T, T, P); vec2(T, T).yx.x
"""
INTEGERS = """
    (T & T); (T & P); (T | P); (T ^ P); (~T); (T >> 2); (T << 1); (T >> P); (T << P); (T / (P + $(1)));
    (T % (P + $(1))); $(abs(int(T))); $(int16_t(T)); $(float(T))
"""
SHARED = {
    "float": ["a", "a", "float(i)", "float(i & 7) * 0.75", "(float(i & 63) * 0.25 - 8.0)", "step(a, b)"],
    "int": ["a", "(a & 255)", "((a & 31) - 16)", "(a >> 1)", "(a | -8)"],
    "uint": ["a", "(a & 255u)", "(a >> 1)"],
}


def random_comparisons(type_name, count, mode, random):
    forms = {"T": f"{COMMON}; {FLOATS if type_name == 'float' else INTEGERS}", "P": "$(i & 3); $(p); $(2)"}
    for _ in range(count):
        leaves = {"T": "X", "P": forms["P"]}
        a, b = (derive("T", forms, leaves, random.randint(0, 2), random) for _ in range(2))
        b = random.choice([b, b, a.replace("X", b), "$(0)"])
        text = f"{a} {random.choice(['<', '<=', '>', '>=', '==', '!='])} {b}"
        text = text.replace("X", random.choice(SHARED[type_name])).replace("$", type_name)
        yield text, read(f"{type_name} a, b; int i; bool p; {text}", mode)


@pytest.mark.parametrize("type_name", SHARED)
def test_a_decided_comparison_has_that_value(type_name):
    random, decided = Random(type_name), 0
    for text, root in random_comparisons(type_name, 450, STRICT, random):
        if root.op in COMPARISONS and (known := Ranges().compared(root)[0]) != EITHER:
            decided += 1
            for evaluations in random_traces([root], 12, random):
                (value,), defined = evaluations[root]
                assert not defined or value == known.low, (text, evaluations)
    assert decided > 30


def test_a_comparison_decided_over_the_reals_has_that_value_there():
    random, only_there = Random(0), 0
    for text, root in random_comparisons("float", 400, RELAXED, random):
        if root.op not in COMPARISONS or "float16_t" in text or "float(i)" in text:
            continue
        if (known := Ranges().compared(root, over_reals=True)[0]) != EITHER:
            only_there += Ranges().of(root)[0] == EITHER
            for evaluations in random_traces([root], 6, random, wildness=0):
                inputs = {x: Evaluation(y.value) for x, y in evaluations.items() if not x.args}
                (value,), defined = trace(postorder([root]), inputs, Reals(256))[root]
                assert not defined or value == known.low, (text, inputs)
    assert only_there > 5


def result_of(text, **options):
    return simplify(f"int i, j; uint u, m; bool p; vec3 v, w; {text}", default_rules=False, **options).text


@pytest.mark.parametrize(
    "text",
    [
        "min(a, b) <= max(a, c)",
        "x <= abs(x)",
        "floor(x) <= ceil(x)",
        "x <= x + 3.0",
        "fract(x) * 8.0 < fract(x) * 8.0 + 3.0",
        "floor(min(a, b) * 2.0) + c <= floor(a * 2.0) + c",
        "abs(x) * fract(t) <= abs(x)",
        "(p ? min(a, b) : a - 1.0) <= a",
        "max(a, b) - min(a, b) >= 0.0",
        "all(lessThanEqual(min(v, w), max(v, 1.0)))",
        "min(v, w).y <= v.y",
        "(u & m) <= (u | 5u)",
        "u / 3u <= u",
        "u >> 2 << 2 <= u",
        "i <= abs(i)",
        "(i & 255) * 2 + (j & 7) < (i & 255) * 2 + 8",
        "i + j + 1 != j + i",
    ],
)
def test_order_is_proved(text):
    assert result_of(text, keep=["accuracy"]) == "true"


@pytest.mark.parametrize("text", ["x < x + 3.0", "x < floor(x) + 1.0", "exp(min(a, b)) <= exp(a)"])
def test_order_over_the_reals_needs_leave_to_round(text):
    assert result_of(text) == "true"
    assert "true" not in (result_of(text, keep=["accuracy"]), result_of(text, keep=["rounding"]))


@pytest.mark.parametrize(
    "text", ["i < i + 3", "(i & j) <= i", "u - 1u < u", "-i <= abs(i) + 1", "sqrt(x) <= abs(sqrt(x))"]
)
def test_no_order_where_a_value_may_wrap_or_be_undefined(text):
    assert result_of(text) not in ("true", "false")


def test_no_order_where_nan_counts():
    assert result_of("x <= abs(x)", keep=["specials"]) != "true"


def test_assumed_order_is_transitive():
    assert result_of("float b; min(a, d) < max(c, e)", assume=["a <= b && b < c"]) == "true"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("min(x, x + abs(y))", "x"),
        ("max(floor(x), x)", "x"),
        ("uint u, m; min(u & m, u)", "u & m"),
    ],
)
def test_order_drops_a_limit(text, expected):
    assert simplify(text, keep=["accuracy"]).text == expected


def test_a_guard_stays_on_a_difference_that_a_driver_may_fuse():
    assert "max(0.0" in simplify("sqrt(max(0.0, max(a * b, c) - a * b))", keep=["accuracy"]).text


def test_a_narrower_operation_is_not_ordered_with_its_operand():
    shader = """#version 300 es
        precision mediump float;
        in float x; in highp float y;
        out float c;
        void main() { c = floor(x) <= max(x, y) ? 1.0 : 2.0; }
    """
    assert "floor" in optimize(shader, stage="frag").text


def test_an_assumption_may_depend_on_the_comparison_that_it_helps_to_decide():
    assumed = read("float a, b; a < (a < min(a * b, b) ? b : 2.0) + b", RELAXED)
    inner = next(x for x in postorder([assumed]) if x.op in COMPARISONS)
    ranges = Ranges({assumed: (TRUE,)})
    assert ranges.of(inner) == (EITHER,)
