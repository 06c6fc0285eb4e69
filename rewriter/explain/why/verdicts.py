"""Judges one match: which of the search's own tests stopped the rule there."""

from collections.abc import Callable
from functools import partial

from rewriter.explain.why.approximations import approximation_verdict
from rewriter.explain.why.conditions import unmet_condition, unproved, unproved_accuracy
from rewriter.explain.why.costs import passed_over
from rewriter.explain.why.findings import Account, Cause, Remedy
from rewriter.explain.why.graphs import SearchGraph
from rewriter.explain.why.matcher import Match
from rewriter.explain.why.mismatches import mismatch
from rewriter.explain.why.modes import forbidden, mixed_modes
from rewriter.explain.why.scene import Scene
from rewriter.rulebook.matching import holds, replacement, substituted

_MORE_EFFORT = (Remedy("effort", "high"),)


def verdict(match: Match, scene: Scene) -> tuple[Cause, Callable[[], Account]]:
    """Return why a match did not lead to the result, supposing that it did not."""
    instance, bindings, graph = match.instance, match.bindings, scene.graph
    if match.misses:
        return Cause.MISMATCH, partial(mismatch, match, scene)
    mode = scene.mode_of(match)
    if not all(map(instance.allowed_in, [mode, *match.modes])):
        return Cause.RELAXATION, partial(forbidden, match, scene)
    if len(match.modes) > 1:
        return Cause.MODE, partial(mixed_modes, match, scene)
    if instance.rule.bound:
        return approximation_verdict(match, scene)
    if unproved(match, scene):
        return Cause.CONDITION, partial(unmet_condition, match, scene)
    if not holds(instance, bindings, mode, scene.ranges, graph.count_users):
        return Cause.ACCURACY, partial(unproved_accuracy, match, scene)
    made = replacement(instance, bindings, mode)
    if made is None:
        return Cause.CONDITION, partial(_unfoldable, match, scene)
    if isinstance(graph, SearchGraph) and any(
        graph.offers(match.value, x) for x in (made, substituted(instance.replacement, bindings, mode))
    ):
        return Cause.COST, partial(passed_over, match, made, graph, scene)
    return Cause.LIMIT, partial(_not_applied, match, scene)


def _unfoldable(match: Match, scene: Scene) -> Account:
    unfolded = substituted(match.instance.replacement, match.bindings, scene.mode_of(match))
    line = f"folding the constants of {scene.text(unfolded)} is undefined, overflows, or loses one of them"
    return Account(scene.text_of(match), [line])


def _not_applied(match: Match, scene: Scene) -> Account:
    graph, text = scene.graph, scene.text_of(match)
    if all(node.op.moves for node in graph.order):
        return Account(text, ["rules are not run where values are only moved, and nothing is computed"])
    if not isinstance(graph, SearchGraph):
        return Account(text, ["this form appeared only after the last round of the search"], _MORE_EFFORT)
    if any(map(graph.is_opaque, match.operations)):
        return Account(text, ["a later round looks only near what the last one changed, and not here"])
    if match.value in match.bindings.values():
        return Account(text, ["the replacement would hold the very value that it replaces"])
    if match.instance.is_associativity:
        return Account(text, ["associativity is tried on short chains only; regroup handles the others"])
    if graph.search.stop_reason == "contradiction":
        return Account(text, ["the search stopped at a contradiction: some rule is false"])
    if graph.search.stop_reason == "saturated":
        return Account(
            text, ["its condition could be proved only of a form that appeared after it was tried"]
        )
    return Account(
        text, [f"the search reached its {graph.search.stop_reason} before this match"], _MORE_EFFORT
    )
