"""Debug information inside functions: what crosses the passes, and what `--strip-debug` removes.

A change of source line or scope crosses as a `Comment`, and a variable's value as a `Name`. Inlined code
loses its comments, and so belongs to the line of its call.
"""

from collections.abc import Sequence
from typing import NamedTuple

from rewriter.ir.program import Comment, Variable
from rewriter.spirv.grammar import DEBUG_INFO
from rewriter.spirv.instruction import Instruction, string_in
from rewriter.spirv.module import DECLARATIONS, IMPORTS, LINES, NAMES, PROCESSES, SOURCES, Module

_DEBUG_SETS = (DEBUG_INFO, "OpenCL.DebugInfo.100", "DebugInfo")


class DebugLocation(NamedTuple):
    """A source location, as the instructions that set its scope and its line."""

    scope: Instruction | None = None
    line: Instruction | None = None


class DebugInfo:
    """The debug information of one function, which is held aside while the passes run."""

    def __init__(self) -> None:
        self.prologue: list[Instruction] = []  # stays in the first block
        self.variables: dict[Variable, Instruction] = {}  # each with its DebugDeclare or DebugValue
        self._locations: list[DebugLocation] = []

    def comment_for(self, location: DebugLocation) -> Comment:
        """Return a `Comment` that carries a location through the passes."""
        self._locations.append(location)
        return Comment(str(len(self._locations) - 1))

    def location_in(self, comment: Comment) -> DebugLocation:
        """Return the location that a comment from `comment_for` stands for."""
        return self._locations[int(comment.text)]


def location_after(location: DebugLocation, instruction: Instruction, module: Module) -> DebugLocation | None:
    """Return the location after this instruction, or None if the instruction does not set it."""
    name = module.extended_name(instruction, DEBUG_INFO) or instruction.name
    plain = instruction._replace(result=0, word=0)
    if name in (*LINES, "DebugLine", "DebugNoLine"):
        return location._replace(line=plain)
    return location._replace(scope=plain) if name in ("DebugScope", "DebugNoScope") else None


def source_line(location: DebugLocation, module: Module) -> tuple[str, int] | None:
    """Return the file's name and the line, if the location has them."""

    def operands_of(id_: int, name: str) -> Sequence[int]:
        found = module.definitions.get(id_)
        return found.operands if found and found.name == name else ()

    match location.line:
        case Instruction("Line", (file, line, _)):
            return string_in(operands_of(file, "String")), line
        case Instruction("ExtInst", (_, _, source, first, *_)) if operands_of(first, "Constant"):
            files = (operands_of(x, "String") for x in operands_of(source, "ExtInst")[2:3])
            return string_in(next(files, ())), operands_of(first, "Constant")[0]
    return None


def strip_debug(module: Module) -> None:
    """Remove the module's debug information, in place.

    Strings stay until `assemble` drops the unused ones, since `printf` has one.
    """
    sets = {id_ for id_, name in module.extended_sets.items() if name in _DEBUG_SETS}

    def stripped(instructions: list[Instruction]) -> list[Instruction]:
        return [
            x
            for x in instructions
            if x.name not in LINES and not (x.name.startswith("ExtInst") and x.operands[0] in sets)
        ]

    sections = module.sections
    sections[IMPORTS] = [x for x in sections[IMPORTS] if x.result not in sets]
    sections[SOURCES], sections[NAMES], sections[PROCESSES] = module.all("String"), [], []
    sections[DECLARATIONS], module.trailer = stripped(sections[DECLARATIONS]), stripped(module.trailer)
    module.functions = {id_: stripped(body) for id_, body in module.functions.items()}
