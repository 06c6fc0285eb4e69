"""Which candidates there are, and which is chosen."""

from pathlib import Path

import pytest

import rewriter
from rewriter.measure.choice import best_of
from rewriter.results import Score
from tests.support.khronos import compiled, disassembled
from tests.support.meters import calls, needs_a_shell, preferring, script
from tests.support.projects import CHEAP, COSTLY, make, shader

pytestmark = [needs_a_shell, pytest.mark.usefixtures("workspace")]

LOOP = """#version 450
layout(location = 0) in float x;
layout(location = 0) out float y;
float scaled(float a) { return a * 5.0; }
void main() {
    float sum = x;
    for (int i = 0; i < 2; i++) sum += i == 0 ? sin(x) : cos(x);
    y = scaled(sum) * 3.0;
}
"""


def vertex(position):
    return f"""#version 450
uniform mat4 a, b;
in vec4 p;
out float y;
void main() {{
    gl_Position = {position};
    y = p.x * 2.0 * 3.0;
}}
"""


def test_the_input_can_win():
    result = rewriter.optimize(COSTLY, measure=preferring("2.0 * 3.0"))
    assert (result.text, result.rewritten, result.unchanged) == (COSTLY, [], ["main"])
    assert result.stats.cost_after == result.stats.cost_before
    assert str(result.measurement) == "measured: default 2, input 1; chose input"


def test_a_tie_goes_to_the_default_result():
    assert rewriter.optimize(COSTLY, measure=script("echo 5")).text == CHEAP


def test_equal_candidates_are_measured_once():
    result = rewriter.optimize(CHEAP, measure=script("echo 5"))
    assert ([x.candidate for x in result.measurement.scores], len(calls())) == (["default", "input"], 1)


@pytest.mark.parametrize(
    ("candidate", "loops", "products"), [("default", 0, 1), ("no-algebra", 0, 2), ("clean-up", 1, 2)]
)
def test_a_variant_leaves_out_what_its_name_says(candidate, loops, products):
    module = compiled(LOOP, "frag")
    names = [x.candidate for x in rewriter.optimize(module, measure=script("echo 1")).measurement.scores]
    Path("calls").unlink()
    nth = script(f"[ $(wc -l < calls) -eq {names.index(candidate) + 1} ]; echo $?")
    result = rewriter.optimize(module, measure=nth)
    text = disassembled(result.data)
    assert result.measurement.chosen == candidate
    assert (text.count("OpLoopMerge"), text.count("OpFMul")) == (loops, products)
    assert "OpFunctionCall" not in text


def test_a_chosen_input_keeps_its_bytes_but_for_what_the_options_ask():
    module = compiled(LOOP + "float unused() { return 7.0; }", "frag", "--keep-uncalled")
    largest = script('echo -$(wc -c < "$file" | tr -d " ")')
    assert rewriter.optimize(module, measure=largest).data == module
    stripped = disassembled(rewriter.optimize(module, measure=largest, strip_debug=True).data)
    assert ("OpFunctionCall" in stripped, "OpName" in stripped) == (True, False)
    text = rewriter.optimize(shader("x * 2.0 * K"), defines={"K": 3}, measure=preferring("* K")).text
    assert text == shader("x * 2.0 * K", "#define K 3\n")


def test_every_eligible_candidate_has_the_position_of_the_default_result():
    result = rewriter.optimize(vertex("a * b * p"), filename="a.vert", measure=preferring("a * b * p"))
    assert "gl_Position = a * (b * p);" in result.text
    assert str(result.measurement.scores[-1]) == "input 1 (ruled out by its position)"
    result = rewriter.optimize(vertex("a * b * p"), filename="a.vert", measure=preferring("2.0 * 3.0"))
    assert (result.measurement.chosen, "gl_Position = a * (b * p);" in result.text) == ("no-algebra", True)


def test_the_input_is_eligible_if_its_position_would_stay():
    text = vertex("a * p")
    assert rewriter.optimize(text, filename="a.vert", measure=preferring("2.0 * 3.0")).text == text


def test_only_the_chosen_candidate_is_explained_and_verified():
    make({"false.rules": "false: sin(x) => x for float"})
    options = {"rules": "false.rules", "verify": True, "explain": True}
    result = rewriter.optimize(shader("sin(x)"), measure=preferring("sin"), **options)
    assert (result.measurement.chosen, result.explanation.steps) == ("input", [])
    with pytest.raises(rewriter.VerificationError):
        rewriter.optimize(shader("sin(x)"), measure=preferring("y = x;"), **options)
    result = rewriter.optimize(COSTLY, measure=preferring("6.0"), **options)
    assert (result.text, bool(result.verified_runs), bool(result.explanation.steps)) == (CHEAP, True, True)


@pytest.mark.parametrize(
    ("default", "other", "given", "chosen"),
    [
        ((1000, 48), (1008, 40), (1100, 40), "other"),
        ((1000, 48), (1020, 40), (1100, 40), "default"),
        ((1000, 48), (1008, 40), (1004, 48), "default"),  # never slower than the input
        ((1000, 48), (1000, 48), (1000, 40), "input"),
        ((1001, 40), (1000, 40), (1100, 40), "other"),
    ],
)
def test_fewer_registers_break_a_near_tie(default, other, given, chosen):
    scores = [
        Score(name, *x, True) for name, x in {"default": default, "other": other, "input": given}.items()
    ]
    assert best_of(scores).candidate == chosen
