"""A search for lost accuracy in random expressions, against mpmath, at inputs where their sums cancel."""

import math
from random import Random

import mpmath
import pytest

import rewriter
from rewriter.analysis.float_terms import mix_as_difference
from rewriter.ir.interpret import Evaluation, step, trace
from rewriter.ir.node import STRICT, postorder, transform
from rewriter.ir.numbers import round_float
from rewriter.ir.operators.arithmetic import ADD, DIV
from tests.support.flattened import read_flattened

NAMES = "abcd"
CONSTANTS = ("1.0", "1.0", "2.0", "0.5", "3.0", "3.3", "0.1", "41.0", "100000.0")
FORMS = (
    *("({0} - {1})", "({0} + {1})", "({0} * {1})", "({0} / {1})", "({0} - {k})", "({0} * {k})") * 2,
    *("(({0} - {k}) * 3.3)", "((1.0 - {0}) * {1})", "(({0} + {k}) + {1} * {2})", "({0} / {k} - {1})"),
    *("({0} * {1} - {0} * {2})", "({0} * (1.0 - {2}) + {1} * {2})", "(({0} - {1} + {2}) * ({0} + {2}))"),
    *("mix({0}, {1}, {2})", "max({0}, {1})", "sqrt(abs({0}))", "dot(vec2({0}, {1}), vec2({2}, {k}))"),
)
ULP = 2.0**-23
SEEDS = range(4)


def expression(random, depth):
    if not depth:
        return random.choice(CONSTANTS if random.random() < 0.15 else NAMES)
    operands = [expression(random, random.randrange(depth)) for _ in range(3)]
    return random.choice(FORMS).format(*operands, k=random.choice(CONSTANTS))


def operations(text):
    root = read_flattened(f"float a, b, c, d; {text}", [], STRICT).root
    return postorder(transform([root], mix_as_difference))


def real(x, _bits):
    return mpmath.mpf(x)


def run(order, inputs, given=(), **arithmetic):
    leaves = {x: Evaluation((inputs[x.detail],)) for x in order if not x.args and not x.is_constant}
    return trace(order, leaves | dict(given), **arithmetic)


def hard_inputs(random, order):
    """Values of all sizes, of which one is then set on or beside an operand of a sum, or its negation."""
    pool = (1.0, 1.0, 3.0, 41.0, 0.01, 1e6, 6378137.0, random.uniform(0.5, 2), random.uniform(-2, -0.5))
    inputs = {name: round_float(random.choice(pool), 32) for name in NAMES}
    if sums := [x for x in order if x.op is ADD]:
        term = run(order, inputs)[random.choice(random.choice(sums).args)].value[0]
        nudge = 1 + random.choice((0, 0, 1, -1, 3)) * ULP
        inputs[random.choice(NAMES)] = round_float(term * random.choice((1, -1)) * nudge, 32)
    return inputs


def true_value_and_bound(order, inputs):
    """The bound is first-order, and an operation that happens to be exact adds nothing to it."""
    floats, reals, root = run(order, inputs), run(order, inputs, arithmetic=real), order[-1]
    if not all(x.defined and all(y == 0 or 1e-18 < abs(y) < 1e18 for y in x.value) for x in floats.values()):
        return None
    true, bound = reals[root].value[0], 0
    for node in (x for x in order if x.args and not x.op.moves):
        operands = [Evaluation(tuple(map(mpmath.mpf, floats[arg].value))) for arg in node.args]
        if node.op is DIV or step(node, operands, real).value != floats[node].value:  # GPUs round quotients
            nudged = {node: Evaluation((reals[node].value[0] * (1 + mpmath.mpf(ULP)),))}
            bound += abs(run(order, inputs, nudged, arithmetic=real)[root].value[0] - true)
    return true, max(bound, abs(floats[root].value[0] - true))


def losses(seed, **options):
    random = Random(seed)
    for _ in range(15):
        text = expression(random, 3)
        result = rewriter.simplify(f"float a, b, c, d; {text}", **options).text
        old, new = operations(text), operations(result)
        for inputs in (hard_inputs(random, old) for _ in range(30 if old != new else 0)):
            with mpmath.workprec(200):
                known = all(map(math.isfinite, inputs.values())) and true_value_and_bound(old, inputs)
                value = known and run(new, inputs)[new[-1]].value[0]
                if known and not abs(value - known[0]) <= 32 * known[1] + 1e-5 * abs(known[0]):
                    yield f"{text} is {float(known[0])} at {inputs}, but {result} is {value}"
                    break


@pytest.mark.parametrize("seed", SEEDS)
def test_no_accuracy_is_lost(seed):
    assert list(losses(seed, keep="accuracy")) == []


def test_the_search_finds_what_fast_math_loses():
    assert sum(any(losses(seed)) for seed in SEEDS) >= len(SEEDS) / 2


@pytest.mark.parametrize("seed", SEEDS)
def test_discontinuities_see_the_same_bits(seed):
    random = Random(seed)
    for form in ("floor({})", "fract({} * 7.3)", "float({} == {})", "float({} <= {})", "float(int({}))") * 2:
        text = form.format(expression(random, 3), expression(random, 3))
        result = rewriter.simplify(f"float a, b, c, d; {text}", keep="accuracy").text
        old, new = operations(text), operations(result)
        for inputs in (hard_inputs(random, old) for _ in range(20)):
            before = run(old, inputs)
            if all(x.defined and all(map(math.isfinite, x.value)) for x in before.values()):
                assert run(new, inputs)[new[-1]].value == before[old[-1]].value, (text, result, inputs)
