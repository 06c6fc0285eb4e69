from random import Random

import pytest

from rewriter.cost.dag import price_of
from rewriter.cost.load import load_target
from rewriter.cost.pricing import Pricing, cost_in
from rewriter.egraph.extract import _Search, _Trees
from rewriter.egraph.problem import Problem
from rewriter.egraph.snapshot import Classes
from rewriter.ir.node import RELAXED, apply, filled, postorder, variable
from rewriter.ir.operators.arithmetic import ADD, DIV, MUL, NEG
from rewriter.ir.operators.common import CLAMP
from rewriter.ir.operators.transcendental import EXP2
from rewriter.ir.types import FLOAT
from rewriter.support.target_names import BUILT_IN_TARGETS

A, B, C = (variable(FLOAT, name) for name in "abc")
ZERO, ONE, TWO = (filled(FLOAT, x) for x in range(3))


def of(op, *args):
    return apply(op, FLOAT, *args)


PRODUCT, SUM = of(MUL, A, B), of(ADD, A, B)


def scalar_cost(roots, weights=None):
    return cost_in(price_of(roots, load_target("scalar"), weights))


@pytest.mark.parametrize(
    ("roots", "cost"),
    [
        pytest.param([A, ONE], 0, id="leaves"),
        pytest.param([of(ADD, PRODUCT, C)], 1, id="multiply-add"),
        pytest.param([of(ADD, of(NEG, PRODUCT), C)], 1, id="negated multiply-add"),
        pytest.param([of(ADD, PRODUCT, of(MUL, B, C))], 2, id="one product an add"),
        pytest.param([of(ADD, PRODUCT, C), PRODUCT], 2, id="a product that is needed too"),
        pytest.param([of(ADD, of(DIV, A, B), C)], 3, id="a reciprocal and a multiply-add"),
        pytest.param([of(CLAMP, of(EXP2, A), ZERO, ONE)], 2, id="modifier"),
        pytest.param([of(MUL, of(EXP2, A), TWO), of(EXP2, A)], 3, id="no modifier on a shared value"),
        pytest.param([SUM, apply(ADD, FLOAT, A, B, mode=RELAXED)], 1, id="strict and relaxed twins"),
    ],
)
def test_cost_on_the_scalar_target(roots, cost):
    assert scalar_cost(roots) == cost


def test_an_operation_runs_as_often_as_its_most_frequent_leaf_changes():
    assert scalar_cost([of(ADD, of(EXP2, A), B)], {B: 8}) == 2 + 8
    assert scalar_cost([of(ADD, of(EXP2, A), B)], {A: 8, B: 2}) == 16 + 8


def random_roots(random):
    """A DAG with much sharing, of the operations that can absorb each other."""
    nodes = [A, B, C]
    for _ in range(random.choice((5, 10, 20, 60))):
        x, y = random.choice(nodes[-8:]), random.choice(nodes)
        binary = [(ADD, x, y), (ADD, y, x), (MUL, x, y), (DIV, x, y)]
        unary = [(MUL, x, TWO), (NEG, x), (DIV, ONE, x), (CLAMP, x, ZERO, ONE), (EXP2, x)]
        nodes.append(of(*random.choice(binary * 2 + unary)))
    return random.sample(nodes, random.randint(1, len(nodes) // 2))


def extractors_price(roots, pricing):
    """What the extractor's first sweep makes of an e-graph that holds the DAG and no more."""
    order = postorder(roots)
    rank = {node: at for at, node in enumerate(order)}
    classes = Classes({node: [node] for node in order}, {}, {node: node for node in order}, rank)
    problem = Problem(classes, roots, (), pricing)
    search = _Search(problem, _Trees(problem), 0)
    search.sweep()
    return search.price


@pytest.mark.parametrize("name", BUILT_IN_TARGETS)
def test_the_extractor_puts_the_same_price_on_a_dag(name):
    target = load_target(name)
    for seed in range(300):
        roots, weights = random_roots(Random(seed)), {A: 8} if seed % 2 else {}
        assert price_of(roots, target, weights) == extractors_price(roots, Pricing(target, weights)), seed
