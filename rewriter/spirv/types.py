"""The IR type of each of a module's types.

An array or struct is named by its id, since two of one shape may differ in layout. A type that the operator
table cannot compute with is opaque. If it has components, it is an array of unknown length.
"""

from typing import NamedTuple

from rewriter.ir.node import HIGH, MEDIUM
from rewriter.ir.types import BOOL, VOID, Type
from rewriter.spirv.errors import Malformed, unsupported
from rewriter.spirv.grammar import STORAGE_CLASSES
from rewriter.spirv.instruction import Instruction
from rewriter.spirv.module import DECLARATIONS, Decorations, Module

_WIDTHS = {"float": (16, 32, 64), "int": (8, 16, 32, 64), "uint": (8, 16, 32, 64)}
# Without these a type can only be loaded, stored and converted.
_ARITHMETIC = {("TypeFloat", 16): "Float16", ("TypeInt", 16): "Int16", ("TypeInt", 8): "Int8"}
_HAS_COMPONENTS = (
    "TypeRuntimeArray",
    "TypeVectorIdEXT",
    "TypeCooperativeMatrixKHR",
    "TypeCooperativeMatrixNV",
)
_POINTERS = ("TypePointer", "TypeUntypedPointerKHR")
_HANDLES = ("TypeImage", "TypeSampler", "TypeSampledImage", "TypeAccelerationStructureKHR", "TypeTensorARM")
_NEVER_MERGED = ("TypeInt", "TypeFloat", *_HANDLES)  # the numbers are those that can only be stored
VARIABLE_POINTER_CLASSES = ("StorageBuffer", "Workgroup")
_HEAVIEST, _DEEPEST = 100_000, 64  # a type is a tree, and is hashed as one


class Pointer(NamedTuple):
    """A pointer type's storage class, and the id of the type that it points to."""

    storage_class: str
    pointee: int  # 0 if it is untyped


def precision_of(decorations: Decorations) -> int:
    """Return the IR precision that these decorations give a value."""
    return MEDIUM if "RelaxedPrecision" in decorations else HIGH


