"""Chooses the theories that a goal needs, and believes no model until it is confirmed on numbers."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from rewriter.ir.interpret import Outcome
from rewriter.ir.node import ROUNDING, SPECIALS, bit_sizes, postorder
from rewriter.soundness.proof import violations
from rewriter.soundness.proof.encoder import (
    EXTENDED_REALS,
    FLOATS,
    POLYNOMIALS,
    REALS,
    ROUNDED_REALS,
    Theory,
    unknown_functions,
)
from rewriter.soundness.proof.goals import Goal, at_any_width, by_lanes
from rewriter.soundness.proof.solver import Engine, Search, satisfy
from rewriter.soundness.proof.terms import Formula, Inexpressible

OUT_OF_BUDGET = "timed out"
_WIDE_SHARE = 4  # few shaders have 64-bit values, and spelling those out in gates costs the most

Model = Mapping[str, Outcome]  # by the variable's name. One number stands for all of a vector's.
_Way = Callable[[Goal, Theory], violations.Violation]


class Answer(NamedTuple):
    obstacle: str = ""  # why there is no proof
    model: Model | None = None

    @property
    def is_proof(self) -> bool:
        return not self.obstacle


class Prover:
    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._answers: dict[tuple[_Way, Goal, Theory], Answer] = {}
        self._searches: dict[tuple[int, Engine], tuple[Formula, Search]] = {}

    def decide(self, goal: Goal, breaks: Callable[[Model], bool], floats: Theory = FLOATS) -> Answer:
        """The answer has a model only if that `breaks` the goal."""
        open_ = Answer()
        for part, way, theories in ((x, *step) for x in by_lanes(goal) for step in _plan(x, floats)):
            for theory in theories:
                answer = self._answer(way, part if theory.knows_width else at_any_width(part), theory)
                if answer.model is not None and breaks(answer.model):
                    return answer
                if answer.is_proof:
                    break
            else:
                open_ = Answer(open_.obstacle or answer.obstacle)
        return open_

    def _answer(self, way: _Way, goal: Goal, theory: Theory) -> Answer:
        if (way, goal, theory) not in self._answers:
            self._answers[way, goal, theory] = self._search(way, goal, theory)
        return self._answers[way, goal, theory]

    def _search(self, way: _Way, goal: Goal, theory: Theory) -> Answer:
        try:
            formula, encoder = way(goal, theory)
        except Inexpressible as why:
            return Answer(str(why))
        budget = self._budget // (
            _WIDE_SHARE if theory.knows_width and 64 in bit_sizes(postorder(goal.roots)) else 1
        )
        model, ran_out = self._satisfy(formula, theory.engine, budget)
        if model is None and not ran_out:
            return Answer()
        functions = ", ".join(unknown_functions(goal.roots))
        if model is None:
            return Answer(f"uses {functions}" if functions else OUT_OF_BUDGET)
        inputs = {x.detail: encoder.outcome_in(model, x) for x in goal.variables}
        return Answer(
            f"uses {functions}" if functions else "Z3's counterexample does not hold in floats", inputs
        )

    def _satisfy(self, formula: Formula, engine: Engine, budget: int) -> Search:
        key = formula.get_id(), engine  # equal formulas have one id, for as long as one of them is held
        if key not in self._searches:
            self._searches[key] = formula, satisfy(formula, engine, budget)
        return self._searches[key][1]


def _plan(goal: Goal, floats: Theory) -> list[tuple[_Way, list[Theory]]]:
    """Each way to fail must be ruled out, in any one of its theories."""
    if not goal.relaxations & ROUNDING:
        any_width = ROUNDED_REALS if goal.rounds else EXTENDED_REALS
        return [(violations.in_floats, [any_width, floats] if goal.float_widths else [FLOATS])]
    plan: list[tuple[_Way, list[Theory]]] = [(violations.over_reals, [POLYNOMIALS, REALS])]
    if not goal.relaxations & SPECIALS:
        plan.append((violations.at_specials, [EXTENDED_REALS]))
        if not goal.may_differ:
            plan.append((violations.in_sign_of_zero, [ROUNDED_REALS]))
    return plan
