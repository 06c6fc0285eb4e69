"""Reads a module's constants as values of the IR."""

import math
from functools import cached_property

from rewriter.ir.aggregates import part_types, unset, zero
from rewriter.ir.node import Node, apply, constant, filled
from rewriter.ir.numbers import bits_to_float
from rewriter.ir.operators.structure import CONSTRUCT
from rewriter.ir.program import INPUT
from rewriter.ir.shuffle import normalise
from rewriter.ir.types import BOOL, Type
from rewriter.spirv.errors import Malformed
from rewriter.spirv.instruction import Instruction
from rewriter.spirv.module import Module
from rewriter.spirv.symbols import ModuleVariable
from rewriter.spirv.types import Types

_MOST_PARTS = 1024  # of an array or struct that is taken apart


def is_plain_data(type_: Type, room: int = _MOST_PARTS) -> bool:
    """Whether the type is made of numbers alone, and of few enough to list.

    `room` limits the items in each nest of arrays.
    """
    return _can_be_listed(type_, room) and _count_of_parts(type_) <= 4 * _MOST_PARTS


def _can_be_listed(type_: Type, room: int) -> bool:
    if type_.kind == "array":
        return 0 < type_.length <= room and _can_be_listed(type_.item, room // type_.length)
    return type_.is_numeric or (
        type_.kind == "struct" and all(_can_be_listed(x, room) for _, x in type_.members)
    )


def _count_of_parts(type_: Type) -> int:
    """The number of scalars, vectors and matrices in the type, at every depth."""
    if type_.kind == "array":
        return type_.length * _count_of_parts(type_.item)
    return sum(_count_of_parts(x) for _, x in type_.members) or 1


def constructed(type_: Type, parts: list[Node], instruction: Instruction) -> Node:
    """Return the composite of these parts, or raise `Malformed` if they do not make the type.

    `type_` is numeric, a struct, or an array of known length.
    """
    given = [part.type for part in parts]
    if type_.is_vector:
        is_flat = all(x.element == type_.element and not x.is_matrix for x in given)
        fits = is_flat and sum(x.rows for x in given) == type_.rows
    else:
        counts_right = type_.kind == "struct" or type_.length == len(given)
        fits = counts_right and not type_.is_scalar and given == part_types(type_)
    if not fits:
        raise Malformed(f"the parts of {instruction.title} do not make its type", instruction.word)
    return normalise(apply(CONSTRUCT, type_, *parts))


def has_listed_parts(type_: Type) -> bool:
    """Whether a value of this type can be built from a list of its parts."""
    return type_.is_numeric or type_.kind == "struct" or type_.is_sized_array


class Constants:
    """The values of a module's constants, each read on first use.

    One that has no literal, such as an array, an infinity or a specialisation constant, becomes an input.
    """

    def __init__(self, module: Module, types: Types) -> None:
        self._module, self._types = module, types
        self._values: dict[int, Node] = {}

    def value_of(self, instruction: Instruction) -> Node:
        """Return the value that a constant instruction or an `OpUndef` defines."""
        if instruction.result not in self._values:
            type_ = self._types.of(instruction.type, instruction)
            known = self._known(instruction, type_)
            is_literal = known and (type_.is_numeric or instruction.name == "Undef")
            self._values[instruction.result] = (
                known if known and is_literal else self._input(instruction, known)
            )
        return self._values[instruction.result]

    def _input(self, instruction: Instruction, known: Node | None) -> Node:
        variable = ModuleVariable(instruction.result, self._types.of(instruction.type, instruction), INPUT)
        variable.name = self._module.names.get(instruction.result) or variable.name
        variable.initial, variable.is_const = known, instruction.name.startswith("Constant")
        variable.is_uniform = variable.is_compile_time = instruction.group == "Constant-Creation"
        variable.is_non_finite = instruction.name == "Constant"
        if instruction.name.startswith("Spec"):
            variable.default = self._defaults.get(instruction.result)
        return variable.leaf

    @cached_property
    def _defaults(self) -> dict[int, Node]:
        from rewriter.spirv.read.defaults import defaults_in

        return defaults_in(self._module, self._types)

    def _known(self, instruction: Instruction, type_: Type) -> Node | None:
        match instruction.name:
            case "Undef":
                return unset(type_)
            case "ConstantTrue" | "ConstantFalse" if type_ == BOOL:
                return filled(BOOL, instruction.name == "ConstantTrue")
            case "Constant" if type_.is_numeric:
                return _number(instruction, type_)
            case "ConstantNull" if is_plain_data(type_):
                return zero(type_)
            case "ConstantComposite" if has_listed_parts(type_):
                return constructed(
                    type_, [self._part(x, instruction) for x in instruction.operands], instruction
                )
        return None

    def _part(self, id_: int, whole: Instruction) -> Node:
        part = self._module.definitions.get(id_, whole)
        if part.word >= whole.word or (part.group != "Constant-Creation" and part.name != "Undef"):
            raise Malformed(f"%{id_} is not a constant that has been declared", whole.word)
        if self._types.depth_of(part.type) >= self._types.depth_of(whole.type):  # so that this ends soon
            raise Malformed(f"the parts of {whole.title} do not make its type", whole.word)
        return self.value_of(part)


def _number(instruction: Instruction, type_: Type) -> Node | None:
    if not type_.is_scalar or type_ == BOOL or len(instruction.operands) != (2 if type_.bits == 64 else 1):
        raise Malformed("the words of OpConstant do not make its type", instruction.word)
    pattern = sum(word << 32 * at for at, word in enumerate(instruction.operands))
    number = bits_to_float(pattern, type_.bits) if type_.kind == "float" else pattern
    return constant(type_, [number]) if math.isfinite(number) else None
