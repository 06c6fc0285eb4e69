"""Decides how a rule stands: tests first, which are quick and give plain counterexamples, then Z3."""

from typing import NamedTuple

from rewriter.rulebook.book import Rulebook
from rewriter.rulebook.rule import Rule
from rewriter.soundness.claim import Inputs
from rewriter.soundness.counterexample import Counterexample
from rewriter.soundness.named_rule import BIT_SIZES, NamedRule
from rewriter.soundness.search import search, smallest_of_each_kind
from rewriter.soundness.verdict import Verdict


class CheckOptions(NamedTuple):
    prove: bool = False
    effort: int = 1
    seed: int = 0

    def times(self, factor: int) -> "CheckOptions":
        return self._replace(effort=self.effort * factor)


class Result(NamedTuple):
    standing: Verdict
    detail: str = ""
    counterexample: Counterexample | None = None
    agreements: tuple[Inputs, ...] = ()

    @property
    def passes(self) -> bool:
        return self.standing not in (Verdict.UNTESTED, Verdict.REFUTED)


_UNREACHED = "no input was found that it applies to"


def check(statement: NamedRule, rigour: CheckOptions) -> Result:
    """A rule with two directions stands as the worse of them."""
    results = []
    for rule in statement.directions:
        results.append(_tested(rule, statement.rulebook, rigour))
        if results[-1].standing is Verdict.REFUTED:
            return results[-1]
    if rigour.prove:
        results = [_proved(x, statement.rulebook, result) for x, result in zip(statement.directions, results)]
    return max(results, key=lambda result: result.standing.rank)


def _tested(rule: Rule, rulebook: Rulebook, rigour: CheckOptions) -> Result:
    counterexample, agreements = search(rule, rulebook, rigour.effort, rigour.seed)
    if counterexample:
        return _refuted(counterexample)
    if not agreements:
        return Result(Verdict.UNTESTED, _UNREACHED)
    return Result(Verdict.TESTED, agreements=tuple(agreements))


def _proved(rule: Rule, rulebook: Rulebook, tested: Result) -> Result:
    from rewriter.soundness.proof.prove import is_reachable, prove_rule  # which imports Z3

    proof = prove_rule(rule, rulebook)
    if proof.counterexample:
        return _refuted(proof.counterexample)
    if not tested.passes:  # anything can be proved of no input, so Z3 must find one
        instances = [
            x for bits in BIT_SIZES for x in smallest_of_each_kind(rulebook.instances_of(rule, bits))
        ]
        if proof.standing is Verdict.TESTED or not is_reachable(instances):
            return tested
    return tested._replace(standing=proof.standing, detail=proof.detail)


def _refuted(counterexample: Counterexample) -> Result:
    return Result(Verdict.REFUTED, counterexample.finding.ruling.value, counterexample)
