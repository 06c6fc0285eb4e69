"""Checks a rule: by testing first, which is quick and gives simple counterexamples, and then with Z3."""

from typing import NamedTuple

from rewriter.rulebook.book import Rulebook
from rewriter.rulebook.rule import Rule
from rewriter.soundness.bounds.check import check_bound
from rewriter.soundness.bounds.claim import Measurement, claims_of
from rewriter.soundness.claim import Inputs
from rewriter.soundness.counterexample import Counterexample
from rewriter.soundness.named_rule import BIT_SIZES, NamedRule
from rewriter.soundness.search import search, smallest_of_each_kind
from rewriter.soundness.verdict import Verdict


class CheckOptions(NamedTuple):
    """How thoroughly to check a rule: whether to prove it, how many inputs to test, and their seed."""

    prove: bool = False
    effort: int = 1
    seed: int = 0

    def times(self, factor: int) -> "CheckOptions":
        """Return these options with `factor` times the effort."""
        return self._replace(effort=self.effort * factor)


class CheckResult(NamedTuple):
    """The verdict on a rule, with its explanation and the inputs that support it."""

    verdict: Verdict
    detail: str = ""
    counterexample: Counterexample | None = None
    agreements: tuple[Inputs, ...] = ()
    skipped: tuple[str, ...] = ()  # for a rule that is only tested, the kinds of input that showed nothing
    worst: Measurement | None = None  # the greatest error that was found, of an approximation

    @property
    def passes(self) -> bool:
        """Whether the rule was proved or tested, and so was neither refuted nor vacuous."""
        return self.verdict not in (Verdict.UNTESTED, Verdict.REFUTED)


_UNREACHED = "no input was found that it applies to"


def check(named_rule: NamedRule, options: CheckOptions) -> CheckResult:
    """Test a rule, and prove it if the options ask. A two-way rule gets its worse direction's verdict."""
    if named_rule.rule.bound:
        return _bounded(named_rule, options)
    results = []
    for rule in named_rule.directions:
        results.append(_tested(rule, named_rule.rulebook, options))
        if results[-1].verdict is Verdict.REFUTED:
            return results[-1]
    if options.prove:
        results = [
            _proved(x, named_rule.rulebook, result) for x, result in zip(named_rule.directions, results)
        ]
    return max(results, key=lambda result: (result.verdict.rank, len(result.skipped)))


def _bounded(named_rule: NamedRule, options: CheckOptions) -> CheckResult:
    """Check an approximation. Its proof needs no Z3, and is also the surest search, so it is always tried."""
    claims = [claim for rule in named_rule.directions for claim in claims_of(rule, named_rule.rulebook)]
    verdict, detail, worst = check_bound(claims, options.effort, options.seed)
    counterexample = worst.example if worst and verdict is Verdict.REFUTED else None
    return CheckResult(verdict, detail, counterexample, worst=worst)


def _tested(rule: Rule, rulebook: Rulebook, options: CheckOptions) -> CheckResult:
    counterexample, agreements, skipped = search(rule, rulebook, options.effort, options.seed)
    if counterexample:
        return _refuted(counterexample)
    if not agreements:
        return CheckResult(Verdict.UNTESTED, _UNREACHED)
    return CheckResult(Verdict.TESTED, agreements=tuple(agreements), skipped=skipped)


def _proved(rule: Rule, rulebook: Rulebook, tested: CheckResult) -> CheckResult:
    from rewriter.soundness.proof.prove import is_reachable, prove_rule  # which imports Z3

    proof = prove_rule(rule, rulebook)
    if proof.counterexample:
        return _refuted(proof.counterexample)
    if not tested.passes:  # the proof may be vacuous, so Z3 must find an input that the rule applies to
        instances = [x for bits in BIT_SIZES for x in smallest_of_each_kind(rulebook.meanings_of(rule, bits))]
        if proof.verdict is Verdict.TESTED or not is_reachable(instances):
            return tested
    skipped = tested.skipped if proof.verdict is Verdict.TESTED else ()
    return tested._replace(verdict=proof.verdict, detail=proof.detail, skipped=skipped)


def _refuted(counterexample: Counterexample) -> CheckResult:
    return CheckResult(Verdict.REFUTED, counterexample.point_result.status.value, counterexample)
