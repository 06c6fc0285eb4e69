"""Saturation unites what the rules make equal, records the rest as stand-ins, and stops at its budget."""

from functools import partial

import pytest

from rewriter.ir.node import ACCURATE, RELAXED, STRICT
from tests.support.egraphs import AMPLE, A, B, C, abs_, add, cos, exp, log, mul, number, saturated, sin

FACTOR = "x * z + y * z => (x + y) * z  for float  ignoring specials, rounding"
DISTRIBUTE = "(x + y) * z => x * z + y * z  for float  ignoring specials, rounding"
ENDLESS = "sin(x) => sin(cos(x))"


def are_equal(run, a, b):
    return run.classes.class_of[a] is run.classes.class_of[b]


def stand_ins_of(run, node):
    return run.classes.stand_ins.get(run.classes.class_of[node], [])


def both_sides(mode):
    plus, times = partial(add, mode=mode), partial(mul, mode=mode)
    return plus(times(A, C), times(B, C)), times(plus(A, B), C)


def test_a_rule_unites_its_sides_and_so_their_users():
    expanded, factored = both_sides(RELAXED)
    run = saturated([sin(expanded), sin(factored), cos(factored)], FACTOR)
    assert run.stop_reason == "saturated"
    assert are_equal(run, sin(expanded), sin(factored))
    assert not are_equal(run, sin(factored), cos(factored))


def test_a_pattern_matches_either_order_of_a_commutative_operator():
    sides = add(mul(C, A), mul(B, C)), mul(C, add(B, A))
    assert are_equal(saturated(sides, FACTOR), *sides)


def test_a_rule_does_not_match_in_a_mode_that_forbids_it():
    sides = both_sides(STRICT)
    assert not are_equal(saturated(sides, FACTOR), *sides)


def test_no_rule_looks_into_an_opaque_node():
    expanded, factored = both_sides(RELAXED)
    assert not are_equal(saturated([expanded, factored], FACTOR, opaque={mul(A, C)}), expanded, factored)


@pytest.mark.parametrize(("operand", "is_proved"), [(exp(A), True), (sin(A), False)])
def test_a_side_condition_is_proved_from_ranges(operand, is_proved):
    run = saturated([abs_(operand)], "abs(x) => x  for float  if x >= 0  ignoring specials")
    assert are_equal(run, abs_(operand), operand) == is_proved


def test_new_constants_are_folded():
    sides = mul(mul(A, number(2)), number(3)), mul(A, number(6))
    rule = "x * k * m => x * (k * m)  for float  if const(k) && const(m)  ignoring rounding"
    assert are_equal(saturated(sides, rule), *sides)


@pytest.mark.parametrize("is_marked", [True, False])
def test_associativity_runs_only_where_it_is_asked_for(is_marked):
    left, right = add(add(A, B), C), add(A, add(B, C))
    rule = "(x + y) + z => x + (y + z)  for float  ignoring rounding"
    run = saturated([left, right], rule, reassociable=[left] if is_marked else [])
    assert are_equal(run, left, right) == is_marked


@pytest.mark.parametrize(
    ("rule", "before", "after"),
    [
        ("exp(log(x)) => x  ignoring specials, rounding, domain", exp(log(sin(A))), sin(A)),
        ("x * 0 => 0  for float  ignoring specials", mul(A, number(0)), number(0)),
    ],
    ids=["widens a domain", "drops a variable"],
)
def test_a_one_way_rule_records_a_stand_in(rule, before, after):
    run = saturated([before], rule)
    assert not are_equal(run, before, after)
    assert (stand_ins_of(run, before), stand_ins_of(run, after)) == ([after], [])


def test_where_accuracy_is_kept_factoring_is_one_way_and_distributing_does_not_apply():
    sides = expanded, factored = both_sides(RELAXED | ACCURATE)
    run = saturated(sides, FACTOR, DISTRIBUTE)
    assert not are_equal(run, expanded, factored)
    assert (stand_ins_of(run, expanded), stand_ins_of(run, factored)) == ([factored], [])


def test_a_given_stand_in_unites_nothing():
    run = saturated([sin(A)], stand_ins=[(sin(A), cos(A))])
    assert (stand_ins_of(run, sin(A)), are_equal(run, sin(A), cos(A))) == ([cos(A)], False)


def test_it_stops_at_the_iteration_limit():
    run = saturated([sin(A)], ENDLESS, budget=AMPLE._replace(iterations=3))
    assert (run.stop_reason, run.iterations) == ("iteration limit", 3)


def test_it_stops_at_the_node_limit():
    run = saturated([sin(A)], ENDLESS, budget=AMPLE._replace(iterations=1000, allowance=20))
    assert run.stop_reason == "node limit"
    assert 20 < run.nodes < 30


def test_a_false_rule_that_unites_two_constants_is_undone():
    run = saturated([add(number(1), number(2))], "x + y => x  for float  if const(y)")
    assert run.stop_reason == "contradiction"
    assert not are_equal(run, number(1), number(2))
