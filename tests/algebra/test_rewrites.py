"""Each procedural rewrite fires, keeps the value, is named by `--explain`, and can be disabled."""

import pkgutil
import re
from itertools import islice
from random import Random

import pytest

import rewriter
from rewriter.algebra import rewrites
from rewriter.algebra.rewrites.kinds import Context, InPlaceRewrite
from rewriter.algebra.rewrites.registry import REWRITES
from rewriter.analysis.ranges import Ranges
from rewriter.cost.pricing import Frequencies
from rewriter.ir.node import RELAXED, STRICT, postorder, transform
from rewriter.ir.operators.arithmetic import NEG
from rewriter.ir.shuffle import normalise
from rewriter.rulebook.load import load_rulebook
from tests.support.agreement import agrees_bit_for_bit, agrees_within_rounding, random_points
from tests.support.expressions import DECLARATIONS
from tests.support.flattened import read_flattened

EXPRESSIONS, POINTS = 60, 12

# What each capital letter in a shape may become: a float, a vector, an int, a bool, constants, and names.
HOLES = {
    "F": "a; b; c; v.x; w.y; sin(F); (F + F); (F * F); (-F); abs(F)",
    "V": "n; l; v.xyz; w.wzy; sin(V); (V + V); (V * V); (-V); (V * F)",
    "I": "i; j; ij.x; ij.y; (I + I); (I * I); (I ^ I); (-I)",
    "P": "p; q; (F < F); (I == I)",
    "K": "0.5; 2.0; 3.0; (-1.5); 0.25; (-2.0); 1.0; 0.1",
    "N": "1; 2; 3; 4; 7; 8",
    "G": "sin; cos; exp2; abs; floor; fract; sign",
    "H": "min; max",
    "B": """i; j; ij.x; (i & 255); (B << S); (B >> S); (B & U); (B | B); (B + B); (B ^ B); (B | U);
        int(uint(B) >> S); int(bitfieldExtract(uint(B), N, N)); bitfieldExtract(B, N, N)""",
    "S": "0; 1; 4; 8; 16; 24; 28; 31",
    "U": "1; 15; 240; 65280; (-16); (-256); 2147483647; 16711935",
    "C": "<; <=; >; >=",
}
# The shapes that each rewrite acts on.
SHAPES = {
    "narrow": "(V * V + K).x; G(V + V).zy; H(V, V * F).yy; (P ? V : V).z; (V - V).x + G(V).y",
    "regroup": """F + K + F - a + K + a; F * K * F * K * F; (a + F + b) * (b - F + a); V * F * V * K * F;
        (F - a - b) * (a + F + b); I + N - i + I + N + i; I & N & ~i & I & i; i * I * i * i * N * i;
        F / F * (F / F) / F; V / F * F / V * K; -(a / F) * F / a / K""",
    "scales": """dot(V * F, V); dot(normalize(V), V * F); cross(V * F, V * F); M * (V * F); (V * F).zyx * V;
        reflect(V * F, normalize(V)); reflect(-V, V * F); dot(-(V * K), V)""",
    "fields": """((B << S | B & U) >> S) & U; (B << S >> S) << S & U; (B >> S & U) << S | B << S >> S;
        (ivec2(B, B) << ivec2(S, S) >> ivec2(S, S) >> S) & ivec2(U, U) & U;
        int(uint(B << S) >> S >> S) >> S""",
    "linear": """M * (n + l) + M * (n - l) * (M * (l + n * K));
        dot(v, w + v) * dot(v, w - v) * dot(w * K + v, v);
        (a + K) * b * ((a + K) * b) + (a - K) * b;
        cross(n + l, v.xyz) * cross(n - l, v.xyz) + cross(-n + l * K, v.xyz);
        dot(w, vec4(n + l, 1.0)) * dot(w, vec4(n - l, 1.0)) * dot(w, vec4(n + l * K, 1.0))""",
    "reciprocals": "F / (a * K) + F / a; V / (n * K) * (V / (K * n)); V / (a * K) + F / (a * K)",
    "decide": """a C K ? H(a, K) : H(a, K); a C K ? abs(a) + F : sign(a); i C N ? H(i, N) : abs(i) + I;
        i >= N ? i % 4 + i / 8 : I; a C K ? (a C K ? F : F) : F; a > K && a < K ? clamp(a, 0.0, 1.0) : F;
        a C K && (a C K || P); i C N || !(P && i C N); a != K || a C K""",
    "prune": """H(H(H(F, K), F), K); H(H(F, K), H(H(F, K), K)); clamp(H(H(F, K), F), 0.0, 1.0);
        H(H(H(V, K), V), K); H(H(H(I, N), H(I, N)), N); H(H(V, vec3(K, K, K)), vec3(K, F, K));
        clamp(vec4(V, K), 0.0, 1.0)""",
    "scalars": "G(vec3(F)); vec2(F) * vec2(F); H(vec4(F), K); ivec2(I) - N; mix(vec3(F), vec3(F), F)",
    "ranges": """floor(0.1 + 0.5 * fract(F)); step(K, sin(F)); sign(abs(F) + K); (I & N) C N; (I & N) >> N;
        ceil(sin(V) * 0.25 + K); sin(F) C K""",
}
# An expression that each rewrite is named for in an explanation.
EXAMPLES = {
    "narrow": "vec4 u, w; (u * w + 1.0).x",
    "regroup": "a + 1.0 + b + c + d + e + 2.0",
    "scales": f"vec3 n, u; dot({'cross(' * 12}n * s{', u)' * 12}, n)",
    "fields": "uint x, y; uint t = (x >> 4 << 5 | y & 7u) << 2; t & 7u | t >> 7 << 10 | (t >> 3 & 1u) << 4",
    "linear": "vec4 p, u, w; vec3(dot(p, u + w), dot(p, u - w), dot(p, u + w * 3.0))",
    "reciprocals": "sin(a / (x * 3e3)) + cos(b / (x * 1.5e3)) + floor(x * 3e3) * floor(x * 1.5e3)",
    "decide": "x > 1.0 ? max(x, 0.5) : y",
    "prune": "min(max(min(x, 5.0), y), 3.0)",
    "scalars": "sin(vec3(x))",
    "ranges": "floor(0.1 + 0.5 * fract(x))",
}

