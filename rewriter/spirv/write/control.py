"""Writes the skeleton as structured blocks.

Each edge carries what has been set on the way to it. Where edges meet and differ, there is an OpPhi.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rewriter.ir.node import Node
from rewriter.ir.program import BREAK, Comment, Copies, If, Jump, Loop, Name, Switch, Variable
from rewriter.ir.regions import Point, Region
from rewriter.ir.skeleton import blocks_of, jumps_out, leading_phis
from rewriter.ir.types import BOOL
from rewriter.spirv.faults import unwritable
from rewriter.spirv.hints import control_of
from rewriter.spirv.instruction import Id, Instruction
from rewriter.spirv.write.pool import literal_words
from rewriter.spirv.write.values import RELAXED_PRECISION, ValueWriter

_PASSIVE = (Copies, Name, Comment)


class _Edge(NamedTuple):
    source: Id
    flow: dict[Variable | Node, Id]


class _Target(NamedTuple):
    """A block that is yet to be written."""

    label: Id
    edges: list[_Edge]


class ControlWriter:
    """`write` writes the values that are placed at a point, and then its statement."""

    def __init__(self, values: ValueWriter, write: Callable[[Point], None]) -> None:
        self._values, self._blocks, self._write = values, values.blocks, write
        self._breaks: list[_Target] = []
        self._loops: list[tuple[_Target, _Target]] = []  # each with its merge and its continue target
        self._is_in_step = False

    def region(self, region: Region, end: int | None = None) -> None:
        with self._values.scope():
            self._statements(region, range(len(region.block))[:end])

    def _statements(self, region: Region, positions: range) -> None:
        for at in positions:
            if self._blocks.current:
                self._write(Point(region, at))

    def jump(self, jump: Jump) -> None:
        self._branch_to(self._target_of(jump))

    def branch(self, statement: If, arms: Sequence[Region]) -> None:
        condition = self._values.value(statement.condition)
        leaving = [x for x in arms if self._only_leaves_loop(x) and not statement.attributes]
        if leaving:  # that needs no construct of its own
            target, rest = self._target_of(leaving[0].block[-1]), self._new_target()
            self._edge_through(leaving[0], target, end=-1)
            self._edge_to(rest)
            labels = [target.label if arm is leaving[0] else rest.label for arm in arms]
            self._blocks.terminate("BranchConditional", condition, *labels)
            self._join(rest)
            self.region(arms[arms[0] is leaving[0]])
            return
        merge = self._start_selection(statement.attributes)
        direct = next((arm for arm in reversed(arms) if self._only_copies(arm)), None)
        targets = [merge if arm is direct else self._new_target() for arm in arms]
        for arm, target in zip(arms, targets):
            self._edge_through(arm, target, end=None if arm is direct else 0)
        self._blocks.terminate("BranchConditional", condition, *(target.label for target in targets))
        for arm, target in zip(arms, targets):
            if arm is not direct:
                self._join(target)
                self.region(arm)
                self._branch_to(merge)
        self._join(merge, is_merge=True)

    def switch(self, statement: Switch, cases: Sequence[Region]) -> None:
        selector, type_ = self._values.value(statement.selector), statement.selector.type
        merge = self._start_selection(statement.attributes)
        entered_once = (
            x for before, x in zip([None, *cases], cases) if not before or BREAK in before.block[-1:]
        )
        direct = next((x for x in entered_once if BREAK in x.block[-1:] and self._only_copies(x, -1)), None)
        targets = [merge if case is direct else self._new_target() for case in cases]
        labels: list[int] = []
        for case, region, target in zip(statement.cases, cases, targets):
            self._edge_through(region, target, end=-1 if region is direct else 0)
            labels += [
                x
                for label in case.labels
                if label
                for x in (*literal_words(type_, label.value[0]), target.label)
            ]
        default = next(target for case, target in zip(statement.cases, targets) if None in case.labels)
        self._blocks.terminate("Switch", selector, default.label, *labels)
        self._breaks.append(merge)
        for region, target, following in zip(cases, targets, [*targets[1:], merge]):
            if region is not direct:
                self._join(target)
                self.region(region)
                self._branch_to(following)
        self._breaks.pop()
        self._join(merge, is_merge=True)

    def loop(self, loop: Loop, body: Region, step: Region) -> None:
        blocks = self._blocks
        again, merge, onward = self._new_target(), self._new_target(), self._new_target()
        self._branch_to(again)
        header = blocks.start(again.label)
        header.merge = Instruction("LoopMerge")
        carried = {phi.detail: blocks.pool.new_id() for phi in leading_phis(loop.body)}
        self._values.flow.update(carried)
        self._breaks.append(merge)
        self._loops.append((merge, onward))
        self.region(body)
        outer, self._is_in_step = self._is_in_step, True
        # The last block of the body can serve as the continue target.
        is_straight = not any(blocks_of(x) and not any(jumps_out([x])) for x in loop.step)
        if blocks.current and not (onward.edges or blocks.open.is_merge) and is_straight:
            continue_label = blocks.open.label
            self._step(step, again, merge)
        else:
            continue_label = onward.label
            self._branch_to(onward)
            self._join(onward)
            if onward.edges:
                self._step(step, again, merge)
            else:
                self._branch_to(again)
        self._is_in_step = outer
        self._breaks.pop()
        self._loops.pop()
        header.merge = Instruction("LoopMerge", (merge.label, continue_label, *control_of(loop.attributes)))
        header.phis += [self._phi(variable, again.edges, id_) for variable, id_ in carried.items()]
        self._join(merge, is_merge=True)

    def _step(self, step: Region, again: _Target, merge: _Target) -> None:
        """Only its last branch may leave the loop, so what follows a test is done before it."""
        values, count = self._values, len(step.block)
        at = next((at for at, statement in enumerate(step.block) if any(jumps_out([statement]))), count)
        with values.scope():
            self._statements(step, range(at))
            if not self._blocks.current:
                raise unwritable("the step of a loop never ends")
            if at == count:
                self._branch_to(again)
                return
            values.define_at(Point(step, at))
            test = step.block[at]
            if not isinstance(test, If):
                self._edge_to(merge)
                self._edge_to(again)
                self._blocks.terminate(
                    "BranchConditional", self._blocks.pool.constant(BOOL, (False,)), again.label, merge.label
                )
                return
            arms = step.inner[at]
            leaving, staying = arms if BREAK in test.then[-1:] else arms[::-1]
            passive = (*leaving.block[:-1], *staying.block, *step.block[at + 1 :])
            if BREAK not in leaving.block[-1:] or not all(isinstance(x, _PASSIVE) for x in passive):
                raise unwritable("a loop's step would go on after its test")
            self._edge_through(leaving, merge, end=-1)
            self.region(staying)
            self._statements(step, range(at + 1, count))
            self._edge_to(again)
            labels = [merge.label if arm is leaving else again.label for arm in arms]
            self._blocks.terminate("BranchConditional", values.value(test.condition), *labels)

    def _only_copies(self, arm: Region, end: int | None = None) -> bool:
        """Whether it needs no instruction."""
        placed = self._values.schedule.definitions
        return all(
            isinstance(x, _PASSIVE) and not placed.get(Point(arm, at)) for at, x in enumerate(arm.block[:end])
        )

    def _only_leaves_loop(self, arm: Region) -> bool:
        ends_in_jump = bool(arm.block) and isinstance(arm.block[-1], Jump) and bool(self._loops)
        return (
            ends_in_jump and self._target_of(arm.block[-1]) in self._loops[-1] and self._only_copies(arm, -1)
        )

    def _target_of(self, jump: object) -> _Target:
        return self._breaks[-1] if jump == BREAK else self._loops[-1][1]

    def _new_target(self) -> _Target:
        return _Target(self._blocks.pool.new_id(), [])

    def _start_selection(self, attributes: str) -> _Target:
        self._blocks.leave_loop_header()
        merge = self._new_target()
        self._blocks.open.merge = Instruction("SelectionMerge", (merge.label, *control_of(attributes)))
        return merge

    def _edge_to(self, target: _Target) -> None:
        target.edges.append(_Edge(self._blocks.open.label, dict(self._values.flow)))

    def _edge_through(self, arm: Region, target: _Target, end: int | None) -> None:
        """An edge from the open block, which also makes the copies of an arm."""
        before = dict(self._values.flow)
        self.region(arm, end)
        self._edge_to(target)
        self._values.flow = before

    def _branch_to(self, target: _Target) -> None:
        if self._blocks.current:
            self._edge_to(target)
            self._blocks.terminate("Branch", target.label)

    def _join(self, target: _Target, is_merge: bool = False) -> None:
        block, edges = self._blocks.start(target.label), target.edges
        block.is_merge, self._values.flow = is_merge, {}
        # Every block of a step must lead to its end, even one that never runs.
        if not edges and not self._is_in_step:
            self._blocks.terminate("Unreachable")
        for key in dict.fromkeys(key for edge in edges for key in edge.flow):
            first, *others = (edge.flow.get(key) for edge in edges)
            if first is None or any(other != first for other in others):
                block.phis.append(self._phi(key, edges, first := self._blocks.pool.new_id()))
            self._values.flow[key] = first

    def _phi(self, key: Variable | Node, edges: Sequence[_Edge], id_: Id) -> Instruction:
        pool = self._blocks.pool
        if (key if isinstance(key, Variable) else key.detail).precision:
            self._blocks.decorate(id_, RELAXED_PRECISION)
        pairs = [x for edge in edges for x in (edge.flow.get(key) or pool.undefined(key.type), edge.source)]
        return Instruction("Phi", tuple(pairs), pool.type(key.type), id_)
