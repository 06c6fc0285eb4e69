"""What each id in a function stands for, and the instructions that are passed through as calls."""

from collections.abc import Sequence

from rewriter.ir.node import Head, Node, apply
from rewriter.ir.operators.structure import VERBATIM
from rewriter.ir.places import variable_of
from rewriter.ir.program import (
    BUFFER,
    BY_NAME,
    BY_REFERENCE,
    IN,
    INPUT,
    PURE,
    SHARED,
    Call,
    Effects,
    Statement,
    result,
)
from rewriter.ir.types import VOID, Type
from rewriter.spirv.errors import Malformed, unsupported
from rewriter.spirv.instruction import Id, Instruction
from rewriter.spirv.module import Decorations
from rewriter.spirv.operations import NON_UNIFORM
from rewriter.spirv.read.effects import effects_of, ends_invocation, inspects_bits, kind_of
from rewriter.spirv.read.program import Program
from rewriter.spirv.read.variables import Place, SplitBlock
from rewriter.spirv.symbols import OpaqueInstruction
from rewriter.spirv.types import precision_of

Operand = Node | Place | SplitBlock


class OperandReader:
    """The base layer of the reader, which resolves ids to values and pointers.

    `current` is the instruction being read, which errors name.
    """

    def __init__(self, program: Program, header: Instruction) -> None:
        self.program, self.module, self.types = program, program.module, program.types
        self.block: list[Statement] = []
        self.current = header
        self.locals: dict[int, Operand] = {}
        self._first_word = next(iter(self.module.functions.values()))[0].word

    @property
    def decorations(self) -> Decorations:
        """The decorations of the current instruction's result."""
        return self.module.decorations.get(self.current.result, {})

    @property
    def result_type(self) -> Type:
        """The IR type of the current instruction's result."""
        return self.types.of(self.current.type, self.current)

    def malformed(self, message: str) -> Malformed:
        """Return an error about the current instruction."""
        return Malformed(f"{self.current.title} {message}", self.current.word)

    def is_global(self, id_: int) -> bool:
        """Whether the id is defined before the first function.

        An id with no definition is the result of an unknown instruction, and those are in functions.
        """
        return id_ in self.module.definitions and self.module.definitions[id_].word < self._first_word

    def operand(self, id_: int) -> Operand:
        """Return the value or the pointer that an id stands for."""
        if id_ in self.locals:
            return self.locals[id_]
        definition = self.module.definitions.get(id_)
        if definition is None or (definition.type and self.types.of(definition.type, definition) == VOID):
            raise unsupported(f"%{id_} as a value", self.current.word)
        if not definition.type or definition.name == "Function":
            raise self.malformed(f"uses %{id_}, which is not a value")
        if not self.is_global(id_):
            raise self.malformed(f"uses %{id_} where it has not been computed")
        if definition.name == "Variable":
            return self.program.variables.pointer_of(definition)
        return self.program.constants.value_of(definition)

    def value(self, id_: int, expected: Type | None = None) -> Node:
        """Return an id as a value, and check its type if one is expected."""
        operand = self.operand(id_)
        value = operand if isinstance(operand, Node) else self._address(id_)
        if expected and value.type != expected:
            raise self.malformed(f"uses %{id_}, which has the wrong type")
        return value

    def define(self, value: Node) -> None:
        """Bind the current instruction's result id to a value."""
        if value.type != self.result_type:
            raise self.malformed("does not give a value of its type")
        self.locals[self.current.result] = non_uniform(value) if NON_UNIFORM in self.decorations else value

    def pass_through(self, effects: Effects | None = None) -> None:
        """Append the current instruction as an opaque call."""
        instruction = self.current
        effects = effects or effects_of(instruction, self.program)
        intrinsic, holes = self.intrinsic() if effects.is_pure else (None, None)
        if value := self._call(instruction, effects, list(self.decorations.values()), intrinsic, holes):
            self.locals[instruction.result] = value

    def intrinsic(self) -> tuple[Head, tuple[int, ...]] | tuple[None, None]:
        """Return what rules see the current instruction as, with its operands' positions in that order."""
        raise NotImplementedError

    def _address(self, id_: int) -> Node:
        """Return a known pointer as a value, which can be selected or stored."""
        copy = self.current._replace(
            name="CopyObject", operands=(Id(id_),), type=self.module.definitions[id_].type
        )
        if self.types.pointer(copy).storage_class == "Function" or not self.module.has_variable_pointers:
            raise unsupported("a pointer as a value", self.current.word)
        address = self._call(copy, PURE, [])
        assert address is not None
        return address

    def _call(
        self,
        instruction: Instruction,
        effects: Effects,
        decorations: Sequence[Instruction],
        intrinsic: Head | None = None,
        holes: tuple[int, ...] | None = None,
    ) -> Node | None:
        if instruction.result and not instruction.type:
            raise unsupported(instruction.title, instruction.word)
        returns = self.types.of(instruction.type, instruction) if instruction.type else VOID
        holes = holes or tuple(at for at, x in enumerate(instruction.operands) if self._is_value(x))
        derives_pointer = returns.kind == "reference" and instruction.name != "Load"
        given = [self._argument(instruction.operands[at], effects.acts, derives_pointer) for at in holes]
        callee = self._opaque(instruction, holes, decorations, returns, effects)
        value = None if returns == VOID else result(returns, precision_of(self.decorations))
        args, directions = tuple(x for x, _ in given), tuple(x for _, x in given)
        self.block.append(Call(value, callee, args, directions, intrinsic))
        return value

    def _is_value(self, operand: int) -> bool:
        """Whether an operand becomes an argument. Types, strings, functions and debug ids do not."""
        if type(operand) is not Id or operand not in self.module.definitions:
            return False
        definition = self.module.definitions[operand]
        is_typed = definition.type and self.types.of(definition.type, definition) != VOID
        return (bool(is_typed) or not self.is_global(operand)) and definition.name != "Function"

    def _argument(self, id_: int, may_write: bool, derives_pointer: bool) -> tuple[Node, str]:
        operand = self.operand(id_)
        if isinstance(operand, Node):
            return operand, IN
        if isinstance(operand, SplitBlock):
            raise unsupported(f"{self.current.title} in this way on a block of built-ins", self.current.word)
        storage = variable_of(operand.node).storage
        if storage in (INPUT, SHARED, BUFFER):
            return operand.node, BY_NAME if storage == INPUT or not may_write else BY_REFERENCE
        if derives_pointer:  # no later load or store through it would be seen
            raise unsupported("a pointer that is derived from a private variable", self.current.word)
        return operand.node, BY_REFERENCE

    def _opaque(
        self,
        instruction: Instruction,
        holes: tuple[int, ...],
        decorations: Sequence[Instruction],
        returns: Type,
        effects: Effects,
    ) -> OpaqueInstruction:
        operands = tuple(0 if at in holes else x for at, x in enumerate(instruction.operands))
        template = Instruction(instruction.name, operands, instruction.type)
        untargeted = tuple(Instruction(x.name, x.operands[1:]) for x in decorations)
        if not all(self.is_global(x) for each in untargeted for x in each.operands if type(x) is Id):
            raise unsupported("a decoration that names a value", instruction.word)
        given_types = tuple(self.module.definitions[instruction.operands[at]].type for at in holes)
        key = template, holes, untargeted, effects, given_types
        if key not in self.program.opaque:
            opaque = self.program.opaque[key] = OpaqueInstruction(
                template, holes, untargeted, returns, effects
            )
            opaque.pointer_types = dict(enumerate(given_types))
            opaque.kind = kind_of(instruction)
            opaque.never_returns = ends_invocation(instruction)
            opaque.inspects_arguments = inspects_bits(instruction, self.program)
        return self.program.opaque[key]


def non_uniform(value: Node) -> Node:
    """Wrap a value in the node that stands for the NonUniform decoration, unless it is constant."""
    is_plain = value.is_constant or value.detail == NON_UNIFORM
    return value if is_plain else apply(VERBATIM, value.type, value, detail=NON_UNIFORM)
