"""Local scheduling: orders the values of each basic block so that fewer are live at once.

    a = sample(); b = sample(); c = sample(); t = a + b; u = t + c;   ->   a; b; t; c; u

A driver mostly keeps the order that it is given, and placement leaves what a rewrite made just before its
first use. Such a value moves up to where it frees as many registers as it takes. But a load that is used
at once hides less latency, so a block keeps its order unless its peak pressure falls.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rewriter.analysis.dominance import Point
from rewriter.analysis.placement import LeafDefinition, Placement
from rewriter.analysis.pressure import end_of_range, is_renaming, registers_for
from rewriter.analysis.speculation import may_trap
from rewriter.ir.node import Node
from rewriter.ir.skeleton import operands_of, results_of

_LEAST_SAVING = 2  # registers


class _Step(NamedTuple):
    """A definition, or else the statement at the point, with the values that it reads and writes."""

    point: Point
    definition: LeafDefinition | None
    reads: Sequence[Node]
    writes: Sequence[Node]

    @property
    def may_move(self) -> bool:
        if self.definition is None or self.definition.name:
            return False
        return not (self.definition.value.op.moves or may_trap(self.definition.value))


def reduce_pressure(placement: Placement) -> None:
    """Reorder the definitions of a finished placement."""
    blocks = list(_basic_blocks(placement))
    last_reads = {value: step.point for steps in blocks for step in steps for value in step.reads}
    born = {value: step.point for steps in blocks for step in steps for value in step.writes}
    for steps in blocks:
        if not any(step.may_move for step in steps):
            continue
        last = steps[-1].point
        values = {value for step in steps for value in (*step.reads, *step.writes)} & born.keys()
        sizes = {value: registers_for(value, placement.uniformity) for value in values}
        dying = {x for x in values if x in last_reads and end_of_range(born[x], last_reads[x]) <= last.order}
        block = _Block(steps, sizes, dying)
        eager = block.eager_order()
        if block.peak(eager) <= block.peak(steps) - _LEAST_SAVING:
            for step in steps:
                placement.definitions.pop(step.point, None)
            for step in reversed(eager):
                if step.definition:
                    placement.definitions[step.point].append(step.definition)


def _basic_blocks(placement: Placement) -> Iterator[list[_Step]]:
    """Yield the steps of each basic block, in the order of the text."""
    defined = {x.value for each in placement.definitions.values() for x in each if not is_renaming(x.value)}
    holders: dict[Node, list[Node]] = {}  # the values whose registers hold each node

    def held_in(nodes: Iterable[Node]) -> list[Node]:
        return list(dict.fromkeys(holder for node in nodes for holder in holders[node]))

    for node in placement.order:
        holders[node] = [node] if node in defined or not node.args else held_in(node.args)
    steps: list[_Step] = []
    for point in placement.body.points():
        for definition in reversed(placement.definitions.get(point, [])):
            writes = [definition.value] if definition.value in defined else []
            steps.append(_Step(point, definition, held_in(x for value in writes for x in value.args), writes))
        steps.append(_Step(point, None, held_in(operands_of(point.statement)), results_of(point.statement)))
        if point.region.inner[point.at] or point.at == len(point.region.block) - 1:
            yield steps
            steps = []


class _Block:
    """A basic block's steps, with the registers that each value takes, and the values that die in it."""

    def __init__(self, steps: Sequence[_Step], sizes: dict[Node, float], dying: set[Node]) -> None:
        self._steps, self._sizes, self._dying = steps, sizes, dying
        self._readers: dict[Node, list[int]] = defaultdict(list)
        for at, step in enumerate(steps):
            for value in step.reads:
                self._readers[value].append(at)

    def peak(self, steps: Sequence[_Step]) -> float:
        """The most registers that are live in this order, beyond those on entry."""
        unread, live, peak = self._unread(), 0.0, 0.0
        for step in steps:
            live += self._growth(step, unread)
            unread.subtract(step.reads)
            peak = max(peak, live)
        return peak

    def eager_order(self) -> list[_Step]:
        """The steps in their order, but for each that may move, which runs as soon as it adds no pressure."""
        steps, unread = self._steps, self._unread()
        unwritten = {value for step in steps for value in step.writes}
        ordered: dict[int, _Step] = {}
        pending: list[int] = []  # steps that the last ones may have made ready or free

        def run(at: int, point: Point) -> None:
            ordered[at] = steps[at]._replace(point=point)
            unread.subtract(steps[at].reads)
            unwritten.difference_update(steps[at].writes)
            touched = [*steps[at].writes, *(value for value in steps[at].reads if unread[value] == 1)]
            pending.extend(
                x for value in touched for x in reversed(self._readers[value]) if steps[x].may_move
            )

        for at, step in enumerate(steps):
            while pending:
                early = steps[due := pending.pop()]
                if (
                    due not in ordered
                    and unwritten.isdisjoint(early.reads)
                    and self._growth(early, unread) <= 0
                ):
                    run(due, step.point)
            if at not in ordered:
                run(at, step.point)
        return list(ordered.values())

    def _unread(self) -> Counter[Node]:
        return Counter({value: len(readers) for value, readers in self._readers.items()})

    def _growth(self, step: _Step, unread: Counter[Node]) -> float:
        freed = (value for value in step.reads if unread[value] == 1 and value in self._dying)
        return sum(self._sizes[x] for x in step.writes) - sum(self._sizes[x] for x in freed)
