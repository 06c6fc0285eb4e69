"""Fragment shaders of any size. A value is one operation, and every value reaches the output."""

import random
from collections.abc import Callable

_HEAD = """#version 450
layout(binding = 0) uniform Parameters { vec4 p[64]; };
layout(binding = 1) uniform sampler1D ramp;
layout(location = 0) in float x;
layout(location = 0) out float colour;
"""
# Each has five operations, on the latest value `a`, an earlier value `b` and a uniform `u`.
_FORMULAS = (
    "{a} * {u} + {b} * {u} - {a} * {b}",
    "max({a} * 0.5, {b}) * 4.0 + {u} / 2.0",
    "sin({a} + {u}) * cos({b} + {u})",
    "({a} - {b}) / ({u} * {u} + 1.0) * 3.0",
    "mix({a}, {b}, fract({u} * {a})) * {b} + {u}",
    "sqrt(abs({a}) + 1.0) * {u} - {b}",
)
_FORMULA_VALUES = 5
_BRANCH_VALUES = 2 * _FORMULA_VALUES + 3  # the arms, a comparison, a lookup and the merge
_FUNCTION_VALUES = 4 * _FORMULA_VALUES
_REACH = 8  # how far back a formula looks


def straight_line(values: int) -> str:
    """Return a shader that is one long basic block."""
    return _HEAD + _function("void main()", "colour =", _chain(random.Random(0), values))


def branchy(values: int) -> str:
    """Return a shader that is a chain of if-else statements."""
    chance = random.Random(0)
    steps = [
        # The lookup keeps the branch from becoming a select.
        f"float v{n}; if (v{n - 1} > {_uniform(chance)}) v{n} = {_formula(chance, n)};"
        f" else v{n} = textureLod(ramp, {_formula(chance, n)}, 0.0).x;"
        for n in range(1, values // _BRANCH_VALUES + 1)
    ]
    return _HEAD + _function("void main()", "colour =", steps)


def many_functions(values: int) -> str:
    """Return a shader whose `main` calls many small functions in turn."""
    chance = random.Random(0)
    numbers = range(1, values // _FUNCTION_VALUES + 1)
    helpers = [_function(f"float f{n}(float x)", "return", _chain(chance, _FUNCTION_VALUES)) for n in numbers]
    calls = [f"float v{n} = f{n}(v{n - 1});" for n in numbers]
    return _HEAD + "".join(helpers) + _function("void main()", "colour =", calls)


SHAPES: dict[str, Callable[[int], str]] = {
    "straight-line": straight_line,
    "branchy": branchy,
    "many-functions": many_functions,
}


def _function(signature: str, ending: str, steps: list[str]) -> str:
    """Step `n` defines `vn`."""
    lines = ["float v0 = x;", *steps, f"{ending} v{len(steps)};"]
    return signature + " {\n" + "".join(f"    {line}\n" for line in lines) + "}\n"


def _chain(chance: random.Random, values: int) -> list[str]:
    return [f"float v{n} = {_formula(chance, n)};" for n in range(1, values // _FORMULA_VALUES + 1)]


def _formula(chance: random.Random, step: int) -> str:
    earlier = max(0, step - chance.randint(2, _REACH))
    return chance.choice(_FORMULAS).format(a=f"v{step - 1}", b=f"v{earlier}", u=_uniform(chance))


def _uniform(chance: random.Random) -> str:
    return f"p[{chance.randrange(64)}].{chance.choice('xyzw')}"
