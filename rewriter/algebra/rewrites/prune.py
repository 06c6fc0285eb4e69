"""Prunes min/max/clamp trees with the bounds that their enclosing operations will impose.

    min(max(min(x, 5.0), y), 3.0)   ->   min(max(x, y), 3.0)

Clamping to an interval commutes with min and max. So inside a tree whose result is confined to one, a
range rule may be tried on operands whose ranges are clamped to it. The pruned node only acts as the
original there, so it is the whole tree that is proposed, at its root.

Where the components of a vector differ in what can go, the tree is split, and each piece is pruned alone:

    max(vec4(c, 1.0), 0.0)   ->   vec4(max(c, 0.0), 1.0)
"""

import math
from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

from rewriter.algebra.rewrites.kinds import Context, ProposingRewrite
from rewriter.analysis.ranges import Ranges, as_seen_in
from rewriter.egraph.history import Proposal, Reason, Rewrite
from rewriter.ir.intervals import EVERYTHING, Interval, Range, image
from rewriter.ir.node import Node, postorder, users_of
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.common import CLAMP, MAX, MIN
from rewriter.ir.operators.structure import SPLAT
from rewriter.ir.shuffle import gather, lanes_of, splat, swizzle
from rewriter.rulebook.book import Rulebook
from rewriter.rulebook.index import operator_key
from rewriter.rulebook.instance import Instance
from rewriter.rulebook.matching import holds, matches, replacement

_VISITS_PER_NODE = 16  # a shared subtree is visited once for each set of bounds, which could be exponential
_MOST_STEPS = 64  # each prunes the tree again
_LIMITS = (MIN, MAX, CLAMP)

_Visit = Generator[tuple[Node, Range], Node, Node]


def _propose(roots: Sequence[Node], context: Context) -> Iterator[Proposal]:
    order = postorder(roots)
    users, outputs = users_of(order), set(roots)
    pruner = _Pruner(context.rulebook, context.ranges, _VISITS_PER_NODE * len(order))
    for node in reversed(order):
        if node.op not in _LIMITS or (node not in outputs and all(x.op in _LIMITS for x in users[node])):
            continue
        if any(map(_is_limit, node.args)) and (rewrites := pruner.rewrites(node, context.explains)):
            yield Proposal(rewrites)
        if node.type.is_vector and (pieces := pruner.in_pieces(node)):
            yield PRUNE.proposal(node, pieces)


def _is_limit(node: Node) -> bool:
    return (node.args[0] if node.op is SPLAT else node).op in _LIMITS


def _narrowed(tree: Sequence[Node], components: Sequence[int]) -> Node:
    """Return a tree, which is given in postorder, computed for these components alone."""
    built: dict[Node, Node] = {}
    for node in tree:
        args = [built[arg] if arg in built else swizzle(arg, components) for arg in node.args]
        built[node] = node.head._replace(type=node.type.shaped(len(components)))(*args)
    return built[tree[-1]]


class _Piece(NamedTuple):
    components: list[int]
    pruned: Node
    steps: int  # the number of rules that pruned it


