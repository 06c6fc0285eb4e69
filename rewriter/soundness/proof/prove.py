"""Proves a rule at every typing, and says at which bit sizes."""

from collections.abc import Sequence

from rewriter.rulebook.book import Rulebook
from rewriter.rulebook.instance import Instance
from rewriter.rulebook.rule import Rule
from rewriter.soundness.claim import Claim
from rewriter.soundness.counterexample import Counterexample
from rewriter.soundness.proof.encoder import FLOATS, TINY_FLOATS, Theory
from rewriter.soundness.proof.floats import TINY_FLOAT
from rewriter.soundness.proof.goals import Goal
from rewriter.soundness.proof.outcome import PROVED, PROVED_NARROW, REFUTED, UNPROVED, Proof
from rewriter.soundness.proof.prover import OUT_OF_BUDGET, Prover
from rewriter.soundness.proof.solver import BUDGET
from rewriter.soundness.shrink import shrunk

_USUAL_SIZE = 32
_OTHER_SIZES = (16, 8, 64)


class _Refutation(Exception):
    def __init__(self, counterexample: Counterexample) -> None:
        self.counterexample = counterexample


def prove_rule(rule: Rule, rulebook: Rulebook, budget: int = BUDGET) -> Proof:
    """PROVED covers every typing at 32 bits. The detail lists all the sizes that are covered."""
    prover = Prover(budget)
    by_size = {bits: rulebook.instances_of(rule, bits) for bits in (_USUAL_SIZE, *_OTHER_SIZES)}
    proofs = []
    try:
        for family in dict.fromkeys(map(_family, by_size[_USUAL_SIZE])):
            own = {bits: [x for x in by_size[bits] if _family(x) == family] for bits in by_size}
            proofs.append(_prove_family(family, own, prover))
    except _Refutation as refutation:
        found = refutation.counterexample
        return Proof(REFUTED, found.finding.verdict.value, found)
    return _joined(proofs)


def _family(instance: Instance) -> str:
    kinds = {x.type.kind for x in instance.variables}
    return "floats" if "float" in kinds else "bools" if kinds == {"bool"} else "integers"


def _prove_family(family: str, by_size: dict[int, list[Instance]], prover: Prover) -> Proof:
    usual = by_size[_USUAL_SIZE]
    obstacle = _obstacle(usual, prover)
    sizes = [] if obstacle else [_USUAL_SIZE]
    for bits in _OTHER_SIZES:
        is_worth_trying = not obstacle or (obstacle == OUT_OF_BUDGET and bits < _USUAL_SIZE)
        # A typing drops out of a size that cannot hold its constants, and a part proves nothing.
        if is_worth_trying and len(by_size[bits]) == len(usual) and not _obstacle(by_size[bits], prover):
            sizes.append(bits)
    if not sizes and obstacle == OUT_OF_BUDGET and not _obstacle(usual, prover, TINY_FLOATS):
        return Proof(PROVED_NARROW, f"floats of {TINY_FLOAT} bits")
    if not sizes:
        return Proof(UNPROVED, obstacle)
    *smaller, largest = map(str, sorted(sizes))
    listed = f"{', '.join(smaller)} and {largest}" if smaller else largest
    return Proof(
        PROVED_NARROW if obstacle else PROVED, family if family == "bools" else f"{family} of {listed} bits"
    )


def _obstacle(instances: Sequence[Instance], prover: Prover, floats: Theory = FLOATS) -> str:
    """Why the first instance that has no proof has none. The smallest come first."""
    for instance in sorted(instances, key=lambda instance: sum(x.type.size for x in instance.variables)):
        claim = Claim(instance)
        obstacle, refutation = prover.decide(Goal.of(instance), claim, floats)
        if refutation is not None:
            raise _Refutation(shrunk(claim, refutation))
        if obstacle:
            return obstacle
    return ""


def _joined(proofs: Sequence[Proof]) -> Proof:
    """A rule is as well proved as its worst family."""
    if unproved := [proof for proof in proofs if proof.status is UNPROVED]:
        return unproved[0]
    is_narrow = any(proof.status is PROVED_NARROW for proof in proofs)
    return Proof(PROVED_NARROW if is_narrow else PROVED, "; ".join(proof.detail for proof in proofs))
