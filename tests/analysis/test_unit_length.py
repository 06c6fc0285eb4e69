import math
from random import Random

import pytest

from rewriter import optimize, simplify
from rewriter.analysis.ranges import Ranges
from tests.support.grammars import derive, random_traces, read

LEAVES = {"V": "normalize(v); normalize(w); vec3(0.0, 0.6, 0.8); v; vec3(cos(a), 0.0, sin(a))"}
FORMS = {
    "V": """
        (-V); abs(V); V.zxy; V.xxy; (p ? V : V); mix(V, V, bvec3(p, !p, p)); reflect(V, V); reflect(V, V);
        faceforward(V, V, V); vec3(f16vec3(V)); vec3(normalize(V.xy), 0.0); vec3(normalize(V.xy), a);
        vec3(sin(a), cos(b), 0.0); vec3(sin(a), -cos(a), 0.0); vec3(sin(v.xy), 0.0); cross(V, V); (V + V);
        vec3(-normalize(v).y, normalize(v).xz); vec3(V.x, V.yz)
    """
}
SPELLED_OUT = {
    "V": """
        (U * (K * dot(n, U)) - n); (n - w * dot(U, w) * K / dot(U, w)); (U + K * dot(-n, w) / dot(w, w) * U);
        (U / length(U)); (U * inversesqrt(dot(U, U))); (-U / sqrt(dot(U, w))); (U * K / length(U))
    """
}
SPELLED_OUT_LEAVES = {"U": "n; w; w; w", "K": "2.0; 2.0; 2.0; -2.0; 1.0"}


@pytest.mark.parametrize(("forms", "leaves"), [(FORMS, LEAVES), (SPELLED_OUT, SPELLED_OUT_LEAVES)])
def test_the_length_is_within_the_error(forms, leaves):
    random, bounded = Random(0), 0
    for _ in range(200):
        text = derive("V", forms, leaves, random.randint(1, 3) if forms is FORMS else 1, random)
        root = read(f"vec3 v, w; vec3 n = normalize(v); float a, b; bool p; {text}")
        if (error := Ranges().unit_length.of(root)) < math.inf:
            bounded += 1
            for evaluations in random_traces([root], 4, random, wildness=0):
                value, defined = evaluations[root]
                assert not defined or abs(math.hypot(*value) - 1) <= error, text
    assert bounded > (40 if forms is FORMS else 20)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("length(-normalize(v).zyx)", "1.0"),
        ("vec3 r = reflect(normalize(v), normalize(w)); dot(r, r)", "1.0"),
        ("normalize(vec2(cos(a), sin(a)))", "vec2(cos(a), sin(a))"),
        ("bool p; length(p ? normalize(v) : vec3(0.0, 1.0, 0.0))", "1.0"),
    ],
)
def test_rules_of_unit_vectors(text, expected):
    assert simplify(f"vec3 v, w; {text}", keep=["accuracy"]).text == expected


@pytest.mark.parametrize("keep", ["rounding", "specials", "domain"])
def test_a_length_of_one_needs_every_relaxation(keep):
    assert simplify("vec3 v; length(-normalize(v))", keep=[keep]).text != "1.0"


def test_an_assumption_gives_unit_length():
    assert simplify("vec3 n; normalize(-n)", assume=["length(n) == 1.0"]).text == "-n"


@pytest.mark.parametrize(
    ("text", "guard"),
    [
        ("acos(clamp(dot(n, l), -1.0, 1.0))", "clamp"),
        ("float d = dot(n, l); sqrt(max(0.0, 1.0 - d * d))", "max|clamp"),
        ("sqrt(max(0.0, 1.0 - n.z * n.z))", "max|clamp"),
    ],
)
def test_a_domain_clamp_on_unit_vectors_stays(text, guard):
    result = simplify(f"vec3 v, w; vec3 n = normalize(v), l = normalize(w); {text}").text
    assert any(name in result for name in guard.split("|"))


@pytest.mark.parametrize("direction", ["normalize(h)", "f16vec3(normalize(v))"])
def test_a_half_precision_direction_is_normalised_again(direction):
    assert simplify(f"f16vec3 h; vec3 v; normalize(vec3({direction}))").text.count("normalize") == 2


def test_a_direction_from_a_mediump_variable_is_normalised_again():
    shader = """#version 300 es
        in highp vec3 v; out highp vec3 c;
        void main() { mediump vec3 m = normalize(v); highp vec3 h = m; c = normalize(h); }
    """
    assert optimize(shader, stage="frag").text.count("normalize") == 2


def test_a_direction_that_a_loop_carries_is_normalised_again():
    shader = """#version 330
        in vec3 v, w; uniform int n; out vec3 c;
        void main() {
            vec3 d = normalize(v), m = normalize(w);
            for (int i = 0; i < n; i++) { d = reflect(d, m).yzx; }
            c = normalize(d);
        }
    """
    assert optimize(shader, stage="frag").text.count("normalize") == 3
