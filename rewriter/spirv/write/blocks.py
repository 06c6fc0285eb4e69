"""The basic blocks of a function that is being written.

Instructions are emitted freely, and those that turn out to be unused are left out at the end.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rewriter.spirv.debug import Location
from rewriter.spirv.grammar import DECORATIONS
from rewriter.spirv.instruction import Id, Instruction
from rewriter.spirv.write.pool import Pool

# Why an instruction stays.
IF_USED, ALWAYS, IF_COMPUTED = range(3)  # the last is for debug information, which keeps nothing alive


class Emitted(NamedTuple):
    instruction: Instruction
    stays: int
    location: Location


class OpenBlock:
    def __init__(self, label: Id) -> None:
        self.label = label
        self.variables: list[Instruction] = []  # of the first block
        self.phis: list[Instruction] = []
        self.body: list[Emitted] = []
        self.merge: Instruction | None = None
        self.is_merge = False  # of some construct


def decoration(name: str, *operands: int) -> Instruction:
    """One that has no target yet."""
    return Instruction("Decorate", (DECORATIONS[name], *operands))


class Blocks:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.all: list[OpenBlock] = []
        self.current: OpenBlock | None = None  # None after a terminator
        self.location = Location()
        self.decorations: dict[int, dict[Instruction, None]] = defaultdict(dict)

    @property
    def open(self) -> OpenBlock:
        assert self.current is not None
        return self.current

    def start(self, label: Id) -> OpenBlock:
        self.current = OpenBlock(label)
        self.all.append(self.current)
        return self.current

    def emit(self, name: str, operands: Sequence[int], type_id: int = 0, stays: int = ALWAYS) -> Id:
        result = self.pool.new_id() if type_id else Id(0)
        self.open.body.append(
            Emitted(Instruction(name, tuple(operands), type_id, result), stays, self.location)
        )
        return result

    def terminate(self, name: str, *operands: int) -> None:
        self.emit(name, operands)
        self.current = None

    def leave_loop_header(self) -> None:
        """A loop's header can end only with a plain branch, so anything else needs a block of its own."""
        if self.open.merge:
            label = self.pool.new_id()
            self.terminate("Branch", label)
            self.start(label)

    def decorate(self, id_: int, mark: Instruction) -> None:
        self.decorations[id_][mark] = None

    def is_decorated(self, id_: int, mark: Instruction) -> bool:
        return mark in self.decorations.get(id_, ())

    def instructions(self) -> Iterator[Instruction]:
        unused = self._unused()
        for block in self.all:
            yield Instruction("Label", result=block.label)
            yield from (x for x in (*block.variables, *block.phis) if x.result not in unused)
            shown = Location()
            for emitted in block.body:
                instruction, stays, location = emitted
                if instruction.result in unused or (
                    stays == IF_COMPUTED and not unused.isdisjoint(instruction.mentions())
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
        optional |= {x.instruction.result: x.instruction for x in emitted if x.stays == IF_USED}
        pending = [x.instruction for x in emitted if x.stays == ALWAYS]
        while pending:
            pending += [optional.pop(id_) for id_ in pending.pop().mentions() if id_ in optional]
        return set(optional)