class Types:
    """The mapping between a module's type ids and IR types."""

    def __init__(self, module: Module) -> None:
        self.ids: dict[Type, int] = {}
        self.pointers: dict[int, Pointer] = {}
        self._module = module
        self._types: dict[int, Type] = {}
        self._sizes: dict[int, tuple[int, int]] = {}  # weight and depth
        for instruction in module.sections[DECLARATIONS]:
            if instruction.name == "TypeForwardPointer":
                self._declare_forward(instruction.operands[0], instruction)
            elif instruction.group == "Type-Declaration" and instruction.result:
                self._measure(instruction)
                type_ = self._types[instruction.result] = self._declared(instruction)
                self.ids.setdefault(type_, instruction.result)
            elif instruction.name.endswith("ContinuedINTEL"):
                raise unsupported(instruction.title, instruction.word)

    def of(self, id_: int, user: Instruction) -> Type:
        """Return the IR type of an id. Raise `Malformed` at `user` if the id is not a type."""
        if id_ not in self._types:
            raise Malformed(f"%{id_} is not a type", user.word)
        return self._types[id_]

    def pointer(self, user: Instruction) -> Pointer:
        """Return the instruction's result type, which must be a pointer."""
        if user.type not in self.pointers:
            raise Malformed(f"the type of {user.title} is not a pointer", user.word)
        return self.pointers[user.type]

    def depth_of(self, id_: int) -> int:
        """Return how deeply a type nests."""
        return self._sizes.get(id_, (1, 1))[1]

    def declaration_of(self, type_: Type) -> Instruction:
        """Return the instruction that declares a type."""
        return self._module.definitions[self.ids[type_]]

    def is_physical_pointer(self, type_: Type) -> bool:
        """Whether the type is a pointer into PhysicalStorageBuffer."""
        pointer = self.pointers.get(self.ids.get(type_, 0))
        return pointer is not None and pointer.storage_class == "PhysicalStorageBuffer"

    def is_handle(self, type_id: int) -> bool:
        """Whether a type's values refer to an image, a sampler or the like, and so may not leave a block."""
        return type_id in self._types and self._module.definitions[type_id].name in _HANDLES

    def can_be_merged(self, type_id: int) -> bool:
        """Whether an OpPhi may have this type."""
        return self._can_be_merged(self._types.get(type_id, BOOL))  # a type that the writer made is numeric

    def _can_be_merged(self, type_: Type) -> bool:
        if type_.kind == "reference":
            storage_class = self.pointers[self.ids[type_]].storage_class
            is_variable = self._module.has_variable_pointers and storage_class in VARIABLE_POINTER_CLASSES
            return is_variable or self.is_physical_pointer(type_)
        if type_.kind == "opaque":
            return self.declaration_of(type_).name not in _NEVER_MERGED
        return all(self._can_be_merged(member) for _, member in type_.members)

    def _declare_forward(self, id_: int, forward: Instruction) -> None:
        """Declare a forward pointer. Only a pointer can be used early, so no type can hold itself."""
        if self._module.definitions.get(id_, forward).name not in _POINTERS:
            raise Malformed(f"%{id_} is not a pointer type", forward.word)
        self._types[id_] = Type("reference", name=f"%{id_}")

    def _measure(self, instruction: Instruction) -> None:
        is_leaf = instruction.name in ("TypePointer", "TypeFunction")
        parts = [] if is_leaf else [self._sizes.get(x, (1, 1)) for x in instruction.mentions()]
        weight, depth = 1 + sum(x for x, _ in parts), 1 + max((x for _, x in parts), default=0)
        if weight > _HEAVIEST or depth > _DEEPEST:
            raise unsupported("a type as deeply nested as this", instruction.word)
        self._sizes[instruction.result] = weight, depth

    def _declared(self, instruction: Instruction) -> Type:
        name, operands, opaque = instruction.name, instruction.operands, f"%{instruction.result}"
        match name:
            case "TypeVoid":
                return VOID
            case "TypeBool":
                return BOOL
            case "TypeInt" | "TypeFloat":
                return self._scalar(instruction) or Type("opaque", name=opaque)
            case "TypeVector" | "TypeMatrix":
                return self._shaped(instruction)
            case "TypeArray":
                return self._array(instruction, self._length(operands[1], instruction))
            case "TypeStruct":
                return self._struct(instruction)
            case "TypePointer" | "TypeUntypedPointerKHR":
                pointee = operands[1] if name == "TypePointer" else 0
                if pointee:
                    self.of(pointee, instruction)
                self.pointers[instruction.result] = Pointer(STORAGE_CLASSES.name_of(operands[0]), pointee)
                return Type("reference", name=opaque)
        return self._array(instruction, 0) if name in _HAS_COMPONENTS else Type("opaque", name=opaque)

    def _scalar(self, instruction: Instruction) -> Type | None:
        bits, *rest = instruction.operands
        needed = _ARITHMETIC.get((instruction.name, bits))
        if needed and needed not in self._module.capabilities:
            return None
        if instruction.name == "TypeFloat":
            return Type("float", bits) if bits in _WIDTHS["float"] and not rest else None
        return Type("int" if rest[0] else "uint", bits) if bits in _WIDTHS["int"] else None

    def _shaped(self, instruction: Instruction) -> Type:
        item, count = self.of(instruction.operands[0], instruction), instruction.operands[1]
        if count < 2 and not (count and "LongVectorEXT" in self._module.capabilities):
            raise Malformed(f"{instruction.title} needs at least two components", instruction.word)
        if not item.is_numeric or not 2 <= count <= 4:
            return self._array(instruction, 0)
        if instruction.name == "TypeVector" and item.is_scalar:
            return item.shaped(count)
        if instruction.name == "TypeMatrix" and item.is_vector and item.kind == "float":
            return item.shaped(item.rows, count)
        raise Malformed(f"{instruction.title} cannot be made of %{instruction.operands[0]}", instruction.word)

    def _length(self, id_: int, user: Instruction) -> int:
        """Return an array's length, or 0 for a specialisation constant."""
        length = self._module.definitions.get(id_, user)
        if length.group != "Constant-Creation":
            raise Malformed("an array's length must be a constant", user.word)
        return length.operands[0] if length.name == "Constant" and len(length.operands) == 1 else 0

    def _array(self, instruction: Instruction, length: int) -> Type:
        item = self.of(instruction.operands[0], instruction)
        return item.array(length)._replace(name=f"%{instruction.result}")

    def _struct(self, instruction: Instruction) -> Type:
        names, decorations = self._module.member_names, self._module.member_decorations[instruction.result]
        members = tuple(
            (names.get((instruction.result, at), str(at)), self.of(id_, instruction))
            for at, id_ in enumerate(instruction.operands)
        )
        precisions = tuple(precision_of(decorations.get(at, {})) for at in range(len(members)))
        return Type("struct", name=f"%{instruction.result}", members=members, precisions=precisions)
