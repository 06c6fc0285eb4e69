"""Proves a rule at every typing, and says at which bit sizes."""

from collections.abc import Sequence
from typing import NamedTuple

from rewriter.rulebook.book import Rulebook
from rewriter.rulebook.instance import Instance
from rewriter.rulebook.rule import Rule
from rewriter.soundness.claim import Claim
from rewriter.soundness.counterexample import Counterexample
from rewriter.soundness.named_rule import BIT_SIZES
from rewriter.soundness.proof.floats import TINY_FLOAT
from rewriter.soundness.proof.goals import Goal
from rewriter.soundness.proof.prover import OUT_OF_BUDGET, Prover
from rewriter.soundness.proof.solver import BUDGET
from rewriter.soundness.proof.theories import FLOATS, TINY_FLOATS, Theory
from rewriter.soundness.semantics import semantics_of
from rewriter.soundness.shrink import shrunk
from rewriter.soundness.verdict import Verdict


class Proof(NamedTuple):
    """The result of trying to prove one direction of a rule."""

    verdict: Verdict  # TESTED if there is no proof, and so it is left to the tests
    detail: str = ""  # the widths that are covered, or why there is no proof
    counterexample: Counterexample | None = None


class _Refutation(Exception):
    def __init__(self, counterexample: Counterexample) -> None:
        self.counterexample = counterexample


def prove_rule(
    rule: Rule, rulebook: Rulebook, budget: int = BUDGET, sizes: Sequence[int] = BIT_SIZES
) -> Proof:
    """Prove or refute one direction of a rule.

    PROVED covers every typing at 32 bits, or at the rule's own size. The detail lists which of the
    `sizes` are proved.
    """
    prover = Prover(budget)
    families: dict[str, dict[int, list[Instance]]] = {}
    for bits in sizes:
        for instance in rulebook.meanings_of(rule, bits):
            families.setdefault(_family(instance), {}).setdefault(bits, []).append(instance)
    try:
        return _joined([_prove_family(family, by_size, prover) for family, by_size in families.items()])
    except _Refutation as refutation:
        found = refutation.counterexample
        return Proof(Verdict.REFUTED, found.point_result.status.value, found)


def is_reachable(instances: Sequence[Instance]) -> bool:
    """Whether Z3 finds an input at which one of the instances applies and holds."""
    prover = Prover(BUDGET)
    return any(prover.finds_agreement(Goal.of(x), Claim(x)) for x in map(semantics_of, instances))


def _family(instance: Instance) -> str:
    kinds = {x.type.kind for x in instance.variables}
    return "floats" if "float" in kinds else "bools" if kinds == {"bool"} else "integers"


def _prove_family(family: str, by_size: dict[int, list[Instance]], prover: Prover) -> Proof:
    (main_size, main), *others = by_size.items()
    why_unproved = _first_failure(main, prover)
    sizes = [] if why_unproved else [main_size]
    for bits, instances in others:
        is_worth_trying = not why_unproved or (why_unproved == OUT_OF_BUDGET and bits < main_size)
        # A typing drops out of a size that cannot hold its constants, and a part proves nothing.
        if is_worth_trying and len(instances) == len(main) and not _first_failure(instances, prover):
            sizes.append(bits)
    if not sizes and why_unproved == OUT_OF_BUDGET and not _first_failure(main, prover, TINY_FLOATS):
        return Proof(Verdict.PROVED_NARROW, f"floats of {TINY_FLOAT} bits")
    if not sizes:
        return Proof(Verdict.TESTED, why_unproved)
    *smaller, largest = map(str, sorted(sizes))
    listed = f"{', '.join(smaller)} and {largest}" if smaller else largest
    verdict = Verdict.PROVED_NARROW if why_unproved else Verdict.PROVED
    return Proof(verdict, family if family == "bools" else f"{family} of {listed} bits")


def _first_failure(instances: Sequence[Instance], prover: Prover, floats: Theory = FLOATS) -> str:
    """Return why the smallest instance that has no proof has none, or "" if all are proved."""
    for instance in sorted(instances, key=lambda instance: instance.size):
        claim = Claim(semantics_of(instance))
        why_unproved, refutation = prover.decide(Goal.of(claim.instance), claim, floats)
        if refutation is not None:
            raise _Refutation(Counterexample(instance.rule, claim.instance, *shrunk(claim, refutation)))
        if why_unproved:
            return why_unproved
    return ""


def _joined(proofs: Sequence[Proof]) -> Proof:
    """Combine the proofs of a rule's families of types. The worst verdict is the rule's."""
    if not proofs:
        return Proof(Verdict.TESTED, "it has no typing")
    worst = max(proofs, key=lambda proof: proof.verdict.rank)
    if worst.verdict is Verdict.TESTED:
        return worst
    return Proof(worst.verdict, "; ".join(proof.detail for proof in proofs))
