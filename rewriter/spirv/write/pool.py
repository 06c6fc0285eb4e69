"""New ids, and the types and constants that written functions need. What the module has is reused."""

from itertools import count

from rewriter.ir.numbers import Number, Value, float_to_bits
from rewriter.ir.operators.matrix import columns_of
from rewriter.ir.types import Type
from rewriter.spirv.grammar import GLSL_STD, STORAGE_CLASSES
from rewriter.spirv.instruction import Id, Instruction, words_of
from rewriter.spirv.module import DECLARATIONS, IMPORTS, Module
from rewriter.spirv.types import Types

_CONSTANTS = ("Constant", "ConstantTrue", "ConstantFalse", "ConstantComposite")
_POOLED = ("TypePointer", "Undef", *_CONSTANTS)


class Pool:
    """The allocator of ids, which also declares each type and constant in the module at most once."""

    def __init__(self, module: Module, types: Types) -> None:
        self.module, self.types = module, types
        self.constants: set[int] = set()  # those that a composite constant may be made of
        self._declared: dict[tuple[str, int, tuple[int, ...]], Id] = {}
        for x in module.sections[DECLARATIONS]:
            if x.name in _POOLED and not module.decorations.get(x.result):
                self._declared.setdefault((x.name, x.type, x.operands), Id(x.result))
            if x.name in (*_CONSTANTS, "ConstantNull"):
                self.constants.add(x.result)
        everything = (
            x for part in (*module.sections, *module.functions.values(), module.trailer) for x in part
        )
        taken = {*module.definitions, *(id_ for x in everything if not x.is_understood for id_ in x.operands)}
        self._unused = (Id(number) for number in count(1) if number not in taken)

    def new_id(self) -> Id:
        """Return the lowest id that is not in use."""
        return next(self._unused)

    def type(self, type_: Type) -> Id:
        """Return the id of a type, and declare it if it is a new numeric one."""
        if type_ not in self.types.ids:
            self.types.ids[type_] = self._numeric_type(type_)
        return Id(self.types.ids[type_])

    def pointer_type(self, storage_class: str, pointee: Type) -> Id:
        """Return the id of a pointer type."""
        return self._declare("TypePointer", 0, STORAGE_CLASSES[storage_class], self.type(pointee))

    def constant(self, type_: Type, value: Value) -> Id:
        """Return the id of a numeric constant."""
        if not type_.is_scalar:
            parts = columns_of(value, type_.item.size)
            return self.composite(type_, [self.constant(type_.item, part) for part in parts])
        if type_.kind == "bool":
            return self._constant("ConstantTrue" if value[0] else "ConstantFalse", type_)
        return self._constant("Constant", type_, *literal_words(type_, value[0]))

    def declares(self, type_: Type, number: Number) -> bool:
        """Whether the module already has this scalar constant."""
        return ("Constant", self.types.ids.get(type_, 0), literal_words(type_, number)) in self._declared

    def composite(self, type_: Type, parts: list[Id]) -> Id:
        """Return the id of a composite constant with these parts."""
        return self._constant("ConstantComposite", type_, *parts)

    def undefined(self, type_: Type) -> Id:
        """Return the id of an OpUndef of this type."""
        return self._declare("Undef", self.type(type_))

    def glsl_std(self) -> Id:
        """Return the id of the GLSL.std.450 set, and import it if the module does not."""
        sets = self.module.extended_sets
        if GLSL_STD not in sets.values():
            imported = Instruction("ExtInstImport", words_of(GLSL_STD), result=self.new_id())
            self.module.sections[IMPORTS].append(imported)
            sets[imported.result] = GLSL_STD
        return Id(next(id_ for id_, name in sets.items() if name == GLSL_STD))

    def _numeric_type(self, type_: Type) -> Id:
        if not type_.is_scalar:
            return self._declare(
                "TypeMatrix" if type_.is_matrix else "TypeVector", 0, self.type(type_.item), type_.length
            )
        if type_.is_integer:
            return self._declare("TypeInt", 0, type_.bits, int(type_.kind == "int"))
        return (
            self._declare("TypeFloat", 0, type_.bits)
            if type_.kind == "float"
            else self._declare("TypeBool", 0)
        )

    def _constant(self, name: str, type_: Type, *operands: int) -> Id:
        id_ = self._declare(name, self.type(type_), *operands)
        self.constants.add(id_)
        return id_

    def _declare(self, name: str, type_id: int, *operands: int) -> Id:
        key = name, type_id, operands
        if key not in self._declared:
            self._declared[key] = self.new_id()
            self.module.sections[DECLARATIONS].append(
                Instruction(name, operands, type_id, self._declared[key])
            )
        return self._declared[key]


def literal_words(type_: Type, number: Number) -> tuple[int, ...]:
    """Encode a number as literal words. A narrow signed integer is sign-extended."""
    pattern = float_to_bits(number, type_.bits) if type_.kind == "float" else int(number)
    return tuple(pattern >> shift & 0xFFFFFFFF for shift in range(0, type_.bits, 32))