class _Pruner:
    def __init__(self, rulebook: Rulebook, ranges: Ranges, budget: int) -> None:
        self._rulebook, self._ranges, self._budget = rulebook, ranges, budget
        self._applied: list[Reason] = []
        self._most_applied = math.inf

    def rewrites(self, root: Node, stepwise: bool) -> list[Rewrite]:
        """Prune one tree. With `stepwise`, each rule that is applied makes a rewrite of the whole tree."""
        budget = self._budget
        trees, reasons = [root, self._pruned(root, math.inf)], self._applied
        if trees[1] is root:
            return []
        if not stepwise or not 0 < len(reasons) <= _MOST_STEPS:
            return [Rewrite(root, trees[1], Reason(PRUNE.name))]
        for count in range(1, len(reasons)):
            trees.insert(-1, _Pruner(self._rulebook, self._ranges, budget)._pruned(root, count))
        return list(map(Rewrite, trees, trees[1:], reasons))

    def in_pieces(self, root: Node) -> Node | None:
        """Prune a tree of vectors in the longest runs of components that lose the same operands."""
        if self._budget < 0:
            return None
        tree = postorder([root], lambda node: node.op not in _LIMITS)
        self._budget -= len(tree)
        if all(len(set(self._ranges.of(arg))) == 1 for node in tree for arg in node.args):
            return None
        pieces = [self._piece(tree, [0])]
        for component in range(1, root.type.rows):
            last, alone = pieces[-1], self._piece(tree, [component])
            joined = self._piece(tree, [*last.components, component]) if alone.steps == last.steps else None
            if joined and joined.steps == last.steps:
                pieces[-1] = joined
            else:
                pieces.append(alone)
        return gather([lane for x in pieces for lane in lanes_of(x.pruned)]) if len(pieces) > 1 else None

    def _piece(self, tree: Sequence[Node], components: list[int]) -> _Piece:
        pruned = self._pruned(_narrowed(tree, components), math.inf)
        return _Piece(components, pruned, len(self._applied))

    def _pruned(self, root: Node, most_applied: float) -> Node:
        """Runs `_visit` on a stack of its own, since a tree can be any depth."""
        self._applied, self._most_applied = [], most_applied
        stack, result = [self._visit(root, (EVERYTHING,) * root.type.size)], None
        while stack:
            try:
                request = stack[-1].send(result) if result else next(stack[-1])
            except StopIteration as finished:
                stack.pop()
                result = finished.value
            else:
                stack.append(self._visit(*request))
                result = None
        return result or root

    def _visit(self, node: Node, bounds: Range) -> _Visit:
        """A node that equals this one once both are clamped to `bounds`."""
        self._budget -= 1
        if not _is_limit(node) or self._budget < 0:
            return node
        if node.op is SPLAT:
            widest = Interval(min(x.low for x in bounds), max(x.high for x in bounds))
            return splat((yield node.args[0], (widest,)), node.type)
        args = list(node.args)
        if node.op is CLAMP:
            inner = self._tightened(self._tightened(bounds, node, MIN, args[2]), node, MAX, args[1])
            args[0] = yield args[0], inner
        else:
            # The second operand sees the first as already pruned, so of two tied bounds one stays.
            args[0] = yield args[0], self._tightened(bounds, node, node.op, args[1])
            args[1] = yield args[1], self._tightened(bounds, node, node.op, args[0])
        node = node.with_args(args)
        while node.op in _LIMITS and (smaller := self._by_a_rule(node, bounds)):
            node = smaller
        return node

    def _tightened(self, bounds: Range, parent: Node, op: object, sibling: Node) -> Range:
        tightened = []
        for bound, other in zip(bounds, as_seen_in(parent.mode, self._ranges.of(sibling))):
            limit = _clamped(other, bound)
            narrower = Interval(bound.low, limit.high) if op is MIN else Interval(limit.low, bound.high)
            tightened.append(bound if other.taint else narrower)
        return tuple(tightened)

    def _by_a_rule(self, node: Node, bounds: Range) -> Node | None:
        seen = {arg: as_seen_in(node.mode, self._ranges.of(arg)) for arg in node.args}
        if len(self._applied) >= self._most_applied or any(
            x.taint for range_ in seen.values() for x in range_
        ):
            return None
        for instance, _ in self._rulebook.matching(operator_key(node.symbol), set(), node.type.bits):
            if not (instance.allowed_in(node.mode) and _drops_an_operand(instance)):
                continue
            for bindings in matches(instance.pattern, node, node.mode, {}):
                facts = {v: tuple(map(_clamped, seen[value], bounds)) for v, value in bindings.items()}
                if holds(instance, {v: v for v in bindings}, node.mode, Ranges(facts)):
                    clamped = Ranges(
                        {bindings[variable]: range_ for variable, range_ in facts.items()},
                        self._ranges.leaf_facts,
                    )
                    self._applied.append(Reason(PRUNE.name, instance, bindings, clamped))
                    return replacement(instance, bindings, node.mode)
        return None


def _drops_an_operand(instance: Instance) -> bool:
    """Whether the rule is about min, max and clamp alone, and makes one of them smaller."""
    pattern, result = instance.pattern, instance.replacement
    is_smaller = result.op is VARIABLE or (result.op in (MIN, MAX) and pattern.op is CLAMP)
    return is_smaller and all(arg.op is VARIABLE for arg in (*pattern.args, *result.args))


def _clamped(x: Interval, bound: Interval) -> Interval:
    return image(lambda end: min(max(end, bound.low), bound.high), x)


PRUNE = ProposingRewrite(
    name="prune",
    identity="min(max(min(x, a), y), b) => min(max(x, y), b)  if a >= b, in any tree of min, max and clamp",
    summary="Drops the operands of a min, max and clamp tree that the enclosing bounds make irrelevant.",
    propose=_propose,
    needs="the rules that drop an operand of min, max or clamp",
)
