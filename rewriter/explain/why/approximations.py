"""Judges a match of an approximation, which a pass of its own applies and the search never sees."""

from collections.abc import Callable
from functools import partial

from rewriter.cost.dag import price_of
from rewriter.egraph.history import BottomUpPass
from rewriter.explain.why.conditions import unmet_condition
from rewriter.explain.why.findings import Account, Cause, Remedy
from rewriter.explain.why.matcher import Match
from rewriter.explain.why.scene import Scene
from rewriter.passes.approximate import covers_precision
from rewriter.rulebook.domains import holds_where_defined
from rewriter.rulebook.matching import substituted

_NARROW = "its bound is not claimed for this width or precision; 'at mediump' claims it for half floats"
_NO_GAIN = "its replacement is no cheaper on this target"
_SENSITIVE = (
    "an error here could grow, as the value feeds a comparison, a discontinuity, the edge of a domain, "
    "a derivative or another approximation"
)


def approximation_verdict(match: Match, scene: Scene) -> tuple[Cause, Callable[[], Account]]:
    """Return why an exact match, in a mode that allows the rule, did not lead to the result."""
    instance, bindings, mode = match.instance, match.bindings, scene.mode_of(match)
    assert instance.rule.bound is not None
    limit = instance.rule.bound.limit

    def saying(line: str, *remedies: Remedy) -> Callable[[], Account]:
        return lambda: Account(scene.text_of(match), [line], remedies)

    if limit > scene.tolerance:
        line = f"the rule is an approximation, and needs a tolerance of {limit:g} or more"
        return Cause.RELAXATION, saying(line, Remedy("tolerance", repr(limit)))
    if not covers_precision(instance, match.node):
        return Cause.MODE, saying(_NARROW)
    if not holds_where_defined(instance, bindings, mode, scene.ranges):
        return Cause.CONDITION, partial(unmet_condition, match, scene)
    sides = (substituted(x, bindings, mode) for x in (instance.pattern, instance.replacement))
    old, new = (price_of([side], scene.pricing.target) for side in sides)
    if isinstance(scene.step, BottomUpPass) and match.node in scene.step.rewrites:
        return Cause.LIMIT, saying(_NO_GAIN)  # which is then reported as preempted
    return (Cause.COST, saying(_NO_GAIN)) if new >= old else (Cause.RELAXATION, saying(_SENSITIVE))
