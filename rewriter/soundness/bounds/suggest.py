"""Suggests a bound that a refuted approximation does meet."""

import math

from rewriter.soundness.check import CheckOptions, CheckResult, check
from rewriter.soundness.named_rule import RuleText
from rewriter.soundness.verdict import Verdict

_SLACKS = (1.02, 1.1, 1.5)  # of a bound over the worst error, which leave room for a proof
_MOST_WIDENINGS = 4  # each after a check has found a greater error


def suggest_bound(text: RuleText, result: CheckResult, options: CheckOptions) -> RuleText | None:
    """Return a refuted rule with the tightest bound tried that is proved, or else that passes.

    A relative error of 1 or more comes from a zero of the pattern, so the bound is then made absolute.
    """
    bound = text.bound
    for _ in range(_MOST_WIDENINGS):
        if result.verdict is not Verdict.REFUTED or not (bound and result.worst):
            break
        error = result.worst.error
        if bound.is_relative and error >= 1:
            bound = bound._replace(limit=math.ulp(0), is_relative=False)
            result = check(text._replace(bound=bound).compiled(), options)
            continue
        passing = []
        for limit in _limits_above(error):
            variant = text._replace(bound=bound._replace(limit=limit))
            result = check(variant.compiled(), options)
            if result.verdict is Verdict.PROVED:
                return variant
            if not result.passes:
                break
            passing.append(variant)
        if passing:
            return passing[0]
    return None


def _limits_above(error: float) -> list[float]:
    """Return bounds for this error, the tightest first, each with two significant digits."""
    if not error < math.inf:
        return []
    unit = 10.0 ** (math.floor(math.log10(error)) - 1)
    return sorted({float(f"{math.ceil(error * slack / unit) * unit:.2g}") for slack in _SLACKS})
