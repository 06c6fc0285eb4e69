"""Runs Z3, on a budget that is the same on every machine."""

from collections.abc import Callable
from typing import NamedTuple

import z3

from rewriter.soundness.proof.terms import Formula

BUDGET = 3_000_000  # of Z3's resource units, for one formula
_BACKSTOP_MS = 20_000  # for the few loops in Z3 that count no units

# From a context to a solver. Z3's default one is none of these, as it shares out its time by the clock.
Engine = Callable[[z3.Context], z3.Solver]


def by_smt_core(context: z3.Context) -> z3.Solver:
    """Return Z3's core SMT solver, with no preprocessing tactics."""
    return z3.SimpleSolver(context)


def by_bit_blasting(context: z3.Context) -> z3.Solver:
    """Return a solver that bit-blasts bit-vectors and floats."""
    has_no_floats = z3.Probe("is-qfbv", context)
    return z3.Cond(has_no_floats, z3.Tactic("qfbv", context), z3.Tactic("qffp", context), context).solver()


def by_polynomials(context: z3.Context) -> z3.Solver:
    """Return Z3's solver for nonlinear real arithmetic."""
    return z3.Tactic("qfnra-nlsat", context).solver()


def by_substitution(context: z3.Context) -> z3.Solver:
    """Return a solver that expands products and eliminates variables before it searches."""
    expand = z3.With(z3.Tactic("simplify", context), som=True)
    return z3.Then(expand, "propagate-values", "solve-eqs", expand, "smt", ctx=context).solver()


class SolverResult(NamedTuple):
    """A model if the formula is satisfiable. With none, it is unsatisfiable unless Z3 `ran_out`."""

    model: z3.ModelRef | None = None
    ran_out: bool = False


def satisfy(formula: Formula, engine: Engine, budget: int) -> SolverResult:
    """Search for a model of the formula, within a budget of Z3's resource units."""
    # Multiplying out settles every identity of polynomials, in integers that wrap too.
    if z3.is_false(z3.simplify(formula, som=True, sort_sums=True, bv_sort_ac=True)):
        return SolverResult()
    # Z3's choices depend on all that its context has seen, so each formula gets a new one.
    context = z3.Context()
    solver = engine(context)
    solver.set(rlimit=max(budget, 1), timeout=_BACKSTOP_MS)  # 0 would be no limit
    solver.add(formula.translate(context))
    status = solver.check()
    if status == z3.sat:
        return SolverResult(solver.model().translate(formula.ctx))
    return SolverResult(ran_out=status != z3.unsat)
