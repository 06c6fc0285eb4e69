"""Finds why a true rule cannot be expected to fire on any input."""

from collections.abc import Sequence

from rewriter.algebra.reduce import reduce
from rewriter.analysis.ranges import Ranges
from rewriter.analysis.strictness import PLAINLY, restricted
from rewriter.explain.why.scene import pattern_text, rewrites_in_words
from rewriter.ir.node import RELAXED, Node, postorder
from rewriter.rulebook.book import Rulebook
from rewriter.rulebook.instance import Instance
from rewriter.rulebook.matching import matches, substituted
from rewriter.soundness.claim import Inputs
from rewriter.soundness.named_rule import NamedRule
from rewriter.soundness.operands import obstacle_to


def why_never(named_rule: NamedRule, rulebook: Rulebook, examples: Sequence[Inputs]) -> str | None:
    """Return the reason why no instance of a rule can fire among the rules of `rulebook`, if there is one.

    `examples` are inputs that meet its condition.
    """
    reasons = []
    for instance in sorted(named_rule.instances(), key=lambda x: x.size):
        reason = _protected(instance) or _reduced_first(instance, rulebook) or _unproved(instance, examples)
        if not reason:
            return None
        reasons.append(reason)
    return reasons[0] if reasons else None


def _on_inputs(instance: Instance, side: Node, mode: int | None = None) -> Node:
    own = {x: x for x in instance.variables}
    return substituted(side, own, instance.relaxations if mode is None else mode)


def _protected(instance: Instance) -> str | None:
    pattern = _on_inputs(instance, instance.pattern, RELAXED)
    modes = {x.mode for x in postorder([restricted([pattern], PLAINLY)[pattern]]) if not x.op.moves}
    if all(map(instance.allowed_in, modes)):
        return None
    return "its pattern tests for NaN or reads a float's bits, so nothing in it may be ignored"


def _reduced_first(instance: Instance, rulebook: Rulebook) -> str | None:
    """The strictest mode that allows the rule is the one in which the fewest others can forestall it."""
    pattern = _on_inputs(instance, instance.pattern)
    reduction = reduce([pattern], rulebook, Ranges())
    result, rewrites = reduction.forms[pattern], reduction.rewrites.values()
    is_own = (x.reason.instance.rule.name == instance.rule.name for x in rewrites if x.reason.instance)
    if any(is_own) or any(matches(instance.pattern, result, instance.relaxations, {})):
        return None
    if result is _on_inputs(instance, instance.replacement) and all(x.reason.instance for x in rewrites):
        return None  # its author has what was wanted, and has the rule if those others are left out
    by = rewrites_in_words(x.reason for x in rewrites)
    return f"its pattern becomes {pattern_text(result)} first, by {by}" if by else None


def _unproved(instance: Instance, examples: Sequence[Inputs]) -> str | None:
    own = [inputs for inputs in examples if inputs.keys() == set(instance.variables)]
    if not (obstacle := obstacle_to(instance, own)):
        return None
    if obstacle.condition:
        return f"{pattern_text(obstacle.condition)} was not proved of any operands that were tried"
    return "wherever its condition was proved, its pattern or a part of it folds to a constant first"
