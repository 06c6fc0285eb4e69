import math
from random import Random

import pytest

from rewriter import optimize, simplify
from rewriter.analysis.ranges import Ranges
from tests.support.grammars import derive, random_traces, read

LEAVES = {"T": "floor(a); ceil(b); float(i); float(p); 3.0; 0.5; a"}
FORMS = {
    "T": """
        trunc(T); round(T); roundEven(T); sign(T); step(T, T); (T + T); (T - T); (T * T); (T / T); abs(T);
        min(T, T); max(T, T); clamp(T, T, T); mix(T, T, T); fma(T, T, T); (p ? T : T); float(float16_t(T));
        dot(vec2(T, T), vec2(T, T)); (vec2(T, T) * T).y; fract(T); sqrt(T); (T * 1e30)
    """
}


def test_a_whole_value_has_no_fraction():
    random, whole = Random(0), 0
    for _ in range(250):
        text = derive("T", FORMS, LEAVES, random.randint(1, 3), random)
        root, analysis = read(f"int i; bool p; {text}"), Ranges().integrality
        whole += all(analysis.of(root))
        for evaluations in random_traces([root], 4, random):
            for node, (value, _) in evaluations.items():
                claimed = (x for x, is_whole in zip(value, analysis.of(node)) if is_whole)
                assert all(x == int(x) for x in claimed if math.isfinite(x)), text
    assert whole > 80


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("fract(floor(a) + floor(b))", "0.0"),
        ("int i; ceil(floor(a / b) * float(i))", "floor(a / b) * float(i)"),
        ("vec2 v; round(abs(trunc(v)))", "abs(trunc(v))"),
        ("floor(mod(floor(a), 3.0))", "floor(mod(floor(a), 3.0))"),
        ("floor(floor(a) * 0.5)", "floor(floor(a) * 0.5)"),
        ("sqrt(max(step(a, b), step(c, d)))", "float(a <= b || c <= d)"),
    ],
)
def test_rules_of_whole_values(text, expected):
    assert simplify(text, keep=["accuracy"]).text == expected


def test_rounding_a_whole_value_goes_even_in_exact_mode():
    assert simplify("trunc(-floor(a))", exact=True).text == "-floor(a)"
    assert "fract" in simplify("fract(floor(a))", exact=True).text


@pytest.mark.parametrize("assumption", ["fract(a) == 0.0", "floor(a) == a"])
def test_an_assumption_makes_a_value_whole(assumption):
    assert simplify("ceil(a + 1.0)", assume=[assumption]).text == "a + 1.0"


def test_integrality_flows_through_a_phi():
    shader = """#version 450
        layout(binding = 0) buffer B { float v[]; };
        void main() {
            float x = floor(v[0]);
            if (v[1] > 0.0) { x = trunc(v[2]); v[3] = 1.0; }
            v[4] = fract(x);
        }
    """
    assert "v[4] = 0.0;" in optimize(shader, stage="comp").text
