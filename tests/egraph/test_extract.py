"""Extraction picks the cheapest DAG, follows stand-ins forwards only, and keeps the input on a tie."""

from rewriter.cost.load import load_target
from rewriter.cost.pricing import Pricing
from rewriter.egraph.extract import extract
from rewriter.ir.operators.transcendental import COS
from tests.support.egraphs import A, B, C, add, cos, exp, log, mul, saturated, sin

JOIN = "exp(x) * exp(y) <=> exp(x + y)  ignoring specials, rounding"
PRODUCT, JOINED = mul(exp(A), exp(B)), exp(add(A, B))


def extracted(roots, *rules, stand_ins=(), reassociable=(), **pricing):
    run = saturated(roots, *rules, stand_ins=stand_ins, reassociable=reassociable)
    choices = extract(run.classes, roots, stand_ins, Pricing(load_target("scalar"), **pricing))
    return [choices[root].node for root in roots]


def test_the_cheaper_form_is_chosen():
    assert extracted([sin(PRODUCT)], JOIN) == [sin(JOINED)]


def test_a_costlier_tree_is_chosen_where_its_parts_are_needed_anyway():
    assert extracted([JOINED, exp(A), exp(B)], JOIN) == [PRODUCT, exp(A), exp(B)]


def test_the_input_stays_on_a_tie():
    for root in (add(A, B), add(B, A), sin(A), cos(A)):
        assert extracted([root], "sin(x) <=> cos(x)") == [root]


def test_work_moves_off_a_leaf_that_changes_often():
    root, rule = mul(mul(A, B), C), "(x * y) * z => x * (y * z)  for float  ignoring rounding"
    assert extracted([root], rule, reassociable=[root]) == [root]
    (regrouped,) = extracted([root], rule, reassociable=[root], weights={A: 8})
    assert set(regrouped.args) == {A, mul(B, C)}


def test_a_class_that_holds_itself_gives_no_cycle():
    assert extracted([sin(sin(sin(A)))], "sin(sin(x)) <=> sin(x)") == [sin(A)]


def test_a_form_that_cannot_be_written_is_not_chosen():
    root, rule = sin(sin(A)), "sin(sin(x)) => cos(x)"
    assert extracted([root], rule) == [cos(A)]
    assert extracted([root], rule, can_write=lambda node: node.op is not COS) == [root]


def test_a_stand_in_is_followed_only_if_it_is_cheaper():
    assert extracted([PRODUCT], stand_ins=[(PRODUCT, JOINED)]) == [JOINED]
    assert extracted([JOINED], stand_ins=[(JOINED, PRODUCT)]) == [JOINED]


def test_a_stand_in_is_never_followed_backwards():
    """Sharing one form would be cheapest, and only the costlier one may be shared."""
    assert extracted([JOINED, PRODUCT], stand_ins=[(JOINED, PRODUCT)]) == [PRODUCT, PRODUCT]


def test_a_user_of_a_value_is_not_handed_its_partial_form():
    rule = "exp(log(x)) => x  ignoring specials, rounding, domain"
    total, partial = sin(sin(A)), exp(log(sin(sin(A))))
    assert extracted([partial, total], rule) == [total, total]


def test_a_chain_of_stand_ins_is_followed_to_its_end():
    first, second = exp(log(exp(log(A)))), exp(log(A))
    assert extracted([first], stand_ins=[(first, second), (second, A)]) == [A]
