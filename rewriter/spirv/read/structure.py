"""Reads a function's blocks as structured statements, by their merge instructions.

Each phi becomes a local that every edge stores to. mem2reg then makes the IR's own phis of them.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from rewriter.ir.node import Node, constant, filled
from rewriter.ir.program import (
    BREAK,
    CONTINUE,
    LOCAL,
    Case,
    If,
    Load,
    Loop,
    Return,
    Statement,
    Store,
    Switch,
    Variable,
    result,
)
from rewriter.ir.types import BOOL, VOID
from rewriter.spirv.errors import unsupported
from rewriter.spirv.float_controls import FloatControls
from rewriter.spirv.hints import attributes_of
from rewriter.spirv.instruction import Instruction
from rewriter.spirv.read.blocks import BasicBlock, basic_blocks
from rewriter.spirv.read.instructions import InstructionReader
from rewriter.spirv.read.program import Program
from rewriter.spirv.symbols import ModuleFunction
from rewriter.support.bailout import UNSUPPORTED, Bailout

DEEPEST_NESTING = 256


class _SwitchState:
    def __init__(self, merge: int, labels: Sequence[int]) -> None:
        self.merge, self.labels = merge, labels
        self.falls_into: set[int] = set()  # from the case being read
        self.leaves_loop: Node | None = None  # a flag, since `break` leaves only the switch


class _Exits(NamedTuple):
    """The labels that end the blocks being read. 0 is none."""

    end: int = 0  # which is reached by running off the end
    loop_merge: int = 0
    loop_continue: int = 0
    switch: _SwitchState | None = None  # if it is inside the loop

    def jumps_to(self, label: int) -> bool:
        targets = (self.loop_merge, self.loop_continue, self.switch and self.switch.merge)
        return label != self.end and label in targets


class FunctionReader(InstructionReader):
    """The top layer of the reader, which turns a function's CFG into structured statements."""

    def __init__(self, program: Program, function: ModuleFunction, controls: FloatControls) -> None:
        super().__init__(program, function, controls)
        self._returns = function.returns.type
        self._blocks = basic_blocks(function.instructions)
        self._phis = {
            x: self.new_local(x, x.type).leaf for block in self._blocks.values() for x in block.phis
        }
        self._reached: set[int] = set()
        self._visited: set[int] = set()
        self._depth = 0

    def body(self) -> list[Statement]:
        """Read the function, and return its statements."""
        self._run_from(next(iter(self._blocks)), _Exits())
        return self.block

    @contextmanager
    def _nested(self) -> Iterator[list[Statement]]:
        if self._depth == DEEPEST_NESTING:
            raise Bailout(
                UNSUPPORTED, f"its control flow is nested over {DEEPEST_NESTING} deep", word=self.current.word
            )
        outer, self.block, self._depth = self.block, [], self._depth + 1
        yield self.block
        self.block, self._depth = outer, self._depth - 1

    def _run_from(self, label: int | None, exits: _Exits) -> None:
        while label:
            block = self._blocks[label]
            is_loop = block.merge and block.merge.name == "LoopMerge"
            label = self._go(self._loop(block) if is_loop else self._basic_block(block, exits), exits)

    def _go(self, label: int | None, exits: _Exits) -> int | None:
        """Goes to a label whose phis are set. Returns it if it is simply the next block."""
        switch = exits.switch
        if label is None or label == exits.end:
            pass
        elif switch and label == switch.merge:
            self.block.append(BREAK)
        elif label == exits.loop_continue:
            self.block.append(CONTINUE)
        elif label == exits.loop_merge:
            if switch:
                switch.leaves_loop = switch.leaves_loop or Variable("", BOOL, LOCAL).leaf
                self.block.append(Store(switch.leaves_loop, filled(BOOL, True)))
            self.block.append(BREAK)
        elif switch and label in switch.labels and not exits.end:
            switch.falls_into.add(label)
        else:
            return label
        return None

    def _edge(self, source: BasicBlock, label: int) -> int:
        self._reached.add(label)
        for phi in self._blocks[label].phis:
            self.current = phi
            values = dict(zip(phi.operands[1::2], phi.operands[::2]))
            if source.label not in values:
                raise self.malformed(f"has no value for the block %{source.label}")
            place = self._phis[phi]
            self.block.append(Store(place, self.value(values[source.label], place.type)))
        return label

    def _arm(self, source: BasicBlock, label: int, exits: _Exits) -> list[Statement]:
        with self._nested() as arm:
            self._run_from(self._go(self._edge(source, label), exits), exits)
        return arm

    def _basic_block(self, block: BasicBlock, exits: _Exits) -> int | None:
        """Returns the label to go to next."""
        if block.label in self._visited:
            raise unsupported("control flow that is not structured", self.current.word)
        self._visited.add(block.label)
        for phi in block.phis:
            self.current, place = phi, self._phis[phi]
            value = result(place.type, place.detail.precision)
            self.block.append(Load(value, place))
            self.define(value)
        for instruction in block.body:
            self.read(instruction)
        outer, count, location = self.block, len(self.block), self._location
        following = self._terminator(block, exits)
        self.starts += [(statement, location, block.terminator.word) for statement in outer[count:]]
        return following

    def _terminator(self, block: BasicBlock, exits: _Exits) -> int | None:
        self.current = block.terminator
        selection = block.merge if block.merge and block.merge.name == "SelectionMerge" else None
        match block.terminator.name, block.terminator.operands:
            case "Branch", (label,):
                return self._edge(block, label)
            case "BranchConditional", (condition, yes, no, *_):
                return self._branch(block, self.value(condition, BOOL), yes, no, selection, exits)
            case "Switch", _ if selection:
                return self._switch(block, selection, exits)
            case "Switch", _:
                raise unsupported("control flow that is not structured", self.current.word)
            case "Return", _ if self._returns == VOID:
                self.block.append(Return(None))
            case "Return", _:
                raise self.malformed("lacks the function's result")
            case "ReturnValue", (returned,):
                self.block.append(Return(self.value(returned, self._returns)))
            case _:
                self.pass_through()
        return None

    def _branch(
        self,
        block: BasicBlock,
        condition: Node,
        yes: int,
        no: int,
        selection: Instruction | None,
        exits: _Exits,
    ) -> int | None:
        if selection:
            merge, inside = selection.operands[0], exits._replace(end=selection.operands[0])
            then, hints = self._arm(block, yes, inside), attributes_of(selection.operands[1:], False)
            statements = then if yes == no else [If(condition, then, self._arm(block, no, inside), hints)]
            self.block += statements
            return merge if merge in self._reached else None
        if yes == no:
            return self._edge(block, yes)
        if exits.jumps_to(no):
            self.block.append(If(condition, [], self._arm(block, no, exits)))
            return self._edge(block, yes)
        if exits.jumps_to(yes):
            self.block.append(If(condition, self._arm(block, yes, exits), []))
            return self._edge(block, no)
        self.block.append(If(condition, self._arm(block, yes, exits), self._arm(block, no, exits)))
        return None

    def _loop(self, header: BasicBlock) -> int | None:
        assert header.merge is not None
        merge, continue_target, *control = header.merge.operands
        inside = _Exits(continue_target, merge, continue_target)
        with self._nested() as body:
            self._run_from(self._go(self._basic_block(header, inside), inside), inside)
        with self._nested() as step:
            if continue_target in self._reached and continue_target != header.label:
                self._run_from(continue_target, _Exits(header.label, merge))
        self.block.append(Loop(body, step, "for", object(), attributes_of(control, True)))
        return merge if merge in self._reached else None

    def _switch(self, header: BasicBlock, selection: Instruction, exits: _Exits) -> int | None:
        selector, merge = self.value(header.terminator.operands[0]), selection.operands[0]
        if not (selector.type.is_scalar and selector.type.is_integer):
            raise unsupported("a selector of this type", self.current.word)
        labels: dict[int, list[Node | None]] = {}
        for number, label in header.cases():
            labels.setdefault(label, []).append(None if number is None else constant(selector.type, [number]))
        switch = _SwitchState(
            merge, [x for x in labels if x not in (merge, exits.loop_merge, exits.loop_continue)]
        )
        inside = exits._replace(end=0, switch=switch)
        bodies, following = {}, {}
        for label in switch.labels:
            self._edge(header, label)
        for label in labels:
            if label in switch.labels:
                with self._nested() as bodies[label]:
                    self._run_from(label, inside)
            else:
                bodies[label] = self._arm(header, label, inside)
            following[label], switch.falls_into = switch.falls_into, set()
        order = self._in_fallthrough_order(following)
        statement = Switch(
            selector,
            tuple(Case(tuple(labels[label]), bodies[label]) for label in order),
            attributes_of(selection.operands[1:], False),
        )
        self._leaving_loop(statement, switch.leaves_loop, exits)
        return merge if merge in self._reached else None

    def _in_fallthrough_order(self, following: dict[int, set[int]]) -> list[int]:
        entered = [label for labels in following.values() for label in labels]
        order: list[int] = []
        for label in (x for x in following if x not in entered):
            order.append(label)
            while len(following[order[-1]]) == 1 and len(order) <= len(following):
                order += following[order[-1]]
        if sorted(order) != sorted(following) or any(len(labels) > 1 for labels in following.values()):
            raise unsupported("control flow that is not structured", self.current.word)
        return order

    def _leaving_loop(self, switch: Switch, flag: Node | None, exits: _Exits) -> None:
        if flag is None:
            self.block.append(switch)
            return
        with self._nested() as leave:
            self._go(exits.loop_merge, exits._replace(end=0))
        is_set = result(BOOL)
        self.block += [Store(flag, filled(BOOL, False)), switch, Load(is_set, flag), If(is_set, leave, [])]
