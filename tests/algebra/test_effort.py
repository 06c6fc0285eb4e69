"""More effort searches further, and every effort gives a right result."""

import pytest

import rewriter

INPUTS = (*(f"mat4 {name}" for name in "ABCDEFGHIJKL"), "vec4 v")
VALUE = " * ".join("ABCDEFGHIJKLv")
QUERY = f"{'; '.join(INPUTS)}; {VALUE}"
SHADER = f"vec4 f({', '.join(INPUTS)}) {{ return {VALUE}; }}"


@pytest.mark.parametrize(("run", "text"), [(rewriter.simplify, QUERY), (rewriter.optimize, SHADER)])
def test_more_effort_searches_further_and_costs_no_more(run, text):
    low, normal, high = (run(text, effort=effort, verify=True).stats for effort in ("low", "normal", "high"))
    assert low.nodes < high.nodes
    assert low.cost_before > low.cost_after >= normal.cost_after >= high.cost_after == 12 * 16


def test_a_budget_that_runs_out_says_so():
    assert rewriter.optimize(SHADER, effort="low").stats.stop_reason in ("iteration limit", "node limit")


def test_an_unknown_effort_is_refused(command):
    run = command("simplify", "--effort", "most", "x")
    assert (run.status, run.out) == (2, "")
    assert "there is no effort 'most'; expected low, normal, high" in run.err
