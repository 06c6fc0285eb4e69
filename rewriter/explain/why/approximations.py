"""Judges a match of an approximation, which a pass of its own applies and the search never sees."""

from collections.abc import Callable, Sequence
from functools import partial

from rewriter.analysis.sensitivity import sensitive_operands
from rewriter.egraph.history import BottomUpPass
from rewriter.explain.why.conditions import unmet_condition
from rewriter.explain.why.findings import Account, Cause, Remedy
from rewriter.explain.why.matcher import Match
from rewriter.explain.why.scene import Scene
from rewriter.passes.approximate import Chooser, covers_precision
from rewriter.rulebook.domains import holds_where_defined

_NARROW = "its bound is not claimed for this width or precision; 'at mediump' claims it for half floats"
_ELSEWHERE = "a derivative, another approximation, or a comparison or the like in other code"


def approximation_verdict(match: Match, scene: Scene) -> tuple[Cause, Callable[[], Account]]:
    """Return why an exact match, in a mode that allows the rule, did not lead to the result."""
    instance, bindings, node, graph = match.instance, match.bindings, match.value, scene.graph
    algebra, bound = scene.request.algebra, instance.rule.bound
    assert bound is not None

    def saying(*lines: str, remedies: Sequence[Remedy] = ()) -> Callable[[], Account]:
        return lambda: Account(scene.text_of(match), lines, remedies)

    if bound.limit > algebra.tolerance:
        line = f"the rule is an approximation, and needs --tolerance {bound.limit:g} or more"
        return Cause.TOLERANCE, saying(line, remedies=[Remedy("tolerance", repr(bound.limit))])
    if not covers_precision(instance, node):
        return Cause.MODE, saying(_NARROW)
    if not holds_where_defined(instance, bindings, node.mode, scene.ranges, graph.count_users):
        return Cause.CONDITION, partial(unmet_condition, match, scene)
    chooser = Chooser(graph.order, graph.roots, algebra, scene.pricing, scene.ranges)
    if not (rewrite := chooser.rewrite_of(node, instance, bindings)):
        return Cause.COST, saying("its replacement does not fold, or this shader's version cannot express it")
    if (saving := chooser.saving_of(rewrite)) <= 0:
        return Cause.COST, saying(f"its replacement costs {f'{-saving:g} more' if saving else 'the same'}")
    if not (best := chooser.best_for(node)):
        return Cause.COST, saying("the exact value is needed elsewhere")
    if isinstance(scene.step, BottomUpPass) and node in scene.step.rewrites and best.reason.instance:
        winner = f"{chooser.saving_of(best):g} by rule {best.reason.instance.rule.name}"
        tie = ", which is no less accurate" if chooser.saving_of(best) == saving else ""
        return Cause.COST, saying(f"it saves {saving:g}, against {winner}{tie}")
    return Cause.SENSITIVE, partial(_sensitive, match, scene)


def _sensitive(match: Match, scene: Scene) -> Account:
    users = scene.users(match.value)
    fed = set(users)
    user = next((x for x in users if not fed.isdisjoint(sensitive_operands(x, scene.ranges))), None)
    what = scene.text(user, [user]) if user else _ELSEWHERE
    return Account(scene.text_of(match), [f"an error here could grow, since the value feeds {what}"])
