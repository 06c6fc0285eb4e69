"""Proves a rule at every typing, and says at which bit sizes."""

from collections.abc import Sequence
from typing import NamedTuple

from rewriter.rulebook.book import Rulebook
from rewriter.rulebook.instance import Instance
from rewriter.rulebook.rule import Rule
from rewriter.soundness.claim import Claim
from rewriter.soundness.counterexample import Counterexample
from rewriter.soundness.meaning import meaning_of
from rewriter.soundness.named_rule import BIT_SIZES
from rewriter.soundness.proof.floats import TINY_FLOAT
from rewriter.soundness.proof.goals import Goal
from rewriter.soundness.proof.prover import OUT_OF_BUDGET, Prover
from rewriter.soundness.proof.solver import BUDGET
from rewriter.soundness.proof.theories import FLOATS, TINY_FLOATS, Theory
from rewriter.soundness.shrink import shrunk
from rewriter.soundness.verdict import Verdict


class Proof(NamedTuple):
    standing: Verdict  # TESTED if there is no proof, and so it is left to the tests
    detail: str = ""  # the widths that are covered, or why there is no proof
    counterexample: Counterexample | None = None


class _Refutation(Exception):
    def __init__(self, counterexample: Counterexample) -> None:
        self.counterexample = counterexample


def prove_rule(rule: Rule, rulebook: Rulebook, budget: int = BUDGET) -> Proof:
    """PROVED covers every typing at 32 bits, or at the rule's own size. The detail lists all such sizes."""
    prover = Prover(budget)
    families: dict[str, dict[int, list[Instance]]] = {}
    for bits in BIT_SIZES:
        for instance in rulebook.instances_of(rule, bits):
            families.setdefault(_family(instance), {}).setdefault(bits, []).append(instance)
    try:
        return _joined([_prove_family(family, by_size, prover) for family, by_size in families.items()])
    except _Refutation as refutation:
        found = refutation.counterexample
        return Proof(Verdict.REFUTED, found.finding.ruling.value, found)


def is_reachable(instances: Sequence[Instance]) -> bool:
    """Whether Z3 finds an input of which one of them claims something."""
    prover = Prover(BUDGET)
    return any(prover.finds_agreement(Goal.of(x), Claim(x)) for x in map(meaning_of, instances))


def _family(instance: Instance) -> str:
    kinds = {x.type.kind for x in instance.variables}
    return "floats" if "float" in kinds else "bools" if kinds == {"bool"} else "integers"


def _prove_family(family: str, by_size: dict[int, list[Instance]], prover: Prover) -> Proof:
    (main_size, main), *others = by_size.items()
    obstacle = _obstacle(main, prover)
    sizes = [] if obstacle else [main_size]
    for bits, instances in others:
        is_worth_trying = not obstacle or (obstacle == OUT_OF_BUDGET and bits < main_size)
        # A typing drops out of a size that cannot hold its constants, and a part proves nothing.
        if is_worth_trying and len(instances) == len(main) and not _obstacle(instances, prover):
            sizes.append(bits)
    if not sizes and obstacle == OUT_OF_BUDGET and not _obstacle(main, prover, TINY_FLOATS):
        return Proof(Verdict.PROVED_NARROW, f"floats of {TINY_FLOAT} bits")
    if not sizes:
        return Proof(Verdict.TESTED, obstacle)
    *smaller, largest = map(str, sorted(sizes))
    listed = f"{', '.join(smaller)} and {largest}" if smaller else largest
    standing = Verdict.PROVED_NARROW if obstacle else Verdict.PROVED
    return Proof(standing, family if family == "bools" else f"{family} of {listed} bits")


def _obstacle(instances: Sequence[Instance], prover: Prover, floats: Theory = FLOATS) -> str:
    """Why the first instance that has no proof has none. The smallest come first."""
    for instance in sorted(instances, key=lambda instance: instance.size):
        claim = Claim(meaning_of(instance))
        obstacle, refutation = prover.decide(Goal.of(claim.instance), claim, floats)
        if refutation is not None:
            raise _Refutation(Counterexample(instance.rule, instance, *shrunk(claim, refutation)))
        if obstacle:
            return obstacle
    return ""


def _joined(proofs: Sequence[Proof]) -> Proof:
    """A rule is as well proved as its worst family."""
    if not proofs:
        return Proof(Verdict.TESTED, "it has no typing")
    worst = max(proofs, key=lambda proof: proof.standing.rank)
    if worst.standing is Verdict.TESTED:
        return worst
    return Proof(worst.standing, "; ".join(proof.detail for proof in proofs))
