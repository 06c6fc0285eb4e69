"""Proves two expressions equal. Unlike a rule's, their variables are inputs, and are always defined."""

from rewriter.ir.node import DOMAIN, postorder
from rewriter.soundness.claim import Claim, Equality
from rewriter.soundness.proof.encoder import unknown_functions
from rewriter.soundness.proof.goals import Goal
from rewriter.soundness.proof.prover import Answer, Prover
from rewriter.soundness.proof.solver import BUDGET

LARGEST = 2000  # nodes. Encoding is work that Z3's budget does not count.
_SHARE = 20  # with `exp` or `pow` in it, a proof comes quickly or never


class EquationProver:
    def __init__(self, equation: Equality) -> None:
        self._goal = Goal.of(equation)._replace(is_rule=False)
        self._is_too_large = len(postorder(self._goal.roots)) > LARGEST
        self._prover = Prover(BUDGET // _SHARE if unknown_functions(self._goal.roots) else BUDGET)

    def finds_agreement(self, claim: Claim) -> bool:
        return not self._is_too_large and self._prover.finds_agreement(self._goal, claim)

    def decide(self, first_is_defined: bool, second_is_defined: bool, claim: Claim) -> Answer:
        """Looks for a difference at which just these sides are defined, which must refute the claim."""
        if self._is_too_large:
            return Answer("it is too large")
        goal = self._goal._replace(
            relaxations=self._goal.relaxations | (DOMAIN if first_is_defined else 0),
            may_narrow=second_is_defined,
            may_differ=first_is_defined != second_is_defined,
        )
        return self._prover.decide(goal, claim)
