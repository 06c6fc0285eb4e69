"""Whether two expressions have the same value at random inputs."""

import math

from rewriter.ir.interpret import Evaluation, interpret, trace
from rewriter.ir.node import postorder, variable
from rewriter.ir.numbers import fit
from rewriter.soundness.edges import edges, main_edges
from tests.support.error_bounds import IllConditioned, in_doubles, value_and_error

POINTS = 16  # for each expression


def random_number(element, wildness, random):
    if random.random() < wildness:
        return random.choice(random.choice((edges, main_edges))(element))
    if element.kind == "bool":
        return random.random() < 0.5
    return fit(random.choice((random.uniform(-3, 3), random.uniform(0, 6), random.randint(-2, 4))), element)


def random_points(expression, wildness, random):
    """Inputs that meet the assumptions."""
    used = set(postorder([expression.root, *expression.assumptions]))
    variables = [x for name, type_ in expression.inputs.items() if (x := variable(type_, name)) in used]
    for _ in range(10 * POINTS):
        share = random.choice(wildness)
        point = {
            x: tuple(random_number(x.type.element, share, random) for _ in range(x.type.size))
            for x in variables
        }
        if all(interpret(condition, point) == Evaluation((True,)) for condition in expression.assumptions):
            yield point


def agrees_bit_for_bit(expression, result, point):
    expected = interpret(expression, point)
    if not expected.defined:
        return None
    return repr(interpret(result, point)) == repr(expected)


def agrees_where_finite(expression, result, point):
    """Bit for bit, but for the sign of zero."""
    outcomes = trace(postorder([expression, result]), {x: Evaluation(value) for x, value in point.items()})
    numbers = (x for value, defined in outcomes.values() if defined for x in value)
    if not outcomes[expression].defined or not all(map(math.isfinite, numbers)):
        return None
    return outcomes[result] == outcomes[expression]


def agrees_within_rounding(expression, result, point):
    try:
        expected, errors = value_and_error(expression, point)
    except IllConditioned:
        return None
    if not expected.defined:
        return None
    value, defined = interpret(result, point, in_doubles)
    return defined and all(abs(x - y) <= error for x, y, error in zip(value, expected.value, errors))
