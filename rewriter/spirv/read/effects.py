"""What an instruction that is passed through may do. Whatever is not listed here is assumed to act."""

from rewriter.ir.program import ACTS, OBSERVES, PURE, UNKNOWN, Effects
from rewriter.spirv.grammar import GLSL_STD, TABLES
from rewriter.spirv.instruction import Instruction
from rewriter.spirv.read.program import Program

_PURE_CLASSES = ("Arithmetic", "Bit", "Composite", "Conversion", "Derivative", "Relational_and_Logical")
_PURE_SUFFIXES = ("AccessChain", "AccessChainKHR", "ArrayLength", "ArrayLengthKHR")
_PURE_IMAGE_PREFIXES = (
    *("ImageSample", "ImageFetch", "ImageGather", "ImageDrefGather", "ImageQuery", "ImageTexelPointer"),
    *(
        "ImageSparseSample",
        "ImageSparseFetch",
        "ImageSparseGather",
        "ImageSparseDrefGather",
        "ImageSparseTexels",
    ),
)
_PURE = ("Image", "PtrEqual", "PtrNotEqual", "PtrDiff", "BufferPointerEXT", "CooperativeMatrixLengthKHR")
# Each with the position of its optional flags, and the flags that are only hints.
_READS = {
    "Load": (1, TABLES["MemoryAccess"]["Aligned"] | TABLES["MemoryAccess"]["Nontemporal"]),
    **dict.fromkeys(
        ("ImageRead", "ImageSparseRead"),
        (
            2,
            sum(
                TABLES["ImageOperands"][x]
                for x in ("Sample", "Lod", "SignExtend", "ZeroExtend", "Nontemporal")
            ),
        ),
    ),
}
_ENDINGS = (
    *("Kill", "TerminateInvocation", "Unreachable", "AbortKHR"),
    *("IgnoreIntersectionKHR", "TerminateRayKHR", "EmitMeshTasksEXT"),
)


def effects_of(instruction: Instruction, program: Program) -> Effects:
    name = instruction.name
    if program.functions_in([instruction]):
        return UNKNOWN
    if name in _READS:
        at, hints = _READS[name]
        is_plain = not any(flags & ~hints for flags in instruction.operands[at : at + 1])
        return OBSERVES if is_plain and not program.has_volatile else ACTS
    if extended := program.module.extended_name(instruction, GLSL_STD):
        return PURE if TABLES[GLSL_STD].is_known(extended) else ACTS
    if "Cooperative" in name and name not in _PURE:  # every invocation of a scope must take part
        return ACTS
    is_listed = name in _PURE or name.endswith(_PURE_SUFFIXES) or name.startswith(_PURE_IMAGE_PREFIXES)
    return PURE if is_listed or instruction.group in _PURE_CLASSES else ACTS


def ends_invocation(instruction: Instruction) -> bool:
    return instruction.name in _ENDINGS


def inspects_bits(instruction: Instruction) -> bool:
    """Whether it can tell a NaN, or the last bit of a float."""
    return instruction.name == "Bitcast" or instruction.group == "Relational_and_Logical"


def kind_of(instruction: Instruction) -> str:
    """The row of a target that prices it."""
    name, group = instruction.name, instruction.group
    if name in ("Load", "Store") or group == "Atomic":
        return "memory"
    if group == "Image" and name != "Image" and not name.startswith("ImageQuery"):
        return "texture"
    return "derivative" if group == "Derivative" else "call"
