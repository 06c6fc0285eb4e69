"""Decides how a rule stands: tests first, which are quick and give plain counterexamples, then Z3."""

from enum import Enum
from importlib.util import find_spec
from typing import NamedTuple

from rewriter.errors import RuleError
from rewriter.rulebook.book import Rulebook
from rewriter.rulebook.rule import Rule
from rewriter.soundness.claim import Claim, Inputs
from rewriter.soundness.counterexample import Counterexample
from rewriter.soundness.proof.outcome import Proof, Status
from rewriter.soundness.search import search
from rewriter.soundness.shrink import shrunk
from rewriter.soundness.statement import Statement, text_of


class Standing(Enum):
    """From the best to the worst."""

    PROVED = "proved"
    PROVED_NARROW = "proved at a smaller width"
    TESTED = "tested"
    UNTESTED = "untested"
    REFUTED = "refuted"


class Rigour(NamedTuple):
    prove: bool = False
    effort: int = 1
    seed: int = 0

    def times(self, factor: int) -> "Rigour":
        return self._replace(effort=self.effort * factor)


class Result(NamedTuple):
    standing: Standing
    detail: str = ""
    counterexample: Counterexample | None = None
    agreements: tuple[Inputs, ...] = ()

    @property
    def passes(self) -> bool:
        return self.standing not in (Standing.UNTESTED, Standing.REFUTED)


_STANDINGS = {
    Status.PROVED: Standing.PROVED,
    Status.PROVED_NARROW: Standing.PROVED_NARROW,
    Status.UNPROVED: Standing.TESTED,
}
_UNREACHED = "no input was found that it applies to"


def can_prove() -> bool:
    return find_spec("z3") is not None


def check(statement: Statement, rigour: Rigour) -> Result:
    """A rule with two directions stands as the worse of them."""
    results = []
    for rule in statement.directions:
        results.append(_tested(rule, statement.rulebook, rigour))
        if results[-1].standing is Standing.REFUTED:
            return results[-1]
    if rigour.prove:
        results = [_proved(x, statement, result) for x, result in zip(statement.directions, results)]
    return max(results, key=lambda result: list(Standing).index(result.standing))


def _tested(rule: Rule, rulebook: Rulebook, rigour: Rigour) -> Result:
    counterexample, agreements = search(rule, rulebook, rigour.effort, rigour.seed)
    if counterexample:
        return _refuted(counterexample)
    if not agreements:
        return Result(Standing.UNTESTED, _UNREACHED)
    return Result(Standing.TESTED, agreements=tuple(agreements))


def _proved(rule: Rule, statement: Statement, tested: Result) -> Result:
    proof = _proof_of(rule, statement.rulebook)
    if found := proof.counterexample:
        return _refuted(shrunk(Claim(found.instance), found.inputs))
    if not tested.passes and (proof.status is Status.UNPROVED or not _is_reachable(rule, statement)):
        return tested
    return tested._replace(standing=_STANDINGS[proof.status], detail=proof.detail)


def _is_reachable(rule: Rule, statement: Statement) -> bool:
    """Anything can be proved of no input. So Z3 must find one, by refuting what is false of every input."""
    pattern = f"({text_of(rule, rule.pattern)})"
    absurd = statement.wording._replace(
        pattern=f"{pattern} == {pattern}", arrow="=>", replacement=f"{pattern} != {pattern}"
    )
    try:
        variant = absurd.stated()
    except RuleError:
        return False
    return _proof_of(variant.rule, variant.rulebook).status is Status.REFUTED


def _proof_of(rule: Rule, rulebook: Rulebook) -> Proof:
    from rewriter.soundness.proof.prove import prove_rule  # which imports Z3

    return prove_rule(rule, rulebook)


def _refuted(counterexample: Counterexample) -> Result:
    return Result(Standing.REFUTED, counterexample.finding.verdict.value, counterexample)
