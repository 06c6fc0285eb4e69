"""Writes structured statements as SPIR-V's blocks and merge instructions.

Each edge carries the definitions that reach it. Where edges meet and differ, there is an OpPhi.
"""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

from rewriter.analysis.dominance import Point, Region
from rewriter.ir.node import Node, filled
from rewriter.ir.program import BREAK, Comment, Copies, If, Jump, Loop, Name, Switch, Variable
from rewriter.ir.skeleton import blocks_of, jumps_out, leading_phis
from rewriter.ir.types import BOOL
from rewriter.spirv.errors import unwritable
from rewriter.spirv.hints import control_of
from rewriter.spirv.instruction import Id, Instruction
from rewriter.spirv.write.pool import literal_words
from rewriter.spirv.write.values import RELAXED_PRECISION, ValueWriter

_NEED_NO_CODE = (Copies, Name, Comment)


class _IncomingEdge(NamedTuple):
    source: Id
    reaching: dict[Variable | Node, Id]


class _BranchTarget(NamedTuple):
    """A block that is yet to be written."""

    label: Id
    edges: list[_IncomingEdge]


class ControlWriter:
    """The writer of branches, switches, loops and their phis.

    `write` writes the values that are placed at a point, and then its statement.
    """

    def __init__(self, values: ValueWriter, write: Callable[[Point], None]) -> None:
        self._values, self._blocks, self._write = values, values.blocks, write
        self._breaks: list[_BranchTarget] = []
        self._loops: list[tuple[_BranchTarget, _BranchTarget]] = []  # the merge and continue targets
        self._is_in_step = False

    def region(self, region: Region) -> None:
        """Write a region's statements, in a scope of their own."""
        with self._values.scope():
            self._statements(region, range(len(region.block)))

    def _statements(self, region: Region, positions: range) -> None:
        for at in positions:
            if self._blocks.current:
                self._write(Point(region, at))

    def jump(self, jump: Jump) -> None:
        """Write a `break` or a `continue`."""
        self._branch_to(self._target_of(jump))

    def branch(self, statement: If, arms: Sequence[Region]) -> None:
        """Write an `if`: as a selection construct, or as a plain exit from a loop."""
        condition = self._values.value(statement.condition)
        leaving = next(filter(self._only_leaves_loop, arms), None)
        if leaving and not statement.attributes:  # that needs no construct of its own
            (staying,), rest = [arm for arm in arms if arm is not leaving], self._new_target()
            targets = [self._target_of(leaving.block[-1]) if arm is leaving else rest for arm in arms]
            self._fork(arms, targets, leaving)
            self._blocks.terminate("BranchConditional", condition, *(target.label for target in targets))
            self._join(rest)
            self.region(staying)
            return
        merge = self._start_selection(statement.attributes)
        direct = next((arm for arm in reversed(arms) if self._only_copies(arm) and not _jump_of(arm)), None)
        targets = [merge if arm is direct else self._new_target() for arm in arms]
        self._fork(arms, targets, direct)
        self._blocks.terminate("BranchConditional", condition, *(target.label for target in targets))
        self._arms(arms, targets, [merge, merge], direct)
        self._join(merge, is_merge=True)

    def switch(self, statement: Switch, cases: Sequence[Region]) -> None:
        """Write a `switch` as a selection construct."""
        selector, merge = self._values.value(statement.selector), self._start_selection(statement.attributes)
        unentered = (x for before, x in zip([None, *cases], cases) if not before or _jump_of(before))
        direct = next((x for x in unentered if _jump_of(x) == BREAK and self._only_copies(x)), None)
        targets = [merge if case is direct else self._new_target() for case in cases]
        self._fork(cases, targets, direct)
        labels = {value: x.label for case, x in zip(statement.cases, targets) for value in case.labels}
        listed = [(*literal_words(x.type, x.value[0]), label) for x, label in labels.items() if x]
        self._blocks.terminate("Switch", selector, labels[None], *chain.from_iterable(listed))
        self._breaks.append(merge)
        self._arms(cases, targets, [*targets[1:], merge], direct)
        self._breaks.pop()
        self._join(merge, is_merge=True)

    def _fork(self, arms: Sequence[Region], targets: Sequence[_BranchTarget], direct: Region | None) -> None:
        """Add an edge to each target. The `direct` arm gets no block, so its edge makes its copies."""
        for arm, target in zip(arms, targets):
            before = dict(self._values.reaching)
            if arm is direct:
                with self._values.scope():
                    self._statements(arm, _before_jump(arm))
            self._edge_to(target)
            self._values.reaching = before

    def _arms(
        self,
        arms: Sequence[Region],
        starts: Sequence[_BranchTarget],
        ends: Sequence[_BranchTarget],
        direct: Region | None,
    ) -> None:
        for arm, start, end in zip(arms, starts, ends):
            if arm is not direct:
                self._join(start)
                self.region(arm)
                self._branch_to(end)

    def loop(self, loop: Loop, body: Region, step: Region) -> None:
        """Write a loop construct, with a phi in its header for each loop-carried value."""
        blocks = self._blocks
        again, merge, onward = self._new_target(), self._new_target(), self._new_target()
        self._branch_to(again)
        header = blocks.start(again.label)
        header.merge = Instruction("LoopMerge")
        carried = {phi.detail: blocks.pool.new_id() for phi in leading_phis(loop.body)}
        self._values.reaching.update(carried)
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

    def _step(self, step: Region, again: _BranchTarget, merge: _BranchTarget) -> None:
        count = len(step.block)
        at = next((at for at, statement in enumerate(step.block) if any(jumps_out([statement]))), count)
        with self._values.scope():
            self._statements(step, range(at))
            if not self._blocks.current:
                raise unwritable("the step of a loop never ends")
            if at == count:
                self._branch_to(again)
            else:
                self._last_test(Point(step, at), again, merge)

    def _last_test(self, point: Point, again: _BranchTarget, merge: _BranchTarget) -> None:
        """Write the test that ends a loop's step, as the back edge's conditional branch.

        Only a step's last branch may leave the loop, so what follows the test is written before it.
        """
        (step, at), test = point, point.statement
        self._values.define_at(point)
        if isinstance(test, If):
            arms = step.inner[at]
            leaving, staying = arms if _jump_of(arms[0]) else arms[::-1]
            remaining = (*leaving.block[:-1], *staying.block, *step.block[at + 1 :])
            if not _jump_of(leaving) or not all(isinstance(x, _NEED_NO_CODE) for x in remaining):
                raise unwritable("a loop's step would go on after its test")
            self._fork([leaving], [merge], leaving)
            self.region(staying)
            self._statements(step, range(at + 1, len(step.block)))
            condition, targets = test.condition, [merge if arm is leaving else again for arm in arms]
        else:  # it always leaves, but the back edge must be there
            self._edge_to(merge)
            condition, targets = filled(BOOL, True), [merge, again]
        self._edge_to(again)
        self._blocks.terminate(
            "BranchConditional", self._values.value(condition), *(x.label for x in targets)
        )

    def _only_copies(self, arm: Region) -> bool:
        """Whether an arm needs no instruction, except for a jump at its end."""
        placed = self._values.placement.definitions
        return all(
            isinstance(arm.block[at], _NEED_NO_CODE) and not placed.get(Point(arm, at))
            for at in _before_jump(arm)
        )

    def _only_leaves_loop(self, arm: Region) -> bool:
        jump = _jump_of(arm)
        return bool(
            jump and self._loops and self._target_of(jump) in self._loops[-1] and self._only_copies(arm)
        )

    def _target_of(self, jump: object) -> _BranchTarget:
        return self._breaks[-1] if jump == BREAK else self._loops[-1][1]

    def _new_target(self) -> _BranchTarget:
        return _BranchTarget(self._blocks.pool.new_id(), [])

    def _start_selection(self, attributes: str) -> _BranchTarget:
        self._blocks.leave_loop_header()
        merge = self._new_target()
        self._blocks.open.merge = Instruction("SelectionMerge", (merge.label, *control_of(attributes)))
        return merge

    def _edge_to(self, target: _BranchTarget) -> None:
        target.edges.append(_IncomingEdge(self._blocks.open.label, dict(self._values.reaching)))

    def _branch_to(self, target: _BranchTarget) -> None:
        if self._blocks.current:
            self._edge_to(target)
            self._blocks.terminate("Branch", target.label)

    def _join(self, target: _BranchTarget, is_merge: bool = False) -> None:
        block, edges = self._blocks.start(target.label), target.edges
        block.is_merge, self._values.reaching = is_merge, {}
        # Every block of a step must lead to its end, even one that never runs.
        if not edges and not self._is_in_step:
            self._blocks.terminate("Unreachable")
        for key in dict.fromkeys(key for edge in edges for key in edge.reaching):
            first, *others = (edge.reaching.get(key) for edge in edges)
            if first is None or any(other != first for other in others):
                block.phis.append(self._phi(key, edges, first := self._blocks.pool.new_id()))
            self._values.reaching[key] = first

    def _phi(self, key: Variable | Node, edges: Sequence[_IncomingEdge], id_: Id) -> Instruction:
        pool = self._blocks.pool
        if (key if isinstance(key, Variable) else key.detail).precision:
            self._blocks.decorate(id_, RELAXED_PRECISION)
        pairs = [
            x for edge in edges for x in (edge.reaching.get(key) or pool.undefined(key.type), edge.source)
        ]
        return Instruction("Phi", tuple(pairs), pool.type(key.type), id_)


def _jump_of(arm: Region) -> Jump | None:
    """Return the jump that the arm ends with, if any."""
    return arm.block[-1] if arm.block and isinstance(arm.block[-1], Jump) else None


def _before_jump(arm: Region) -> range:
    return range(len(arm.block) - bool(_jump_of(arm)))
