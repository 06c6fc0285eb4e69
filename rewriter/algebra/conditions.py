"""Simplifies comparisons, limits and signs under the condition that guards them.

    x > 1.0 ? max(x, 0.5) : y   ->   x > 1.0 ? x : y

What a condition says holds only there, so it never becomes a range of the e-graph.
"""

from collections.abc import Callable
from functools import cached_property

from rewriter.algebra.reduce import reduced_alone
from rewriter.analysis.assumptions import facts_from
from rewriter.analysis.leaf_facts import NO_LEAF_FACTS, LeafFacts
from rewriter.analysis.ranges import Ranges, ShallowRanges
from rewriter.ir.node import Node, apply, postorder
from rewriter.ir.operators.arithmetic import DIV, REM
from rewriter.ir.operators.common import ABS, CLAMP, MAX, MIN, SIGN, STEP
from rewriter.ir.operators.logic import AND, COMPARISONS, NOT, OR
from rewriter.ir.places import base_of
from rewriter.ir.shuffle import lanes_of
from rewriter.rulebook.book import Rulebook
from rewriter.rulebook.index import ANY_CONSTANT, operator_key
from rewriter.rulebook.matching import first_match, replacement

REWRITE_NAME = "decide"  # which disables this for selects and for branches alike

_DECIDABLE = (*COMPARISONS, MIN, MAX, CLAMP, ABS, SIGN, STEP, DIV, REM)


class PathCondition:
    """What is known where a condition is true, or where it is false.

    `can_write` says whether the output format can express an operation.
    """

    def __init__(
        self,
        condition: Node,
        truth: bool,
        rulebook: Rulebook,
        can_write: Callable[[Node], bool] = lambda _: True,
        leaf_facts: LeafFacts = NO_LEAF_FACTS,
    ) -> None:
        self._holding = condition if truth else apply(NOT, condition.type, condition)
        self._rulebook, self._can_write, self._leaf_facts = rulebook, can_write, leaf_facts
        tests = postorder([condition], lambda node: node.op not in (AND, OR, NOT, *COMPARISONS))
        self._compared = {arg for test in tests for arg in test.args if not arg.is_constant}

    @cached_property
    def _ranges(self) -> Ranges:
        return ShallowRanges(facts_from([self._holding], ShallowRanges, self._leaf_facts), self._leaf_facts)

    def decided(self, node: Node) -> Node:
        """Return the node simplified under this condition, or else the node itself."""
        if node.op not in _DECIDABLE or self._compared.isdisjoint(node.args):
            return node
        if REWRITE_NAME in self._rulebook.disabled_rewrites:
            return node
        # A computed float may be regrouped, and then round past the bound that a dropped limit held.
        if node.type.kind == "float" and (node.op is DIV or not all(map(_is_read, node.args))):
            return node
        reduced = reduced_alone(node, self._rulebook, self._ranges)
        return self._by_constant(reduced) if reduced.op in (DIV, REM) and reduced.type.is_integer else reduced

    def _by_constant(self, node: Node) -> Node:
        """Apply a rule that holds only here, as `i % 4` becomes `i & 3` where `i >= 0`."""
        key = operator_key(node.symbol)
        for instance, _ in self._rulebook.matching(key, {(key, ANY_CONSTANT)}, node.type.bits):
            bindings = instance.allowed_in(node.mode) and first_match(instance, node, self._ranges)
            if bindings and not first_match(instance, node, ShallowRanges(None, self._leaf_facts)):
                result = replacement(instance, bindings, node.mode) or node
                made = postorder([result], set(bindings.values()).__contains__)
                return result if all(self._can_write(x) for x in made if x.args) else node
        return node


def _is_read(node: Node) -> bool:
    return all(not base_of(source).args for source, _ in lanes_of(node))
