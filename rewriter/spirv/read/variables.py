"""A module's global variables, each with the IR storage that says who else can see or change it."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from rewriter.ir.aggregates import unset
from rewriter.ir.node import Node
from rewriter.ir.program import BUFFER, INPUT, OUTPUT, PRIVATE, SHARED
from rewriter.ir.types import Type
from rewriter.spirv.errors import Malformed
from rewriter.spirv.grammar import DECORATIONS, STORAGE_CLASSES, TABLES
from rewriter.spirv.instruction import Instruction
from rewriter.spirv.module import Decorations, Module
from rewriter.spirv.operations import ACCESS_CHAINS
from rewriter.spirv.read.built_ins import input_range, uniform_components_of
from rewriter.spirv.read.constants import Constants
from rewriter.spirv.symbols import BlockMember, ModuleVariable
from rewriter.spirv.types import Types, precision_of

READ_ONLY = ("UniformConstant", "Input", "PushConstant")
VOLATILE = ("Volatile", "Coherent")
_BUILT_INS = TABLES["BuiltIn"]
# An invocation can be demoted, shorten its ray, or move to another subgroup while it traces one.
_CHANGING_INPUTS = ("HelperInvocation", "RayTmaxKHR", "Subgroup", "SMID", "WarpID", "CoreID")
_UNIFORM_INPUTS = ("BaseVertex", "BaseInstance", "DrawIndex", "NumWorkgroups", "LaunchSizeKHR")
_SHARING_OUTPUTS = ("TessellationControl", "MeshEXT", "MeshNV", "TaskNV")


class Place(NamedTuple):
    """A pointer that is known to point at a variable, or at a part of one."""

    node: Node


class SplitBlock(NamedTuple):
    """The block that holds the position, split into a variable for each member.

    The split keeps the other members out of the position's data flow.
    """

    members: list[ModuleVariable]
    depth: int


class GlobalVariables:
    """The IR variables for a module's globals. `pointer_of` takes an OpVariable, and is cached."""

    def __init__(
        self, module: Module, types: Types, constants: Constants, aliased: set[str], splits_blocks: bool
    ) -> None:
        """In the `aliased` storage classes, a parameter may point at any variable."""
        self._module, self._types, self._constants, self._aliased = module, types, constants, aliased
        self._splits_blocks = splits_blocks
        self.pointer_of = cache(self._pointer_of)
        self._qualifiers_inside = cache(self._qualifiers_inside_type)

    def _pointer_of(self, instruction: Instruction) -> Place | SplitBlock:
        storage_class, pointee = self._types.pointer(instruction)
        if not pointee:
            raise Malformed("OpVariable needs a pointer that has a type", instruction.word)
        type_, own = self._types.of(pointee, instruction), self._module.decorations[instruction.result]
        qualifiers = {*qualifiers_in(own), *self._qualifiers_inside(pointee)}
        holds_position = "Position" in qualifiers and "BuiltIn" not in own
        if holds_position and self._splits_blocks and (split := self._split(instruction, type_)):
            return split
        return Place(self._variable(instruction, storage_class, type_, qualifiers, precision_of(own)).leaf)

    def _variable(
        self, instruction: Instruction, storage_class: str, type_: Type, qualifiers: set[str], precision: int
    ) -> ModuleVariable:
        is_known = STORAGE_CLASSES.is_known(storage_class)
        is_volatile = not (is_known and qualifiers.isdisjoint((*VOLATILE, "unknown")))
        storage = BUFFER if is_volatile else self._storage(storage_class, type_, qualifiers)
        variable = ModuleVariable(instruction.result, type_, storage, storage_class)
        variable.name = self._module.names.get(instruction.result) or variable.name
        variable.precision, variable.is_volatile = precision, is_volatile
        variable.is_precise = storage_class == "Output" and "Invariant" in qualifiers
        variable.is_position = storage_class == "Output" and "Position" in qualifiers
        variable.may_be_unbound = storage_class == "Uniform" and storage == INPUT
        variable.is_uniform = not is_volatile and self._is_uniform(
            instruction, storage_class, type_, qualifiers
        )
        if "Restrict" in qualifiers and storage_class not in self._aliased:
            variable.is_restrict = self._is_wholly("Restrict", instruction, type_)
        decorations = self._module.decorations[instruction.result]
        if storage_class == "Input" and "BuiltIn" in decorations:
            variable.range = input_range(self._module, decorations, type_)
            variable.uniform_components = uniform_components_of(self._module, decorations)
        if storage == PRIVATE:
            variable.initial = self._initial_value(instruction, type_)
        return variable

    def _is_uniform(
        self, variable: Instruction, storage_class: str, type_: Type, qualifiers: set[str]
    ) -> bool:
        if storage_class == "Input":
            return type_.is_numeric and not qualifiers.isdisjoint(_UNIFORM_INPUTS)
        if storage_class == "StorageBuffer" or (storage_class == "Uniform" and "BufferBlock" in qualifiers):
            return self._is_wholly("NonWritable", variable, type_)
        return storage_class in ("Uniform", "UniformConstant", "PushConstant")

    def _is_wholly(self, decoration: str, variable: Instruction, type_: Type) -> bool:
        """Whether the variable has the decoration, or every member of its block has."""
        if decoration in self._module.decorations[variable.result]:
            return True
        if (block := type_.innermost).kind != "struct":
            return False
        members = self._module.member_decorations[self._types.ids[block]]
        return all(decoration in members.get(at, ()) for at in range(len(block.members)))

    def _storage(self, storage_class: str, type_: Type, qualifiers: set[str]) -> str:
        if storage_class in self._aliased or not qualifiers.isdisjoint(("BufferBlock", "LinkageAttributes")):
            return BUFFER
        match storage_class:
            case "Input" if any(qualifier.startswith(_CHANGING_INPUTS) for qualifier in qualifiers):
                return SHARED
            case "Uniform":  # an item of an array may be unbound, so its loads stay behind their guards
                return SHARED if type_.kind == "array" else INPUT
            case "Private":
                return PRIVATE
            case "Output":
                return (
                    SHARED if any(x.model in _SHARING_OUTPUTS for x in self._module.entry_points) else OUTPUT
                )
            case "Workgroup" if "Block" not in qualifiers:  # blocks all start at one address
                return SHARED
        return INPUT if storage_class in READ_ONLY else BUFFER

    def _initial_value(self, variable: Instruction, type_: Type) -> Node | None:
        if len(variable.operands) < 2:
            return unset(type_)
        given = self._module.definitions.get(variable.operands[1], variable)
        if given.group != "Constant-Creation":
            return None
        if self._types.of(given.type, given) != type_:
            raise Malformed("a variable starts with a value of another type", variable.word)
        return self._constants.value_of(given)

    def _qualifiers_inside_type(self, type_id: int) -> frozenset[str]:
        declaration = self._module.definitions[type_id]
        if declaration.name not in ("TypeStruct", "TypeArray", "TypeRuntimeArray"):
            return frozenset()
        own = (self._module.decorations[type_id], *self._module.member_decorations[type_id].values())
        inner = (self._qualifiers_inside(x) for x in declaration.operands)
        return frozenset(x for decorations in own for x in qualifiers_in(decorations)).union(*inner)

    def _split(self, instruction: Instruction, type_: Type) -> SplitBlock | None:
        """Split a block into its members, unless some use of it does not select a member."""
        depth = int(type_.kind == "array")
        block, id_ = type_.item if depth else type_, instruction.result
        uses = (x for body in self._module.functions.values() for x in body if id_ in x.mentions())
        if block.kind != "struct" or not all(
            x.name in ACCESS_CHAINS and x.operands[depth + 1 :] for x in uses
        ):
            return None
        storage_class, own = self._types.pointer(instruction).storage_class, self._module.decorations[id_]
        members = []
        for at, (_, member) in enumerate(block.members):
            decorations = self._module.member_decorations[self._types.ids[block]][at]
            qualifiers = {*qualifiers_in(own), *qualifiers_in(decorations)}
            member_type = member.array(type_.length) if depth else member
            members.append(
                self._variable(instruction, storage_class, member_type, qualifiers, block.precisions[at])
            )
            members[-1].member = BlockMember(at, depth)
        return SplitBlock(members, depth)


def qualifiers_in(decorations: Decorations) -> Iterator[str]:
    """Yield the names of the decorations, and of the built-in that one may name."""
    for name, decoration in decorations.items():
        yield name if DECORATIONS.is_known(name) else "unknown"
        if name == "BuiltIn":
            built_in = _BUILT_INS.name_of(decoration.operands[-1])
            yield built_in if _BUILT_INS.is_known(built_in) else "unknown"
