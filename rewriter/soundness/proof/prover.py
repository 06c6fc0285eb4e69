"""Chooses the theories that a goal needs, and confirms each of Z3's models by evaluating it."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from rewriter.ir.interpret import Evaluation
from rewriter.ir.node import ROUNDING, SPECIALS, bit_sizes, postorder
from rewriter.ir.numbers import fit
from rewriter.soundness.claim import Claim, ClaimStatus, Equality, Inputs, reads_sign_of_zero
from rewriter.soundness.proof import violations
from rewriter.soundness.proof.encoder import uninterpreted_functions
from rewriter.soundness.proof.goals import Goal, at_any_width, by_lanes, holds_by_cases
from rewriter.soundness.proof.solver import Engine, SolverResult, satisfy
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
_WIDE_SHARE = 4  # few shaders have 64-bit values, and bit-blasting those costs the most
_SHORTCUT_SHARE = 20

_EncodeViolation = Callable[[Goal, Theory], violations.Violation]


class ProofResult(NamedTuple):
    """The result of trying to prove a goal. Both fields are empty if it is proved."""

    why_unproved: str = ""  # why there is no proof
    refutation: Inputs | None = None


class _Attempt(NamedTuple):
    why_unproved: str = ""
    # By the variable's name. One number can stand for a vector.
    model: Mapping[str, Evaluation] | None = None


class Prover:
    """Proves goals within a budget for each formula, and caches its attempts."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._attempts: dict[tuple[_EncodeViolation, Goal, Theory], _Attempt] = {}
        self._solved: dict[tuple[int, Engine, int], tuple[Formula, SolverResult]] = {}

    def decide(self, goal: Goal, claim: Claim, floats: Theory = FLOATS) -> ProofResult:
        """Prove the goal, or find an input that refutes `claim`, or say why neither was possible."""
        why_unproved = ""
        for part in [] if holds_by_cases(goal) else by_lanes(goal):
            for encode, theories in _plan(part, floats):
                result = self._rule_out(encode, part, theories, claim)
                if result.refutation is not None:
                    return result
                why_unproved = why_unproved or result.why_unproved
        return ProofResult(why_unproved)

    def finds_agreement(self, goal: Goal, claim: Claim) -> bool:
        """Whether Z3 finds an input at which the claim applies and holds."""
        for theory in (REALS, FLOATS) if goal.relaxations & ROUNDING else (FLOATS,):
            model = self._attempt(violations.of_vacuity, goal, theory).model
            if model is not None and claim.at(_inputs(claim.instance, model)).status is ClaimStatus.HOLDS:
                return True
        return False

    def _rule_out(
        self, encode: _EncodeViolation, goal: Goal, theories: Sequence[Theory], claim: Claim
    ) -> ProofResult:
        """Try each theory until one settles a violation. If none does, report the last one's reason."""
        why_unproved = ""
        for theory in theories:
            why_unproved, model = self._attempt(
                encode, goal if theory.knows_width else at_any_width(goal), theory
            )
            if model is not None and claim.at(inputs := _inputs(claim.instance, model)).refutes:
                return ProofResult(why_unproved, inputs)
            if not why_unproved:
                break
        return ProofResult(why_unproved)

    def _attempt(self, encode: _EncodeViolation, goal: Goal, theory: Theory) -> _Attempt:
        if (encode, goal, theory) not in self._attempts:
            try:
                self._attempts[encode, goal, theory] = self._search(encode(goal, theory), goal, theory)
            except Inexpressible as why:
                return _Attempt(str(why))
        return self._attempts[encode, goal, theory]

    def _search(self, violation: violations.Violation, goal: Goal, theory: Theory) -> _Attempt:
        is_wide = theory.knows_width and 64 in bit_sizes(postorder(goal.roots))
        share = _SHORTCUT_SHARE if theory.is_shortcut else _WIDE_SHARE if is_wide else 1
        model, ran_out = self._satisfy(
            theory.restate(violation.formula), theory.engine, self._budget // share
        )
        if model is None and not ran_out:
            return _Attempt()
        functions = uninterpreted_functions(goal.roots)
        why = f"uses {', '.join(functions)}" if functions else OUT_OF_BUDGET if ran_out else _UNCONFIRMED
        if model is None or theory.is_shortcut:  # whose models mean nothing
            return _Attempt(why)
        return _Attempt(why, {x.detail: violation.encoder.evaluation_in(model, x) for x in goal.variables})

    def _satisfy(self, formula: Formula, engine: Engine, budget: int) -> SolverResult:
        # Equal formulas have one id, for as long as one of them is held. A larger budget may not run out.
        key = formula.get_id(), engine, budget
        if key not in self._solved:
            self._solved[key] = formula, satisfy(formula, engine, budget)
        _, result = self._solved[key]
        return result


def _inputs(instance: Equality, model: Mapping[str, Evaluation]) -> Inputs:
    inputs = {}
    for x in instance.variables:
        value, defined = model.get(x.detail, Evaluation((0,)))
        inputs[x] = Evaluation(tuple(fit(y, x.type) for y in value) * (x.type.size // len(value)), defined)
    return inputs


def _plan(goal: Goal, floats: Theory) -> list[tuple[_EncodeViolation, list[Theory]]]:
    """Return each kind of violation that must be ruled out, with the theories to try it in."""
    if not goal.relaxations & ROUNDING:
        if not goal.float_widths:
            return [(violations.in_floats, [NATURALS, FLOATS] if goal.divides else [FLOATS])]
        return [(violations.in_floats, [ROUNDED_REALS if goal.rounds else EXTENDED_REALS, floats])]
    plan: list[tuple[_EncodeViolation, list[Theory]]] = [
        (violations.over_reals, [ALGEBRA, POLYNOMIALS, REALS])
    ]
    if not goal.relaxations & SPECIALS:
        plan.append((violations.at_specials, [EXTENDED_REALS]))
        if not goal.may_differ:
            plan.append((violations.in_sign_of_zero, [ROUNDED_REALS]))
        # A real zero has no sign to read, so the sides must then agree in floats too.
        if any(map(reads_sign_of_zero, postorder(goal.roots))):
            plan.append((violations.in_floats, [ROUNDED_REALS]))
    return plan