each_rewrite = pytest.mark.parametrize("name", REWRITES)


def random_text(choices, random, depth=3):
    """One of the choices, with its holes filled. At the last level a hole takes no further ones."""
    options = [x.strip() for x in choices.split(";") if depth > 0 or x == x.lower()]
    return re.sub(
        rf"\b[{''.join(HOLES)}]\b",
        lambda hole: random_text(HOLES[hole[0]], random, depth - random.choice((1, 3))),
        random.choice(options),
    )


def changes(rewrite, root):
    """Each node that the rewrite would replace, with its replacement."""
    if isinstance(rewrite, InPlaceRewrite):
        pairs = [(node, rewrite.apply(node, Ranges())) for node in postorder([root]) if node.args]
    else:
        context = Context(load_rulebook(), Ranges(), Frequencies({}))
        pairs = [(x.node, x.stand_in) for x in rewrite.propose([root], context)]
    return [(before, after) for before, after in pairs if after and after is not before]


def count_checked(rewrite, mode):
    """Compares the values before and after each change. Returns on how many expressions it could."""
    random, checked = Random(rewrite.name), set()
    agrees, wildness = (agrees_bit_for_bit, (0, 0.3)) if mode == STRICT else (agrees_within_rounding, (0,))
    for number in range(EXPRESSIONS):
        text = random_text(SHAPES[rewrite.name], random)
        expression = read_flattened(f"{DECLARATIONS} {text}", [], mode)
        for before, after in changes(rewrite, *transform([expression.root], normalise)):
            assert after.type == before.type, text
            for point in islice(random_points(expression, wildness, random), POINTS):
                verdict = agrees(before, after, point)
                assert verdict is not False, f"{text} differs at { {x.detail: y for x, y in point.items()} }"
                checked |= {number} if verdict else set()
    return len(checked)


def names_in_explanation(run, text, **options):
    return {step.pass_name for step in run(text, explain=True, **options).explanation.steps}


def test_every_module_of_the_package_is_registered():
    modules = {module.name for module in pkgutil.iter_modules(rewrites.__path__)}
    assert modules - {"kinds", "registry"} == set(REWRITES)


@each_rewrite
def test_it_fires_and_keeps_the_value(name):
    assert count_checked(REWRITES[name], RELAXED) >= EXPRESSIONS / 3


@each_rewrite
def test_it_keeps_every_bit_of_exact_arithmetic(name):
    only_reassociates_floats = name in ("scales", "linear", "reciprocals")
    assert (count_checked(REWRITES[name], STRICT) == 0) == only_reassociates_floats


def test_the_comparison_notices_a_wrong_rewrite():
    wrong = REWRITES["scalars"]._replace(apply=lambda node, _: node.args[0] if node.op is NEG else None)
    with pytest.raises(AssertionError, match="differs at"):
        count_checked(wrong, RELAXED)


@each_rewrite
def test_an_explanation_names_it_until_it_is_disabled(name):
    assert name in names_in_explanation(rewriter.simplify, EXAMPLES[name])
    assert name not in names_in_explanation(rewriter.simplify, EXAMPLES[name], disable=name)


@each_rewrite
def test_without_rules_it_acts_only_if_it_needs_none(name):
    text = "x > 1.0 ? float(x > 0.0) : y" if name == "decide" else EXAMPLES[name]
    acts = name in names_in_explanation(rewriter.simplify, text, default_rules=False)
    assert acts == (not REWRITES[name].needs)


def test_disabling_decide_reaches_branches_too():
    shader = "int y; void g(); void f(int i) { if (i > 4) { y = min(i, 2); g(); } }"
    assert "min" not in rewriter.optimize(shader).text
    assert "min" in rewriter.optimize(shader, disable="decide").text


@pytest.mark.parametrize(("file", "rule"), [("mine.rules", "scalars"), ("scalars.rules", "mine")])
def test_a_users_rule_or_file_keeps_a_name_that_a_rewrite_has_too(tmp_path, file, rule):
    (tmp_path / file).write_text(f"{rule}: tan(atan(x)) => x  ignoring rounding\n")
    text = "sin(vec3(tan(atan(x))))"
    assert rewriter.simplify(text, rules=tmp_path).text == "vec3(sin(x))"
    assert rewriter.simplify(text, rules=tmp_path, disable="scalars").text == "vec3(sin(tan(atan(x))))"


def test_a_misspelt_name_gets_a_hint():
    with pytest.raises(rewriter.OptionError, match="did you mean 'regroup'"):
        rewriter.simplify("x", disable="regruop")


def test_a_project_file_disables_one_past_cached_results_and_in_workers(command, workspace):
    for name in "ab":
        (workspace / f"{name}.frag").write_text(
            f"#version 450\nin float {name}; out float y;\n"
            f"void main() {{ y = floor(0.1 + 0.5 * fract({name})); }}"
        )
    for settings, folds in (("", True), ('disable = "ranges"', False)):
        (workspace / "rewriter.toml").write_text(settings)
        assert command("optimize", "a.frag", "b.frag", "-o", "out", "-j2").status == 0
        assert [("floor" not in x.read_text()) for x in (workspace / "out").glob("*.frag")] == [folds] * 2
