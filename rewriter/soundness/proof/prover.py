"""Chooses the theories that a goal needs, and believes no model until it is confirmed on numbers."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from rewriter.ir.interpret import Evaluation
from rewriter.ir.node import ROUNDING, SPECIALS, bit_sizes, postorder
from rewriter.ir.numbers import fit
from rewriter.soundness.claim import Claim, Equality, Inputs, Ruling, reads_sign_of_zero
from rewriter.soundness.proof import violations
from rewriter.soundness.proof.encoder import unknown_functions
from rewriter.soundness.proof.goals import Goal, at_any_width, by_lanes
from rewriter.soundness.proof.solver import Engine, Reply, satisfy
from rewriter.soundness.proof.terms import Formula, Inexpressible
from rewriter.soundness.proof.theories import (
    ALGEBRA,
    EXTENDED_REALS,
    FLOATS,
    NATURALS,
    POLYNOMIALS,
    REALS,
    ROUNDED_REALS,
    Theory,
)

OUT_OF_BUDGET = "timed out"
_UNCONFIRMED = "Z3 found only a difference that floats do not show"
_WIDE_SHARE = 4  # few shaders have 64-bit values, and spelling those out in gates costs the most
_SHORTCUT_SHARE = 20

_Way = Callable[[Goal, Theory], violations.Violation]


class Answer(NamedTuple):
    obstacle: str = ""  # why there is no proof
    refutation: Inputs | None = None


class _Attempt(NamedTuple):
    obstacle: str = ""
    model: Mapping[str, Evaluation] | None = (
        None  # by the variable's name. One number can stand for a vector.
    )


class Prover:
    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._attempts: dict[tuple[_Way, Goal, Theory], _Attempt] = {}
        self._replies: dict[tuple[int, Engine], tuple[Formula, Reply]] = {}

    def decide(self, goal: Goal, claim: Claim, floats: Theory = FLOATS) -> Answer:
        obstacle = ""
        for part in by_lanes(goal):
            for way, theories in _plan(part, floats):
                answer = self._rule_out(way, part, theories, claim)
                if answer.refutation is not None:
                    return answer
                obstacle = obstacle or answer.obstacle
        return Answer(obstacle)

    def finds_agreement(self, goal: Goal, claim: Claim) -> bool:
        """Whether there is an input at which the claim says something, and is right."""
        for theory in (REALS, FLOATS) if goal.relaxations & ROUNDING else (FLOATS,):
            model = self._attempt(violations.of_vacuity, goal, theory).model
            if model is not None and claim.at(_inputs(claim.instance, model)).ruling is Ruling.HOLDS:
                return True
        return False

    def _rule_out(self, way: _Way, goal: Goal, theories: Sequence[Theory], claim: Claim) -> Answer:
        """Any one theory settles it. If none does, the obstacle is that of the last."""
        obstacle = ""
        for theory in theories:
            obstacle, model = self._attempt(way, goal if theory.knows_width else at_any_width(goal), theory)
            if model is not None and claim.at(inputs := _inputs(claim.instance, model)).refutes:
                return Answer(obstacle, inputs)
            if not obstacle:
                break
        return Answer(obstacle)

    def _attempt(self, way: _Way, goal: Goal, theory: Theory) -> _Attempt:
        if (way, goal, theory) not in self._attempts:
            try:
                self._attempts[way, goal, theory] = self._search(way(goal, theory), goal, theory)
            except Inexpressible as why:
                return _Attempt(str(why))
        return self._attempts[way, goal, theory]

    def _search(self, violation: violations.Violation, goal: Goal, theory: Theory) -> _Attempt:
        is_wide = theory.knows_width and 64 in bit_sizes(postorder(goal.roots))
        share = _SHORTCUT_SHARE if theory.is_shortcut else _WIDE_SHARE if is_wide else 1
        model, ran_out = self._satisfy(
            theory.restate(violation.formula), theory.engine, self._budget // share
        )
        if model is None and not ran_out:
            return _Attempt()
        functions = unknown_functions(goal.roots)
        why = f"uses {', '.join(functions)}" if functions else OUT_OF_BUDGET if ran_out else _UNCONFIRMED
        if model is None or theory.is_shortcut:  # whose models mean nothing
            return _Attempt(why)
        return _Attempt(why, {x.detail: violation.encoder.outcome_in(model, x) for x in goal.variables})

    def _satisfy(self, formula: Formula, engine: Engine, budget: int) -> Reply:
        key = formula.get_id(), engine  # equal formulas have one id, for as long as one of them is held
        if key not in self._replies:
            self._replies[key] = formula, satisfy(formula, engine, budget)
        _, reply = self._replies[key]
        return reply


def _inputs(instance: Equality, model: Mapping[str, Evaluation]) -> Inputs:
    inputs = {}
    for x in instance.variables:
        value, defined = model.get(x.detail, Evaluation((0,)))
        inputs[x] = Evaluation(tuple(fit(y, x.type) for y in value) * (x.type.size // len(value)), defined)
    return inputs


def _plan(goal: Goal, floats: Theory) -> list[tuple[_Way, list[Theory]]]:
    """Each way to fail must be ruled out, in any one of its theories."""
    if not goal.relaxations & ROUNDING:
        if not goal.float_widths:
            return [(violations.in_floats, [NATURALS, FLOATS] if goal.divides else [FLOATS])]
        return [(violations.in_floats, [ROUNDED_REALS if goal.rounds else EXTENDED_REALS, floats])]
    plan: list[tuple[_Way, list[Theory]]] = [(violations.over_reals, [ALGEBRA, POLYNOMIALS, REALS])]
    if not goal.relaxations & SPECIALS:
        plan.append((violations.at_specials, [EXTENDED_REALS]))
        if not goal.may_differ:
            plan.append((violations.in_sign_of_zero, [ROUNDED_REALS]))
        # A real zero has no sign to read, so the sides must then agree in floats too.
        if any(map(reads_sign_of_zero, postorder(goal.roots))):
            plan.append((violations.in_floats, [ROUNDED_REALS]))
    return plan
