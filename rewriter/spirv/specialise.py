"""Sets the defaults of a module's specialisation constants, and freezes them into plain constants.

Every constant keeps its id, so array lengths, `LocalSizeId` and the `WorkgroupSize` built-in follow.
"""

from collections.abc import Iterator
from itertools import count

from rewriter.ir.spec_values import SpecValues
from rewriter.ir.types import BOOL, Type
from rewriter.spirv.errors import Malformed, unsupported
from rewriter.spirv.grammar import DECORATIONS, INSTRUCTIONS, TABLES
from rewriter.spirv.instruction import Id, Instruction
from rewriter.spirv.module import ANNOTATIONS, DECLARATIONS, MODES, Module
from rewriter.spirv.spec_operations import Bits, evaluated

_SCALARS = ("SpecConstant", "SpecConstantTrue", "SpecConstantFalse")
_COMPOSITES = ("SpecConstantComposite", "SpecConstantCompositeReplicateEXT")
_NOT_FOR_CONSTANTS = ("SpecId", "NoSignedWrap", "NoUnsignedWrap", "NoContraction", "FPRoundingMode")
_LONGEST_VECTOR, _MOST_DECLARATIONS = 1024, 200_000


def specialise(module: Module, values: SpecValues, freezes: bool) -> None:
    """Give the module's specialisation constants the new defaults, and then freeze them if asked to."""
    _Specialiser(module, values).run(freezes)


