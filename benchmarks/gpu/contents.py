"""What a shader takes its resources to hold, so that they can be made up."""

from collections.abc import Iterator
from typing import NamedTuple

from rewriter.measure.errors import Unmeasurable
from rewriter.measure.vulkan.interface import Reflection
from rewriter.spirv.binary import decode
from rewriter.spirv.grammar import TABLES
from rewriter.spirv.instruction import Instruction

_VIEW_BY_DIMENSION = {0: "1D", 1: "2D", 2: "3D", 3: "CUBE"}
_STORED = 2  # an image's `Sampled` operand
# By SPIR-V's `ImageFormat`: those that every device can store to.
_FORMATS = {
    1: "R32G32B32A32_SFLOAT",
    2: "R16G16B16A16_SFLOAT",
    3: "R32_SFLOAT",
    4: "R8G8B8A8_UNORM",
    21: "R32G32B32A32_SINT",
    22: "R16G16B16A16_SINT",
    23: "R8G8B8A8_SINT",
    24: "R32_SINT",
    30: "R32G32B32A32_UINT",
    31: "R16G16B16A16_UINT",
    32: "R8G8B8A8_UINT",
    33: "R32_UINT",
}

Place = tuple[int, int]  # a set and a binding


class Contents(NamedTuple):
    """The capabilities of a shader, and the shapes of its resources."""

    capabilities: set[str]
    images: dict[Place, str]  # a `VkImageViewType`, without its prefix
    storage_images: dict[Place, str]  # a `VkFormat`, likewise
    integers: dict[Place | None, list[int]]  # their offsets in each buffer; None for push constants


def contents_of(data: bytes, buffer_bytes: int) -> Contents:
    """Read what a module takes its resources to hold. An array of open length fills its buffer."""
    instructions = decode(data)[1]
    capabilities = {
        TABLES["Capability"].name_of(x.operands[0]) for x in instructions if x.name == "Capability"
    }
    return _Resources(instructions).contents(capabilities, buffer_bytes)


class _Resources(Reflection):
    def contents(self, capabilities: set[str], buffer_bytes: int) -> Contents:
        found = Contents(capabilities, {}, {}, {})
        for variable, storage, type_ in self._variables():
            place = self._place(variable)
            if place is None and storage != "PushConstant":
                continue
            while type_.name in ("TypeArray", "TypeRuntimeArray", "TypeSampledImage"):
                type_ = self._defined[type_.operands[0]]
            if type_.name == "TypeStruct":
                found.integers.setdefault(place, []).extend(self._integers(type_, 0, buffer_bytes))
            elif type_.name == "TypeImage" and type_.operands[5] == _STORED:
                found.storage_images[place] = self._format(type_)
            elif type_.name == "TypeImage":
                found.images[place] = self._view(type_)
        return found

    def _integers(self, type_: Instruction, start: int, end: int) -> Iterator[int]:
        match type_.name:
            case "TypeInt" if start + 4 <= end and type_.operands[0] == 32:
                yield start
            case "TypeStruct":
                for member, part in enumerate(type_.operands):
                    offset = self._decoration(type_.result, "Offset", member) or 0
                    yield from self._integers(self._defined[part], start + offset, end)
            case "TypeVector" | "TypeArray" | "TypeRuntimeArray":
                stride = self._decoration(type_.result, "ArrayStride") or 4
                stop = end if type_.name == "TypeRuntimeArray" else start + stride * self._length(type_)
                for offset in range(start, min(stop, end), stride):
                    yield from self._integers(self._defined[type_.operands[0]], offset, end)

    def _view(self, image: Instruction) -> str:
        texel, dimension, depth, arrayed, multisampled, *_ = image.operands
        is_plain = self._defined[texel].name == "TypeFloat" and depth != 1 and not multisampled
        if not is_plain or dimension not in _VIEW_BY_DIMENSION:
            raise Unmeasurable("it binds an image that is not of plain colours")
        return _VIEW_BY_DIMENSION[dimension] + "_ARRAY" * arrayed

    def _format(self, image: Instruction) -> str:
        _, dimension, _, arrayed, multisampled, _, format_, *_ = image.operands
        if _VIEW_BY_DIMENSION.get(dimension) != "2D" or arrayed or multisampled or format_ not in _FORMATS:
            raise Unmeasurable("it binds a storage image that is not 2D, or not of a basic format")
        return _FORMATS[format_]
