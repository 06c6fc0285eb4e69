"""Proves a rule at every typing."""

from rewriter.rulebook.book import Rulebook
from rewriter.rulebook.rule import Rule
from rewriter.soundness.proof.outcome import UNPROVED, Proof


def prove_rule(rule: Rule, rulebook: Rulebook) -> Proof:
    return Proof(UNPROVED, "no encoding")
