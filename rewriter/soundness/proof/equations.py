"""Proves two expressions equal. Unlike a rule's, their variables are inputs, and are always defined."""

from rewriter.ir.node import DOMAIN, postorder
from rewriter.soundness.claim import Claim, Equality
from rewriter.soundness.proof.encoder import uninterpreted_functions
from rewriter.soundness.proof.goals import Goal
from rewriter.soundness.proof.prover import ProofResult, Prover
from rewriter.soundness.proof.solver import BUDGET

LARGEST = 2000  # nodes. Encoding is work that Z3's budget does not count.
_SHARE = 20  # with `exp` or `pow` in it, a proof comes quickly or never


class EquationProver:
    """A prover for one equation between two expressions."""

    def __init__(self, equation: Equality) -> None:
        self._goal = Goal.of(equation)._replace(is_rule=False)
        self._is_too_large = len(postorder(self._goal.roots)) > LARGEST
        self._prover = Prover(BUDGET // _SHARE if uninterpreted_functions(self._goal.roots) else BUDGET)

    def finds_agreement(self, claim: Claim) -> bool:
        """Whether Z3 finds an input at which the claim applies and holds."""
        return not self._is_too_large and self._prover.finds_agreement(self._goal, claim)

    def decide(self, first_is_defined: bool, second_is_defined: bool, claim: Claim) -> ProofResult:
        """Rule out, or find, a difference at which exactly these sides are defined.

        An input that is found must refute `claim`.
        """
        if self._is_too_large:
            return ProofResult("it is too large")
        goal = self._goal._replace(
            relaxations=self._goal.relaxations | (DOMAIN if first_is_defined else 0),
            may_narrow=second_is_defined,
            may_differ=first_is_defined != second_is_defined,
        )
        return self._prover.decide(goal, claim)
