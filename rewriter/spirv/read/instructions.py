"""Reads the instructions inside a block: memory, calls and debug information, and through them the rest."""

from collections.abc import Sequence

from rewriter.ir.aggregates import unset
from rewriter.ir.node import Node, transform
from rewriter.ir.places import is_dynamic, variable_of, with_indices
from rewriter.ir.program import (
    ACTS,
    IN,
    INPUT,
    LOCAL,
    RESULT,
    Call,
    Load,
    Name,
    Statement,
    Store,
    Variable,
    result,
)
from rewriter.ir.shuffle import normalise
from rewriter.ir.types import VOID
from rewriter.spirv.debug import DebugInfo, DebugLocation, location_after
from rewriter.spirv.errors import unsupported
from rewriter.spirv.float_controls import FloatControls
from rewriter.spirv.grammar import DEBUG_INFO, DECORATIONS
from rewriter.spirv.instruction import Instruction
from rewriter.spirv.operations import ACCESS_CHAINS, NON_UNIFORM
from rewriter.spirv.read.operands import non_uniform
from rewriter.spirv.read.program import Program
from rewriter.spirv.read.values import ValueReader
from rewriter.spirv.read.variables import Place, SplitBlock
from rewriter.spirv.symbols import ModuleFunction, ModuleVariable
from rewriter.spirv.types import precision_of

# Decorations that the IR carries, and promises that may be dropped.
_HANDLED = {
    *("RelaxedPrecision", "NoContraction", "FPFastMathMode", NON_UNIFORM),
    *("NoSignedWrap", "NoUnsignedWrap", "Uniform", "UniformId", "Alignment", "AlignmentId", "NonWritable"),
    *("Restrict", "Aliased", "RestrictPointer", "AliasedPointer", "UserSemantic", "UserTypeGOOGLE"),
}
_TEMPORARY = Variable("", VOID, RESULT)  # names a value only to keep it where it was computed


