"""A function's instructions, as basic blocks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rewriter.spirv.errors import Malformed, unsupported
from rewriter.spirv.instruction import Id, Instruction
from rewriter.spirv.module import LINES
from rewriter.spirv.read.effects import ends_invocation

_BRANCHES = ("Branch", "BranchConditional", "Switch")
_MERGES = ("SelectionMerge", "LoopMerge")


class BasicBlock(NamedTuple):
    """A basic block, with its phis, merge instruction and terminator apart from its body."""

    label: int
    phis: list[Instruction]
    body: list[Instruction]
    merge: Instruction | None
    terminator: Instruction

    def cases(self) -> Iterator[tuple[int | None, int]]:
        """Yield each value of its OpSwitch with its label. The default comes last, as None."""
        _, default, *words = self.terminator.operands
        literal: list[int] = []
        for word in words:
            if type(word) is Id:
                yield sum(x << 32 * at for at, x in enumerate(literal)), word
            literal = [] if type(word) is Id else [*literal, word]
        yield None, default

    def labels(self) -> list[int]:
        """Return the labels that its terminator and its merge instruction name."""
        name, operands = self.terminator.name, self.terminator.operands
        targets = operands if name == "Branch" else operands[1:] if name in _BRANCHES else ()
        return [x for x in (*targets, *(self.merge.operands if self.merge else ())) if type(x) is Id]


def basic_blocks(function: Sequence[Instruction]) -> dict[int, BasicBlock]:
    """Split a function into basic blocks, by label, with the entry block first."""
    for instruction in function:
        if not instruction.is_understood:
            what = "" if instruction.group == "unknown" else "operands of "
            raise unsupported(f"{what}{instruction.title}", instruction.word)
    runs: list[list[Instruction]] = []
    for instruction in function[1:-1]:
        if instruction.name == "Label":
            runs.append([])
        if runs:
            runs[-1].append(instruction)
        elif instruction.name not in ("FunctionParameter", *LINES, "ExtInst"):
            raise Malformed(f"{instruction.title} stands outside a block", instruction.word)
    blocks = {run[0].result: _block(run) for run in runs}
    for block in blocks.values():
        if stray := [label for label in block.labels() if label not in blocks]:
            raise Malformed(f"%{stray[0]} is not a block of this function", block.terminator.word)
    return blocks


def _is_terminator(instruction: Instruction) -> bool:
    return instruction.name in (*_BRANCHES, "Return", "ReturnValue") or ends_invocation(instruction)


def _block(run: list[Instruction]) -> BasicBlock:
    while run[-1].name in (*LINES, "ExtInst"):  # spirv-opt closes a debug scope after the last block
        run.pop()
    if not _is_terminator(run[-1]):
        raise Malformed(f"the block %{run[0].result} has no instruction that ends it", run[-1].word)
    label, *inside, terminator = run
    # Some compilers put debug information between a merge and its branch.
    last = next((x for x in reversed(inside) if x.name not in (*LINES, "ExtInst")), terminator)
    merge = last if last.name in _MERGES and terminator.name in _BRANCHES else None
    body = [x for x in inside if x is not merge and x.name != "Phi"]
    for instruction in body:
        if _is_terminator(instruction) or instruction.name in (*_MERGES, "FunctionParameter"):
            raise Malformed(f"{instruction.title} cannot stand in the middle of a block", instruction.word)
    return BasicBlock(label.result, [x for x in inside if x.name == "Phi"], body, merge, terminator)
