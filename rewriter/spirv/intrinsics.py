"""The instructions that are derivatives and texture lookups, which rules can match."""

from functools import cache

from rewriter.ir.intrinsics import INTRINSICS, Intrinsic, Lookup
from rewriter.ir.operator import Operator
from rewriter.spirv.grammar import TABLES
from rewriter.spirv.instruction import Id, Instruction

_DERIVATIVES = {"dFdx": "DPdx", "dFdy": "DPdy", "fwidth": "Fwidth"}
# By stem: the instruction, and the number of operands before its image operands.
_LOOKUPS = {
    "texture": ("ImageSampleImplicitLod", 2),
    "textureLod": ("ImageSampleExplicitLod", 2),
    "textureGrad": ("ImageSampleExplicitLod", 2),
    "texelFetch": ("ImageFetch", 2),
    "textureGather": ("ImageGather", 3),
}
# The roles in the order of an instruction's operands, each with the image operand that announces it.
_ROLES = {
    **dict.fromkeys(("coordinate", "texel", "component"), "None"),
    "bias": "Bias",
    "lod": "Lod",
    "level": "Lod",
    "dx": "Grad",
    "dy": "Grad",
    "offset": "ConstOffset",
}
_DIMENSIONS = ("1D", "2D", "3D", "Cube")
_PREFIXES = {"float": "", "int": "i", "uint": "u"}


def template_of(op: Operator, count: int) -> tuple[Instruction, tuple[int, ...]]:
    """Return the instruction for an intrinsic with so many operands, and the position of each in it."""
    if not isinstance(op, Lookup):
        stem = op.name.removesuffix("Fine").removesuffix("Coarse")
        return Instruction(op.name.replace(stem, _DERIVATIVES[stem]), (0,)), (0,)
    name, fixed = _LOOKUPS[op.stem]
    roles = op.roles[: count - 1]
    flags = sum({TABLES["ImageOperands"][_ROLES[role]] for role in roles})
    places = [1 + [x for x in _ROLES if x in roles].index(role) for role in roles]
    operands = (0,) * fixed + (flags,) * bool(flags) + (0,) * (count - fixed)
    return Instruction(name, operands), (0, *(at + (at >= fixed) for at in places))


@cache
def _by_template() -> dict[tuple[str, tuple[int | None, ...]], tuple[Intrinsic, tuple[int, ...]]]:
    found = {}
    for op in INTRINSICS.values():
        most = 1 + len(op.roles) if isinstance(op, Lookup) else 1
        for count in (most, most - 1) if isinstance(op, Lookup) and op.roles[-1] == "bias" else (most,):
            template, holes = template_of(op, count)
            found[template.name, tuple(x or None for x in template.operands)] = op, holes
    return found


def recognised(instruction: Instruction) -> tuple[Intrinsic, tuple[int, ...]] | None:
    """Return the intrinsic that an instruction is, if any, with the position of each of its operands."""
    literals = tuple(None if type(x) is Id else x for x in instruction.operands)
    return _by_template().get((instruction.name, literals))


def sampler_name(image: Instruction, texel_kind: str) -> str:
    """Return GLSL's name for a sampler of an OpTypeImage, or "" if it is of no plain kind."""
    _, dimension, _, is_arrayed, is_multisampled, *_ = image.operands
    if is_multisampled or dimension >= len(_DIMENSIONS) or texel_kind not in _PREFIXES:
        return ""
    return f"{_PREFIXES[texel_kind]}sampler{_DIMENSIONS[dimension]}{'Array' if is_arrayed else ''}"
