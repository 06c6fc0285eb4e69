"""The basic blocks of a function that is being written.

Instructions are emitted freely, and those that turn out to be unused are left out at the end.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rewriter.spirv.debug import DebugLocation
from rewriter.spirv.grammar import DECORATIONS
from rewriter.spirv.instruction import Id, Instruction
from rewriter.spirv.write.pool import Pool

# When an instruction is live.
IF_USED, ALWAYS = 0, 1
IF_COMPUTED = 2  # for debug information, which keeps nothing alive


class EmittedInstruction(NamedTuple):
    """An instruction in a block's body, with its source location and the rule for whether it is live."""

    instruction: Instruction
    liveness: int
    location: DebugLocation


class OpenBlock:
    """A basic block that is being written."""

    def __init__(self, label: Id) -> None:
        self.label = label
        self.variables: list[Instruction] = []  # of the first block
        self.phis: list[Instruction] = []
        self.body: list[EmittedInstruction] = []
        self.handles: dict[int, Id] = {}  # its own copy of each handle that it uses
        self.merge: Instruction | None = None
        self.is_merge = False  # of some construct


def decoration(name: str, *operands: int) -> Instruction:
    """Return an OpDecorate that has no target yet."""
    return Instruction("Decorate", (DECORATIONS[name], *operands))


class BlockBuilder:
    """A builder for one function's basic blocks and decorations."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.all: list[OpenBlock] = []
        self.current: OpenBlock | None = None  # None after a terminator
        self.location = DebugLocation()
        self.decorations: dict[int, dict[Instruction, None]] = defaultdict(dict)
        self._handles: dict[int, Instruction] = {}  # those that can be computed again

    @property
    def open(self) -> OpenBlock:
        """The block being written, which must not have been terminated."""
        assert self.current is not None
        return self.current

    def start(self, label: Id) -> OpenBlock:
        """Begin a new block, and make it the current one."""
        self.current = OpenBlock(label)
        self.all.append(self.current)
        return self.current

    def emit(self, name: str, operands: Sequence[int], type_id: int = 0, liveness: int = ALWAYS) -> Id:
        """Append an instruction, and return its result id, which is 0 if it has no type.

        One that is live `IF_USED` must give the same value wherever it is repeated.
        """
        result = self.pool.new_id() if type_id else Id(0)
        instruction = Instruction(name, tuple(map(self._in_this_block, operands)), type_id, result)
        self.open.body.append(EmittedInstruction(instruction, liveness, self.location))
        if liveness == IF_USED and self.pool.types.is_handle(type_id):
            self._handles[result], self.open.handles[result] = instruction, result
        return result

    def _in_this_block(self, operand: int) -> int:
        """Rematerialise a handle that comes from another block, since SPIR-V lets none leave its own."""
        if type(operand) is not Id or operand not in self._handles:
            return operand
        copies, original = self.open.handles, self._handles[operand]
        if operand not in copies:
            copies[operand] = self.emit(original.name, original.operands, original.type, IF_USED)
        self.decorations[copies[operand]] |= self.decorations[operand]
        return copies[operand]

    def terminate(self, name: str, *operands: int) -> None:
        """End the current block with a terminator."""
        self.emit(name, operands)
        self.current = None

    def leave_loop_header(self) -> None:
        """Branch to a new block if this is a loop's header, which must end in a plain branch."""
        if self.open.merge:
            label = self.pool.new_id()
            self.terminate("Branch", label)
            self.start(label)

    def decorate(self, id_: int, annotation: Instruction) -> None:
        """Give an id a decoration, unless it has it already."""
        self.decorations[id_][annotation] = None

    def is_decorated(self, id_: int, annotation: Instruction) -> bool:
        """Whether an id has been given a decoration."""
        return annotation in self.decorations.get(id_, ())

    def instructions(self) -> Iterator[Instruction]:
        """Yield the instructions of all the blocks, without dead ones and with debug locations."""
        unused = self._unused()
        for block in self.all:
            yield Instruction("Label", result=block.label)
            yield from (x for x in (*block.variables, *block.phis) if x.result not in unused)
            shown = DebugLocation()
            for emitted in block.body:
                instruction, liveness, location = emitted
                if instruction.result in unused or (
                    liveness == IF_COMPUTED and not unused.isdisjoint(instruction.mentions())
                ):
                    continue
                for wanted, given in zip(location, shown):
                    if wanted and wanted != given:
                        yield wanted._replace(result=self.pool.new_id()) if wanted.type else wanted
                shown = location
                if emitted is block.body[-1] and block.merge:
                    yield block.merge
                yield instruction

    def _unused(self) -> set[int]:
        optional = {x.result: x for block in self.all for x in (*block.variables, *block.phis)}
        emitted = [x for block in self.all for x in block.body]
        optional |= {x.instruction.result: x.instruction for x in emitted if x.liveness == IF_USED}
        pending = [x.instruction for x in emitted if x.liveness == ALWAYS]
        while pending:
            pending += [optional.pop(id_) for id_ in pending.pop().mentions() if id_ in optional]
        return set(optional)