class InstructionReader(ValueReader):
    """The layer of the reader that turns a block's instructions into statements."""

    def __init__(self, program: Program, function: ModuleFunction, controls: FloatControls) -> None:
        super().__init__(program, function.instructions[0], controls)
        self.debug = DebugInfo()
        self.starts: list[tuple[Statement, DebugLocation, int]] = []  # each with its instruction's word
        self._location = DebugLocation()
        for instruction, parameter, direction in zip(
            (x for x in function.instructions if x.name == "FunctionParameter"),
            function.parameters,
            function.directions,
        ):
            self.current = instruction
            if direction == IN:
                self.define(parameter.leaf)
            else:
                self.locals[instruction.result] = Place(parameter.leaf)
        self._parameters = set(self.locals)

    def read(self, instruction: Instruction) -> None:
        """Append the statements for one instruction, and record where they came from."""
        count = len(self.block)
        self._lower(instruction)
        self.starts += [(statement, self._location, instruction.word) for statement in self.block[count:]]

    def _lower(self, instruction: Instruction) -> None:
        self.current = instruction
        if instruction.name == "Nop" or self._debug_information():
            return
        if unhandled := self.decorations.keys() - _HANDLED:
            if instruction.name in ("Variable", "FunctionCall"):
                raise unsupported(f"the decoration {min(unhandled)} here", instruction.word)
            self.pass_through(None if all(map(DECORATIONS.is_known, unhandled)) else ACTS)
        elif self._memory_or_call():
            pass
        elif value := self.computed():
            self.define(value)
            self.block += [] if value.op.moves else [Name(_TEMPORARY, value)]
        else:
            self.pass_through()

    def new_local(self, instruction: Instruction, type_id: int) -> Variable:
        """Return a new local variable for an OpVariable or an OpPhi."""
        name, decorations = (
            self.module.names.get(instruction.result, ""),
            self.module.decorations[instruction.result],
        )
        if unhandled := decorations.keys() - _HANDLED:
            raise unsupported(f"the decoration {min(unhandled)} here", instruction.word)
        return Variable(name, self.types.of(type_id, instruction), LOCAL, precision_of(decorations))

    def _memory_or_call(self) -> bool:
        """Read a call, or an access through a known pointer. Return whether it was."""
        instruction = self.current
        match instruction.name, instruction.operands:
            case "Variable", (_, *initial):
                self._variable(initial)
            case "FunctionCall", (callee, *args):
                self._function_call(callee, args)
            case "CopyObject", (source,) if isinstance(original := self.operand(source), Node):
                self.define(original)
            case name, (base, *indices) if name in (*ACCESS_CHAINS, "CopyObject") and self._is_place(base):
                self._access_chain(base, indices)
            case "Load", (pointer, *flags) if self._is_place(pointer) and not any(flags):
                self.define(self._load(pointer))
            case "Store", (_, value, *_) if "FPRoundingMode" in self.module.decorations.get(value, ()):
                return False  # such a value may have no other use, so no load may be handed it
            case "Store", (pointer, value, *flags) if self._is_place(pointer) and not any(flags):
                place = self._writable(pointer)
                self.block.append(Store(place, self.value(value, place.type)))
            case "CopyMemory", (target, source) if self._is_place(target) and self._is_place(source):
                place, loaded = self._writable(target), self._load(source)
                if loaded.type != place.type:
                    raise self.malformed("copies between types that do not match")
                self.block.append(Store(place, loaded))
            case "UntypedVariableKHR", _:
                raise unsupported("a local variable that has no type", instruction.word)
            case _:
                return False
        return True

    def _is_place(self, id_: int) -> bool:
        return not isinstance(self.operand(id_), Node)

    def _place(self, id_: int) -> Node:
        place = self.operand(id_)
        if not isinstance(place, Place):
            raise unsupported("a computed pointer as an argument", self.current.word)
        return place.node

    def _writable(self, id_: int) -> Node:
        place = self._place(id_)
        if variable_of(place).storage == INPUT:
            raise unsupported("a write to read-only memory", self.current.word)
        return place

    def _variable(self, initial: Sequence[int]) -> None:
        pointer = self.types.pointer(self.current)
        if pointer.storage_class != "Function" or not pointer.pointee:
            raise self.malformed("inside a function must have the storage class Function")
        place = self.new_local(self.current, pointer.pointee).leaf
        self.locals[self.current.result] = Place(place)
        self.block.append(Store(place, self.value(initial[0], place.type) if initial else unset(place.type)))

    def _access_chain(self, base: int, index_ids: Sequence[int]) -> None:
        start, indices = self.operand(base), [self.value(x) for x in index_ids]
        if isinstance(start, SplitBlock):
            member = indices.pop(start.depth)
            if not (
                member.is_constant and member.type.is_integer and 0 <= member.value[0] < len(start.members)
            ):
                raise self.malformed("asks for a member that there is not")
            place = start.members[member.value[0]].leaf
        else:
            place = self._place(base)
        for index in indices:
            place = self.item_of(place, index)
        pointee = self.types.pointer(self.current).pointee
        if not pointee or self.types.of(pointee, self.current) != place.type:
            raise self.malformed("does not give a pointer of its type")
        if NON_UNIFORM in self.decorations:
            place = with_indices(place, non_uniform)
        self.locals[self.current.result] = Place(place)

    def _load(self, pointer: int) -> Node:
        place = self._place(pointer)
        if variable_of(place).storage == INPUT:
            value = transform([place], normalise)[0]
            # Its author may have started it early, to hide its latency.
            self.block += [Name(_TEMPORARY, value)] if is_dynamic(place) else []
            return value
        loaded = result(place.type, variable_of(place).precision)
        self.block.append(Load(loaded, place))
        return loaded

    def _function_call(self, id_: int, arg_ids: Sequence[int]) -> None:
        callee = self.program.functions.get(id_)
        if callee is None or callee.is_entry:
            raise self.malformed(f"calls %{id_}, which is not a function that can be called")
        args = tuple(map(self._passed, arg_ids, callee.parameters, callee.directions))
        expected = [parameter.type for parameter in callee.parameters]
        if len(arg_ids) != len(expected) or [arg.type for arg in args] != expected:
            raise self.malformed(f"has the wrong arguments for '{callee.name}'")
        type_ = callee.returns.type
        value = None if type_ == VOID else result(type_, precision_of(self.decorations))
        self.block.append(Call(value, callee, args, tuple(callee.directions)))
        if value:
            self.define(value)

    def _passed(self, id_: int, parameter: Variable, direction: str) -> Node:
        """Return an argument. The indices of a place carry its parameter's NonUniform through inlining."""
        if direction == IN:
            return self.value(id_)
        assert isinstance(parameter, ModuleVariable)
        return with_indices(self._place(id_), non_uniform) if parameter.is_non_uniform else self._place(id_)

    def _debug_information(self) -> bool:
        """Read a debug instruction. Return whether the instruction was one."""
        instruction = self.current
        if location := location_after(self._location, instruction, self.module):
            self._location = location
            self.block.append(self.debug.comment_for(location))
            return True
        name = self.module.extended_name(instruction, DEBUG_INFO)
        if name not in ("DebugFunctionDefinition", "DebugDeclare", "DebugValue"):
            return False
        if len(instruction.operands) < 4:
            raise self.malformed("lacks an operand")
        subject, others = instruction.operands[3], (instruction.operands[2], *instruction.operands[4:])
        if not all(map(self.is_global, others)):
            return True
        if name == "DebugFunctionDefinition" or (name == "DebugDeclare" and subject in self._parameters):
            self.debug.prologue.append(instruction)
        elif isinstance(operand := self.locals.get(subject), Node) and name == "DebugValue":
            variable = Variable("", operand.type, RESULT)
            self.debug.variables[variable] = instruction
            self.block.append(Name(variable, operand))
        elif isinstance(operand, Place) and not operand.node.args:
            self.debug.variables[variable_of(operand.node)] = instruction
        return True
