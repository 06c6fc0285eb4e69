import pytest

from rewriter import optimize
from rewriter.analysis.leaves import leaf_facts, ranges_in
from rewriter.analysis.ranges import Ranges
from rewriter.ir.intervals import MAY_BE_UNDEFINED
from rewriter.ir.node import apply, filled
from rewriter.ir.operators.transcendental import SQRT
from rewriter.ir.program import IN, INPUT, RESULT, Call, Copies, Function, If, Merge, Return, Variable, result
from rewriter.ir.types import BOOL, FLOAT

X, P = Variable("x", FLOAT, INPUT).leaf, Variable("p", BOOL, INPUT).leaf
ONE, TWO, ROOT = filled(FLOAT, 1), filled(FLOAT, 2), apply(SQRT, FLOAT, X)


def function_of(body, *parameters):
    function = Function("f", Variable("", FLOAT, RESULT))
    function.body, function.parameters, function.directions = body, parameters, [IN] * len(parameters)
    return function


def choice(a, b):
    """A phi, and a function that returns it."""
    phi = result(FLOAT)
    return phi, function_of([If(P, [Copies({phi: a})], [Copies({phi: b})]), Merge((phi,)), Return(phi)])


def facts_of(*functions, assumed=None):
    return leaf_facts({function: function.body for function in functions}, assumed or Ranges())


def test_a_phi_lies_in_the_hull_of_its_sources():
    phi, function = choice(ONE, TWO)
    assert ranges_in(function, function.body, Ranges()).of(phi) == ((1, 2, 0),)


def test_undefined_values_flow_through_phis_and_calls():
    parameter, returned = Variable("a", FLOAT, INPUT), result(FLOAT)
    callee = function_of([Return(parameter.leaf)], parameter)
    phi, caller = choice(ROOT, TWO)
    caller.body[-1:] = [Call(returned, callee, (phi,), (IN,)), Return(returned)]
    facts = facts_of(callee, caller)
    assert facts.may_be_undefined(parameter.leaf) and facts.may_be_undefined(returned)
    assert not facts.may_be_undefined(X)


def test_only_the_result_knows_what_the_analysis_found():
    phi, function = choice(ROOT, TWO)
    declared, assumed = dict(vars(phi.detail)), Ranges()
    facts = facts_of(function, assumed=assumed)
    assert Ranges(leaf_facts=facts).of(phi)[0].taint == MAY_BE_UNDEFINED
    assert assumed.of(phi)[0].taint != MAY_BE_UNDEFINED
    assert vars(phi.detail) == declared


def test_a_later_copy_has_the_facts_of_its_source():
    phi, function = choice(ROOT, TWO)
    facts = facts_of(function)
    assert facts.may_be_undefined(phi.detail.version(RESULT).version(RESULT).leaf)


def test_an_analysis_adds_to_earlier_facts_and_leaves_them_alone():
    first, function = choice(ROOT, TWO)
    earlier = facts_of(function)
    second, function = choice(first, ONE)
    later = facts_of(function, assumed=Ranges(leaf_facts=earlier))
    assert later.may_be_undefined(second)
    assert not earlier.may_be_undefined(second)


@pytest.mark.parametrize(
    "use", ["if (x > 2.0) { c = x > fract(y) ? z : 7.0; }", "c = x > 2.0 ? (x > fract(y) ? z : 7.0) : x;"]
)
@pytest.mark.parametrize(("function", "is_kept"), [("sqrt", True), ("sin", False)])
def test_a_condition_decides_no_comparison_with_a_leaf_that_may_be_undefined(use, function, is_kept):
    shader = f"""#version 330
        in float x, z;
        out float c;
        void main() {{
            float y = 0.0;
            for (int i = 0; i < int(z); i++) {{ y = {function}(y + z); }}
            c = 0.0;
            {use}
        }}
    """
    assert ("fract" in optimize(shader, stage="frag").text) == is_kept
