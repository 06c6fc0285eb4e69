"""Work grows in step with a shader, for shapes on which it once grew with the square. Work is calls."""

import cProfile
from collections.abc import Callable

import pytest

import rewriter

HEAD = """#version 450
layout(location = 0) in float x;
layout(location = 0) out float colour;
"""
STEPS, FACTOR = 40, 6


def in_main(*lines: str) -> str:
    return "\n".join(["void main() {", "float v = x;", *lines, "}"])


def many_cases(steps: int) -> str:
    cases = (f"case {n}: v = x + {n}.5; break;" for n in range(steps))
    return in_main("switch (int(x)) {", *cases, "}", "colour = v;")


def chain_under_a_nan_test(steps: int) -> str:
    return in_main(*["v = v * x + sin(v);"] * steps, "colour = isnan(v) ? 0.0 : v;")


def shift_register(steps: int) -> str:
    return in_main(
        *(f"float a{n} = 0.0;" for n in range(steps + 1)),
        "for (int i = 0; i < int(x); i++) {",
        *(f"a{n} = a{n + 1} * x;" for n in range(steps)),
        f"a{steps} = sqrt(x + float(i)); }}",
        "colour = a0;",
    )


def calls_for(shader: str) -> int:
    with cProfile.Profile() as profile:
        rewriter.optimize(HEAD + shader, filename="shape.frag", effort="low")
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize("shape", [many_cases, chain_under_a_nan_test, shift_register])
def test_work_is_linear(shape: Callable[[int], str]) -> None:
    calls_for(shape(2))  # builds the rules that it needs
    assert calls_for(shape(STEPS * FACTOR)) < 1.25 * FACTOR * calls_for(shape(STEPS))
