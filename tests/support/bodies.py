"""Optimises a `main` that has the declarations of the random shaders."""

import rewriter
from tests.support.behaviour import difference, shader_behaviours
from tests.support.programs import COMMON, STAGES

# Dead code, so that the body always gains and is written out.
WASTE = "int waste = u0 * u1 * u2 * u0;"


def last_body(text):
    """The body of `main`, on one line."""
    return " ".join(text.split("void main() {")[1].split()[:-1])


def optimised(body, before="", stage="frag"):
    """The new body, which is checked to do what the old one did."""
    text = f"{COMMON}{STAGES[stage]}{before}\nvoid main() {{ {WASTE} {body} }}"
    result = rewriter.optimize(text, stage=stage)
    assert "main" in result.rewritten
    assert difference(shader_behaviours(text, stage), shader_behaviours(result.text, stage)) is None
    return last_body(result.text)


def stays(body, before="", stage="frag"):
    return optimised(body, before, stage) == body
