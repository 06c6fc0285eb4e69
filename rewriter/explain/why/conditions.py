"""Says which side condition was not proved at a match, and what was known."""

from collections.abc import Iterator

from rewriter.analysis.ranges import as_seen_in
from rewriter.explain.why.findings import Account, Remedy
from rewriter.explain.why.matcher import Match
from rewriter.explain.why.scene import Scene, pattern_text
from rewriter.explain.wording import range_text
from rewriter.ir.intervals import MAY_BE_UNDEFINED, unknown
from rewriter.ir.node import Node, apply, postorder, transform
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.logic import ALL
from rewriter.ir.shuffle import normalise
from rewriter.ir.types import BOOL
from rewriter.rulebook.builder import (
    ARE_TOGETHER,
    IS_CONSTANT,
    IS_DEFINED,
    IS_UNIFORM,
    IS_USED_ONCE,
    PREDICATES,
)
from rewriter.rulebook.instance import Stability
from rewriter.rulebook.matching import substituted
from rewriter.rulebook.side_conditions import ConditionProver

_FAILURES = {
    IS_CONSTANT: "{} is not a constant",
    ARE_TOGETHER: "{} are neither components of one vector nor all constants",
    IS_UNIFORM: "{} is not known to be the same in every invocation",
    IS_USED_ONCE: "{} has another user",
}


def unproved(match: Match, scene: Scene) -> list[Node]:
    """Return the conjuncts of the rule's condition that the search's own prover does not prove."""
    prover = ConditionProver(match.bindings, scene.mode_of(match), scene.ranges, scene.graph.count_users)
    return [condition for condition in match.instance.conditions if not prover.proves(condition)]


def unmet_condition(match: Match, scene: Scene) -> Account:
    """Account for a match whose condition was not proved."""
    mode, lines, remedies = scene.mode_of(match), list[str](), list[Remedy]()
    for condition in unproved(match, scene):
        claim, stated = substituted(condition, match.bindings, mode), _as_stated(condition, match, scene)
        if condition.op in _FAILURES:
            failure = _FAILURES[condition.op].format(" and ".join(map(scene.text, claim.args)))
            lines.append(f"the condition {stated} fails: {failure}")
            continue
        (folded,) = transform([claim], normalise)
        is_false = any(x.high == 0 for x in scene.ranges.of(folded))
        here = scene.text(claim)
        subject = stated if here == stated else f"{stated}, here {here},"
        lines.append(f"the condition {subject} is {'false' if is_false else 'not proved'}")
        values = (match.bindings[x] for x in postorder([condition]) if x.op is VARIABLE)
        lines += [fact for x in values if not x.is_constant for fact in _facts(x, mode, scene)]
        if not is_false:
            remedies += _assumptions(folded, scene)
    return Account(scene.text_of(match), list(dict.fromkeys(lines)), remedies)


def unproved_accuracy(match: Match, scene: Scene) -> Account:
    """Account for a match at which only the condition that keeping accuracy adds was not proved."""
    cancels = match.instance.stability_in(scene.mode_of(match)) is Stability.MAY_CANCEL
    risk = "a sum cancels" if cancels else "a sum cancels, or a new intermediate overflows"
    lines = [f"accuracy is kept, and the rule loses some if {risk}, which the ranges do not rule out"]
    values = (x for x in match.bindings.values() if not x.is_constant)
    lines += [fact for x in values for fact in _facts(x, scene.mode_of(match), scene)]
    return Account(scene.text_of(match), list(dict.fromkeys(lines)), [Remedy("allow", "accuracy")])


def _as_stated(condition: Node, match: Match, scene: Scene) -> str:
    """The conjunct as the rule's narrowest instance has it, which is the nearest to its author's text."""
    own = match.instance
    alike = (x for x in scene.instances if x.rule == own.rule and len(x.conditions) == len(own.conditions))
    narrowest = min(alike, key=lambda x: (x.size, x is not own))
    return pattern_text(narrowest.conditions[own.conditions.index(condition)])


def _facts(value: Node, mode: int, scene: Scene) -> Iterator[str]:
    range_, name = as_seen_in(mode, scene.ranges.of(value)), scene.text(value)
    if any(x.taint == MAY_BE_UNDEFINED for x in range_):
        source = _first_undefined(value, scene)
        yield f"{name} may be undefined" + ("" if source is value else f", since {scene.text(source)} may be")
        return
    is_bounded = any(x[:2] != unknown(value.type)[:2] for x in range_)
    known = [f"is in {range_text(range_, value.type)}"] if is_bounded else []
    known += ["may be NaN"] if any(x.taint for x in range_) else []
    yield f"{name} {', and '.join(known)}" if known else f"nothing is known of {name}"


def _first_undefined(value: Node, scene: Scene) -> Node:
    return next(x for x in postorder([value]) if any(y.taint == MAY_BE_UNDEFINED for y in scene.ranges.of(x)))


def _assumptions(claim: Node, scene: Scene) -> Iterator[Remedy]:
    """The claim as `--assume` would take it. Whether that can name its values is found out by trying."""
    if claim.op is not IS_DEFINED and not any(x.op in PREDICATES.values() for x in postorder([claim])):
        yield Remedy("assume", scene.wording.text(claim if claim.type.is_scalar else apply(ALL, BOOL, claim)))
