"""The effects of opaque instructions. One that is not listed here is assumed to have side effects."""

import re

from rewriter.ir.program import ACTS, OBSERVES, PURE, UNKNOWN, Effects
from rewriter.spirv.grammar import GLSL_STD, TABLES
from rewriter.spirv.instruction import Id, Instruction
from rewriter.spirv.read.program import Program

_PURE_CLASSES = ("Arithmetic", "Bit", "Composite", "Conversion", "Derivative", "Relational_and_Logical")
_PURE = re.compile(
    r"Image(Sparse)?(Sample|Fetch|Gather|DrefGather|Query|TexelPointer|TexelsResident).*|Image"
    r"|.*(AccessChain|ArrayLength)(KHR)?|Ptr(Equal|NotEqual|Diff)|BufferPointerEXT|CooperativeMatrixLengthKHR"
)
_ENDING = re.compile(
    r"Kill|TerminateInvocation|Unreachable|(Abort|IgnoreIntersection|TerminateRay)KHR|EmitMeshTasksEXT"
)
# Flags that leave a read free to go if nothing uses it.
_MEMORY_HINTS = sum(TABLES["MemoryAccess"][x] for x in ("Aligned", "Nontemporal"))
_IMAGE_HINTS = sum(
    TABLES["ImageOperands"][x] for x in ("Sample", "Lod", "SignExtend", "ZeroExtend", "Nontemporal")
)
_ORDERED_TEXELS = sum(
    TABLES["ImageOperands"][x] for x in ("MakeTexelVisible", "NonPrivateTexel", "VolatileTexel")
)
_SETTING_AN_OPERAND = ("Modf", "Frexp")


def effects_of(instruction: Instruction, program: Program) -> Effects:
    """Return the effects of an instruction that is passed through as a call."""
    name = instruction.name
    if program.functions_in([instruction]):
        return UNKNOWN
    if name in ("Load", "ImageRead", "ImageSparseRead"):
        at, hints = (1, _MEMORY_HINTS) if name == "Load" else (2, _IMAGE_HINTS)
        is_plain = not any(flags & ~hints for flags in instruction.operands[at : at + 1])
        return OBSERVES if is_plain and not program.has_volatile_memory else ACTS
    if instruction.group == "Image" and _image_operands(instruction) & _ORDERED_TEXELS:
        return ACTS
    if extended := program.module.extended_name(instruction, GLSL_STD):
        return PURE if TABLES[GLSL_STD].is_known(extended) and extended not in _SETTING_AN_OPERAND else ACTS
    needs_every_invocation = "Cooperative" in name
    is_in_pure_class = instruction.group in _PURE_CLASSES and not needs_every_invocation
    return PURE if is_in_pure_class or _PURE.fullmatch(name) else ACTS


def _image_operands(instruction: Instruction) -> int:
    """Return an image instruction's flags, which are its first literal."""
    return next((x for x in instruction.operands if type(x) is not Id), 0)


def ends_invocation(instruction: Instruction) -> bool:
    """Whether the instruction terminates its block and never returns, as OpKill does."""
    return bool(_ENDING.fullmatch(instruction.name))


def inspects_bits(instruction: Instruction, program: Program) -> bool:
    """Whether the instruction can observe a NaN, or the last bit of a float."""
    if extended := program.module.extended_name(instruction, GLSL_STD):
        return extended.startswith(_SETTING_AN_OPERAND)  # with their `Struct` forms
    return instruction.name == "Bitcast" or instruction.group == "Relational_and_Logical"


def kind_of(instruction: Instruction) -> str:
    """Return the kind of call that a target prices the instruction as."""
    name, group = instruction.name, instruction.group
    if name in ("Load", "Store") or group == "Atomic":
        return "memory"
    if group == "Image" and name != "Image" and not name.startswith("ImageQuery"):
        return "texture"
    return "derivative" if group == "Derivative" else "call"
