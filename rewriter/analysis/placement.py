"""Global code motion (GCM), with LICM: decides where each pure value of a body is computed.

A value stays where its author named it. Otherwise it goes as late as its uses allow, and then out of any loop
that does not change it. One that can trap never goes where it would not have run, and is repeated instead.
So is one that each arm of a branch needs only sometimes: no run then computes it twice, and many not at all.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rewriter.analysis.dominance import Point, Region, common_dominator
from rewriter.analysis.speculation import may_trap
from rewriter.ir.node import Node, postorder
from rewriter.ir.program import RESULT, If, Name, Variable
from rewriter.ir.skeleton import operands_of, results_of, roots_of

_MOST_TRAPS_TRACKED = 8


class LeafDefinition(NamedTuple):
    """A value that is computed at some point, with its author's name for it, if any."""

    value: Node
    name: Variable | None


class Placement:
    """The point at which each value of a body is computed.

    A writer overrides the last three methods, and then calls `place_all`.
    """

    def __init__(self, body: Region) -> None:
        self.definitions: dict[Point, list[LeafDefinition]] = defaultdict(list)  # each list has users first
        self.names: dict[Node, list[tuple[Point, Variable]]] = defaultdict(list)
        self.uses: dict[Node, list[Point]] = defaultdict(list)  # in the end, of the leaves alone
        self.order = postorder(roots_of(body.block))
        self._ready: dict[Node, int] = {}  # the order of the last statement that defines one of its leaves
        self._first_run: dict[Node, Point] = {}
        self._traps: dict[Node, frozenset[Node] | None] = {}  # None for too many to track
        for point in body.points():
            self._record_uses(point)
        for node in self.order:
            self._summarise(node)

    def place_all(self) -> None:
        """Place every operation, users before their operands, and fill in `definitions`."""
        for node in reversed(self.order):
            if node.args:
                self.place(node)

    def place(self, node: Node) -> bool:
        """Place one operation whose users are placed. Return whether any use must compute it inline."""
        uses, passed_on, is_in_place = self.uses.pop(node), [], False
        for home, served in (
            self._insertion_points(node, uses) if self.can_stand_alone(node) else [(None, uses)]
        ):
            name, point = self._named_at(node, home, len(served) > 1) if home else (None, None)
            if point and self.deserves_definition(node, name, point, served):
                self.definitions[point].append(LeafDefinition(node, name))
                passed_on.append(point)
            else:
                passed_on += served
                is_in_place = True
        for arg in node.args:
            self.uses[arg] += passed_on
        return is_in_place

    def _record_uses(self, point: Point) -> None:
        statement = point.statement
        operands = operands_of(statement)
        for operand in operands:
            self.uses[operand].append(point)
        if isinstance(statement, Name):
            self.names[statement.value].append((point, statement.variable))
            operands = [statement.value]
        self._first_run.update(dict.fromkeys(postorder(operands, self._first_run.__contains__), point))
        self._ready.update(dict.fromkeys(results_of(statement), point.order))

    def _summarise(self, node: Node) -> None:
        self._ready[node] = max((self._ready[arg] for arg in node.args), default=self._ready.get(node, -1))
        below = [self._traps[arg] for arg in node.args]
        traps = frozenset([node] if may_trap(node) else []).union(*filter(None, below))
        self._traps[node] = None if None in below or len(traps) > _MOST_TRAPS_TRACKED else traps

    def _insertion_points(self, node: Node, uses: list[Point]) -> Iterator[tuple[Point, list[Point]]]:
        """Points at which to compute the node, each with the uses that it serves."""
        common = common_dominator(uses)
        if common in uses or (
            self._can_run(node, common) and not self._is_better_in_arms(node, common, uses)
        ):
            yield common, uses
            return
        first_direct = min(
            (use.at for use in uses if use.region is common.region), default=len(common.region.block)
        )
        groups: dict[Region, list[Point]] = defaultdict(list)
        for use in uses:
            is_covered = use.outward(common.region.depth).at >= first_direct
            groups[common.region if is_covered else use.outward(common.region.depth + 1).region].append(use)
        for group in groups.values():
            yield from self._insertion_points(node, group)

    def _is_better_in_arms(self, node: Node, common: Point, uses: list[Point]) -> bool:
        depth = common.region.depth
        if not isinstance(common.statement, If) or self._first_run[node].dominates(common):
            return False
        if any(use.outward(depth) != common for use in uses) or not self.is_worth_hoisting(node):
            return False
        return len({use.region for use in uses if use.region.depth == depth + 1}) < 2

    def _can_run(self, node: Node, point: Point) -> bool:
        if self._ready[node] >= point.order:
            return False
        traps = self._traps[node]
        risks = [node] if traps is None else traps
        return all(self._first_run[risk].dominates(point) for risk in risks)

    def _named_at(self, node: Node, home: Point, is_shared: bool) -> tuple[Variable | None, Point]:
        """The author's name for the node, and the best point at or before its home."""
        names = self.names.get(node, [])
        before = [(at, name) for at, name in names if at.dominates(home) and self._ready[node] < at.order]
        borrowed = names[0][1] if names and is_shared else None  # from where the value is computed again
        # A name that is only that of part of a variable gives way to one of a whole variable.
        point, name = min(before, key=lambda x: x[1].storage == RESULT, default=(home, borrowed))
        if self.is_worth_hoisting(node):
            for loop in point.enclosing_loops():
                point = loop if self._can_run(node, loop) else point
        return name, point

    def can_stand_alone(self, node: Node) -> bool:
        """Whether the node may be computed apart from its users."""
        return True

    def is_worth_hoisting(self, node: Node) -> bool:
        """Whether the node is worth moving out of a loop, or into the arms of a branch."""
        return not node.op.moves

    def deserves_definition(self, node: Node, name: Variable | None, point: Point, uses: list[Point]) -> bool:
        """Whether to define the node at this point, rather than compute it inline at each of the uses."""
        return True
