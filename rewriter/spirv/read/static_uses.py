"""Finds the inputs and outputs whose mere use changes the pipeline."""

from collections.abc import Iterator
from functools import reduce

from rewriter.ir.aggregates import part
from rewriter.spirv.grammar import STORAGE_CLASSES
from rewriter.spirv.instruction import Instruction
from rewriter.spirv.module import DECLARATIONS, Decorations, Module
from rewriter.spirv.read.variables import GlobalVariables, SplitBlock, qualifiers_in
from rewriter.spirv.symbols import BlockMember, StaticUse
from rewriter.spirv.types import Types

# Any use of an input with one of these makes a fragment shader run once for each sample.
_PER_SAMPLE = (
    "Sample",
    "SampleId",
    "SamplePosition",
    "BaryCoordSmoothSampleAMD",
    "BaryCoordNoPerspSampleAMD",
)
_SIGNIFICANT = {"Input": _PER_SAMPLE, "Output": ("BuiltIn",)}


def significant_uses(module: Module, types: Types, variables: GlobalVariables) -> Iterator[StaticUse]:
    """Yield each per-sample input and built-in output, be it a variable or a member of a block."""
    for instruction in (x for x in module.sections[DECLARATIONS] if x.name == "Variable"):
        if (
            STORAGE_CLASSES.name_of(instruction.operands[0]) in _SIGNIFICANT
            and types.pointer(instruction).pointee
        ):
            yield from _uses_of(instruction, module, types, variables)


def _uses_of(
    instruction: Instruction, module: Module, types: Types, variables: GlobalVariables
) -> Iterator[StaticUse]:
    def matters(decorations: Decorations) -> bool:
        significant = _SIGNIFICANT[STORAGE_CLASSES.name_of(instruction.operands[0])]
        return any(qualifier in significant for qualifier in qualifiers_in(decorations))

    id_, pointer = instruction.result, variables.pointer_of(instruction)
    block, depth = types.of(types.pointer(instruction).pointee, instruction), 0
    while block.kind == "array":
        block, depth = block.item, depth + 1
    if matters(module.decorations[id_]) and not isinstance(pointer, SplitBlock):
        yield StaticUse(id_, None, pointer.node)
    elif block.kind == "struct":
        members = module.member_decorations[types.ids[block]]
        for at in (at for at in range(len(block.members)) if matters(members[at])):
            if isinstance(pointer, SplitBlock):
                place = pointer.members[at].leaf
            else:
                place = reduce(part, [*[0] * depth, at], pointer.node)
            yield StaticUse(id_, BlockMember(at, depth), place)