class _Specialiser:
    def __init__(self, module: Module, values: SpecValues) -> None:
        self._module, self._values = module, values
        self._known: dict[int, Bits] = {}  # the value of each plain constant so far
        self._sizes = set(self._ids_of_sizes())
        self._declared: list[Instruction] = []
        self._new_ids = count(module.header.bound)

    def run(self, freezes: bool) -> None:
        """Rewrite the declarations, in order."""
        module = self._module
        for x in module.sections[DECLARATIONS]:
            given = self._with_new_default(x) if x.name in _SCALARS else x
            self._declare(self._frozen(given) if freezes else given)
        module.sections[DECLARATIONS] = self._declared
        module.header = module.header._replace(bound=next(self._new_ids))
        plain = {x.result for x in self._declared if x.name.startswith("Constant")}
        module.sections[ANNOTATIONS] = [
            x
            for x in module.sections[ANNOTATIONS]
            if x.operands[0] not in plain or DECORATIONS.name_of(x.operands[1]) not in _NOT_FOR_CONSTANTS
        ]
        for id_ in plain & module.decorations.keys():
            module.decorations[id_] = {
                name: x for name, x in module.decorations[id_].items() if name not in _NOT_FOR_CONSTANTS
            }

    def _ids_of_sizes(self) -> Iterator[int]:
        """Yield the constants that must be positive: the lengths of arrays and of the workgroup."""
        for x in self._module.sections[DECLARATIONS]:
            built_in = self._module.decorations.get(x.result, {}).get("BuiltIn")
            if x.name == "TypeArray":
                yield x.operands[1]
            elif built_in and built_in.operands[-1] == TABLES["BuiltIn"]["WorkgroupSize"]:
                yield from x.mentions()
        for x in self._module.sections[MODES]:
            if x.name == "ExecutionModeId" and x.operands[1] == TABLES["ExecutionMode"]["LocalSizeId"]:
                yield from x.operands[2:]

    def _is_bad_size(self, x: Instruction, value: Bits) -> bool:
        type_ = self._element(x.type)
        return x.result in self._sizes and isinstance(value, int) and not 0 < value <= type_.limits[1]

    def _with_new_default(self, x: Instruction) -> Instruction:
        if not (spec_id := self._module.decorations.get(x.result, {}).get("SpecId")):
            return x
        pattern = self._values.pattern_for(spec_id.operands[-1], self._element(x.type))
        if pattern is None:
            return x
        if self._is_bad_size(x, pattern):
            raise self._values.error(spec_id.operands[-1], "it is the length of an array or a workgroup")
        plain = self._constant(x, pattern)
        return plain._replace(name=f"Spec{plain.name}")

    def _frozen(self, x: Instruction) -> Instruction:
        """Return the plain constant for a specialisation constant. What cannot be folded stays as it is."""
        if x.name in _SCALARS or (x.name in _COMPOSITES and all(map(self._is_plain, x.operands))):
            return x._replace(name=x.name.removeprefix("Spec"))
        if x.name != "SpecConstantOp":
            return x
        ids = [operand for operand in x.operands[1:] if type(operand) is Id]
        literals = [operand for operand in x.operands[1:] if type(operand) is not Id]
        if not ids or not all(id_ in self._known for id_ in ids):
            return x
        widths = (self._element(type_).bits for type_ in (self._module.definitions[ids[0]].type, x.type))
        value = evaluated(
            INSTRUCTIONS.name_of(x.operands[0]), [self._known[id_] for id_ in ids], literals, *widths
        )
        return x if value is None or self._is_bad_size(x, value) else self._constant(x, value)

    def _is_plain(self, id_: int) -> bool:
        part = self._module.definitions.get(id_)
        return part is not None and part.name.startswith(("Constant", "Undef"))

    def _constant(self, x: Instruction, value: Bits) -> Instruction:
        """Return the instruction as a constant of this value, and declare any parts that it needs."""
        part_types = self._part_types(x.type, 0 if isinstance(value, int) else len(value))
        if isinstance(value, tuple) and len(value) == len(part_types):
            parts = [Instruction("", (), type_, Id(next(self._new_ids))) for type_ in part_types]
            if len(self._declared) > _MOST_DECLARATIONS:
                raise unsupported("a constant as large as this", x.word)
            for part, each in zip(parts, value):
                self._declare(self._constant(part._replace(word=x.word - 1), each))
            return x._replace(name="ConstantComposite", operands=tuple(part.result for part in parts))
        if isinstance(value, tuple) or part_types:
            raise Malformed(f"{x.title} does not give a value of its type", x.word)
        type_ = self._element(x.type)
        if type_ == BOOL:
            return x._replace(name="ConstantTrue" if value else "ConstantFalse", operands=())
        if type_.kind == "int" and value > type_.limits[1]:  # a narrow one is sign-extended to a word
            value -= 1 << type_.bits
        words = (value >> at & 0xFFFFFFFF for at in range(0, type_.bits, 32))
        return x._replace(name="Constant", operands=tuple(words))

    def _declare(self, x: Instruction) -> None:
        self._declared.append(x)
        if x.result:
            self._module.definitions[x.result] = x
        if (value := self._value_of(x)) is not None:
            self._known[x.result] = value

    def _value_of(self, x: Instruction) -> "Bits | None":
        match x.name:
            case "ConstantTrue" | "ConstantFalse":
                return int(x.name == "ConstantTrue")
            case "Constant":
                pattern = sum(word << 32 * at for at, word in enumerate(x.operands))
                return pattern % (1 << self._element(x.type).bits)
            case "ConstantComposite" if all(part in self._known for part in x.operands):
                return tuple(self._known[part] for part in x.operands)
            case "ConstantNull" | "Undef":  # for which any value will do
                type_ = self._module.definitions[x.type]
                if type_.name == "TypeVector":
                    return (0,) * min(type_.operands[1], _LONGEST_VECTOR)
                return 0 if self._element(x.type).is_scalar else None
        return None

    def _part_types(self, type_id: int, items: int) -> list[int]:
        """Return the type of each part of a composite. An array is taken to have as many as `items`."""
        type_ = self._module.definitions[type_id]
        if type_.name in ("TypeVector", "TypeMatrix", "TypeArray"):
            return [type_.operands[0]] * max(items, 1)
        return list(type_.operands) if type_.name == "TypeStruct" else []

    def _element(self, type_id: int) -> Type:
        """Return the type of a scalar, or of a vector's components. Any other is opaque."""
        type_ = self._module.definitions[type_id]
        if type_.name == "TypeVector":
            type_ = self._module.definitions[type_.operands[0]]
        match type_.name, type_.operands:
            case "TypeInt", (8 | 16 | 32 | 64 as bits, is_signed):
                return Type("int" if is_signed else "uint", bits)
            case "TypeFloat", (16 | 32 | 64 as bits,):
                return Type("float", bits)
        return BOOL if type_.name == "TypeBool" else Type("opaque")
