"""Checks the bound of an approximation, at every type and width at which it may fire."""

from collections.abc import Sequence
from typing import NamedTuple

from rewriter.soundness.bounds.claim import BoundClaim, Measurement
from rewriter.soundness.bounds.search import worst_near, worst_of
from rewriter.soundness.bounds.subdivision import obstacle_to
from rewriter.soundness.counterexample import listed
from rewriter.soundness.verdict import Verdict


class BoundResult(NamedTuple):
    """The verdict on a bound, with its explanation and the worst error that was found."""

    verdict: Verdict
    detail: str
    worst: Measurement | None = None


def check_bound(claims: Sequence[BoundClaim], effort: int, seed: int) -> BoundResult:
    """Search for an error beyond the bound, and if there is none, try to prove it by subdivision."""
    if not claims:
        return BoundResult(Verdict.UNTESTED, "an approximation must give a float")
    found = [worst_of(claim, effort, seed) for claim in claims]
    reasons = []
    for claim in claims:
        if any(x and x.is_beyond_bound for x in found):
            break
        if obstacle := obstacle_to(claim, effort):
            found.append(worst_near(claim, obstacle.suspects))
            near = found[-1] and f", near {listed(found[-1].example.inputs)}"
            reasons.append(obstacle.reason + (near or ""))
    worst = max(filter(None, found), key=lambda x: x.error, default=None)
    if worst is None:
        return BoundResult(Verdict.UNTESTED, "no input was found that it applies to")
    if worst.is_beyond_bound:
        return BoundResult(Verdict.REFUTED, worst.example.point_result.status.value, worst)
    if reasons:
        return BoundResult(Verdict.TESTED, reasons[0], worst)
    widths = " and ".join(map(str, sorted({claim.bits for claim in claims})))
    return BoundResult(Verdict.PROVED, f"by interval subdivision, in floats of {widths} bits", worst)
