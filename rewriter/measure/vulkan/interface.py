"""What a SPIR-V module asks of the pipeline around it."""

from collections.abc import Iterator
from typing import NamedTuple

from rewriter.measure.errors import Unmeasurable
from rewriter.spirv.binary import decode
from rewriter.spirv.errors import Malformed
from rewriter.spirv.grammar import DECORATIONS, STORAGE_CLASSES, TABLES
from rewriter.spirv.instruction import Instruction, string_in

STAGES = {"Vertex": "vertex", "Fragment": "fragment", "GLCompute": "compute"}
_OPEN_LENGTH = 8  # taken for an array whose length the application decides
_IMAGE_BY_DIMENSION = {5: ("UNIFORM_TEXEL_BUFFER", "STORAGE_TEXEL_BUFFER"), 6: ("INPUT_ATTACHMENT",) * 2}


class Descriptor(NamedTuple):
    """The type and count of the resources at one binding."""

    kind: str  # a `VkDescriptorType`, without its prefix
    length: int


class Slot(NamedTuple):
    """A scalar or a vector that goes into a stage, or out of it."""

    location: int
    component: int
    scalar: str  # "float", "int" or "uint"
    size: int


class Interface(NamedTuple):
    """A shader's stage, entry point, resources, inputs and outputs."""

    stage: str
    entry_point: str
    descriptors: dict[tuple[int, int], Descriptor]  # by set and binding
    inputs: list[Slot]
    outputs: list[Slot]


def interface_of(data: bytes) -> Interface:
    """Read the interface of a SPIR-V module, or raise `Unmeasurable`."""
    try:
        module = Reflection(decode(data)[1])
    except Malformed:
        raise Unmeasurable("it is not well-formed SPIR-V") from None
    if len(module.entry_points) != 1:
        raise Unmeasurable("it has no entry point, or several")
    model, _, *name = module.entry_points[0].operands
    stage = STAGES.get(title := TABLES["ExecutionModel"].name_of(model))
    if stage is None:
        raise Unmeasurable(f"its stage is {title}, and not vertex, fragment or compute")
    return Interface(
        stage, string_in(name), module.descriptors(), module.slots("Input"), module.slots("Output")
    )


class Reflection:
    """The declarations of a module, as an application that uses it sees them."""

    def __init__(self, instructions: list[Instruction]) -> None:
        self.entry_points = [x for x in instructions if x.name == "EntryPoint"]
        self._defined = {x.result: x for x in instructions if x.result}
        # By target, member and name.
        self._decorations: dict[tuple[int, int | None, str], int] = {}
        for name, operands, *_ in instructions:
            if name == "Decorate":
                self._decorate(operands[0], None, *operands[1:3])
            elif name == "MemberDecorate":
                self._decorate(*operands[:4])

    def descriptors(self) -> dict[tuple[int, int], Descriptor]:
        """Return the resources, by set and binding."""
        found: dict[tuple[int, int], Descriptor] = {}
        for variable, storage, type_ in self._variables():
            if (place := self._place(variable)) is None:
                continue
            new = self._descriptor(type_, storage)
            # HLSL may put a texture and its sampler at one binding.
            if place in found and found[place].kind != new.kind:
                new = Descriptor("COMBINED_IMAGE_SAMPLER", max(found[place].length, new.length))
            found[place] = new
        return found

    def slots(self, direction: str) -> list[Slot]:
        """Return what has a location in the storage class `Input` or `Output`."""
        found: list[Slot] = []
        for variable, storage, type_ in self._variables():
            location = self._decoration(variable, "Location")
            if location is None:  # a block may leave that to its members, and a built-in has none
                location = self._decoration(type_.result, "Location", member=0)
            if storage == direction and location is not None:
                found += self._slots(type_, location, self._decoration(variable, "Component") or 0)
        return found

    def _place(self, variable: int) -> tuple[int, int] | None:
        binding = self._decoration(variable, "Binding")
        return None if binding is None else (self._decoration(variable, "DescriptorSet") or 0, binding)

    def _descriptor(self, type_: Instruction, storage: str) -> Descriptor:
        match type_.name:
            case "TypeArray" | "TypeRuntimeArray":
                element = self._descriptor(self._defined[type_.operands[0]], storage)
                return Descriptor(element.kind, element.length * self._length(type_))
            case "TypeStruct":
                is_uniform = storage == "Uniform" and self._decoration(type_.result, "BufferBlock") is None
                return Descriptor("UNIFORM_BUFFER" if is_uniform else "STORAGE_BUFFER", 1)
            case "TypeImage":
                _, dimension, _, _, _, usage, *_ = type_.operands
                sampled, stored = _IMAGE_BY_DIMENSION.get(dimension, ("SAMPLED_IMAGE", "STORAGE_IMAGE"))
                return Descriptor(stored if usage == 2 else sampled, 1)
            case "TypeSampledImage":
                return Descriptor("COMBINED_IMAGE_SAMPLER", 1)
            case "TypeSampler":
                return Descriptor("SAMPLER", 1)
            case "TypeAccelerationStructureKHR":
                return Descriptor("ACCELERATION_STRUCTURE_KHR", 1)
        raise Unmeasurable(f"it binds an {type_.title}")

    def _slots(self, type_: Instruction, location: int, component: int) -> list[Slot]:
        if type_.name == "TypeStruct":
            parts = type_.operands
        elif type_.name in ("TypeArray", "TypeMatrix"):
            parts = type_.operands[:1] * self._length(type_)
        else:
            scalar = self._defined[type_.operands[0]] if type_.name == "TypeVector" else type_
            return [Slot(location, component, _scalar_name(scalar), self._length(type_))]
        found: list[Slot] = []
        for member, part in enumerate(parts):
            own = self._decoration(type_.result, "Location", member=member)
            found += self._slots(self._defined[part], location if own is None else own, component)
            location = found[-1].location + 1
        return found

    def _length(self, type_: Instruction) -> int:
        match type_.name:
            case "TypeVector" | "TypeMatrix":
                return type_.operands[1]
            case "TypeArray":
                length = self._defined[type_.operands[1]]
                return length.operands[0] if length.name in ("Constant", "SpecConstant") else _OPEN_LENGTH
            case "TypeRuntimeArray":
                return _OPEN_LENGTH
        return 1

    def _variables(self) -> Iterator[tuple[int, str, Instruction]]:
        """The id, the storage class and the content's type of each."""
        for x in self._defined.values():
            if x.name == "Variable":
                storage, content = self._defined[x.type].operands
                yield x.result, STORAGE_CLASSES.name_of(storage), self._defined[content]

    def _decorate(self, target: int, member: int | None, decoration: int, value: int = 0) -> None:
        self._decorations[target, member, DECORATIONS.name_of(decoration)] = value

    def _decoration(self, target: int, name: str, member: int | None = None) -> int | None:
        return self._decorations.get((target, member, name))


def _scalar_name(type_: Instruction) -> str:
    if type_.name not in ("TypeFloat", "TypeInt") or type_.operands[0] != 32:
        raise Unmeasurable("an input or an output is not made of 32-bit numbers")
    return "float" if type_.name == "TypeFloat" else "int" if type_.operands[1] else "uint"
