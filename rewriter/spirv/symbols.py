"""The IR's variables and functions that stand for something in a module, and so can be written back."""

from collections.abc import Sequence
from typing import NamedTuple

from rewriter.ir.node import Node
from rewriter.ir.operator import Operator
from rewriter.ir.program import RESULT, UNKNOWN, Effects, Function, Variable
from rewriter.ir.types import Type
from rewriter.spirv.instruction import Instruction

_DONT_INLINE = 2  # among a function's control flags


class BlockMember(NamedTuple):
    """One member of a block, as if it were a variable. `depth` counts the arrays around the block."""

    position: int
    depth: int


class StaticUse(NamedTuple):
    """A use of a variable, or of one member of a block, that matters even in code that has no effect."""

    id: int  # of the variable
    member: BlockMember | None
    place: Node


class ModuleVariable(Variable):
    """A global or a parameter. With a storage class, its id is a pointer to it, and otherwise its value."""

    def __init__(self, id_: int, type_: Type, storage: str, storage_class: str | None = None) -> None:
        super().__init__(f"%{id_}", type_, storage)
        self.id, self.storage_class = id_, storage_class
        self.member: BlockMember | None = None
        self.is_non_uniform = False  # a pointer parameter whose resource may differ between invocations


class Callee(Function):
    """Anything that a `Call` read from SPIR-V can call: a function or an opaque instruction."""

    def __init__(self, name: str, returns: Variable, effects: Effects = UNKNOWN) -> None:
        super().__init__(name, returns, effects)
        self.pointer_types: dict[int, int] = {}  # of the arguments that are places, by position


class ModuleFunction(Callee):
    """A function of the module."""

    def __init__(self, name: str, instructions: Sequence[Instruction], returns: Variable) -> None:
        super().__init__(name, returns)
        self.instructions = instructions
        self.id = instructions[0].result
        self.forbids_inlining = bool(instructions[0].operands[0] & _DONT_INLINE)
        self.static_uses: list[StaticUse] = []  # that it or a function that it calls makes

    @property
    def has_blocks(self) -> bool:
        """Whether it has a body. An imported function has none."""
        return any(x.name == "Label" for x in self.instructions)


class OpaqueInstruction(Callee):
    """An instruction that is not in the operator table. A call's arguments fill its holes."""

    def __init__(
        self,
        template: Instruction,
        holes: Sequence[int],
        decorations: Sequence[Instruction],
        returns: Type,
        effects: Effects,
    ) -> None:
        super().__init__(template.name, Variable("", returns, RESULT), effects)
        self.template, self.holes, self.decorations = template, holes, decorations

    def variant(self, op: Operator, count: int, returns: Type) -> "OpaqueInstruction":
        from rewriter.spirv.intrinsics import template_of

        template, holes = template_of(op, count)
        if (template.name, template.operands, returns) == (
            self.name,
            self.template.operands,
            self.returns.type,
        ):
            return self
        variant = OpaqueInstruction(template, holes, self.decorations, returns, self.effects)
        variant.kind = self.kind
        return variant
