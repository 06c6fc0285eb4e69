"""Which static uses a run of instructions makes."""

from collections.abc import Iterable, Iterator, Sequence

from rewriter.spirv.instruction import Instruction
from rewriter.spirv.operations import ACCESS_CHAINS
from rewriter.spirv.symbols import StaticUse


def uses_made(
    uses: Sequence[StaticUse], instructions: Iterable[Instruction], declarations: Iterable[Instruction]
) -> set[StaticUse]:
    """Return those of the uses that the instructions make. A use of a whole block is one of each member."""
    ids = {use.id for use in uses}
    literals = {x.result: x.operands[0] for x in declarations if x.name == "Constant" and x.operands}

    def made_by(instruction: Instruction) -> Iterator[StaticUse]:
        mentioned = ids.intersection(instruction.mentions())
        indices = instruction.operands[1:] if instruction.name in ACCESS_CHAINS else ()
        for use in (x for x in uses if x.id in mentioned):
            if (
                use.member is None
                or len(indices) <= use.member.depth
                or literals.get(indices[use.member.depth], 0) == use.member.position
            ):
                yield use

    return {use for instruction in instructions for use in made_by(instruction)}
