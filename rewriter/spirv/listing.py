"""A module's code as text, for people to compare. It is not meant to be assembled."""

import struct

from rewriter.spirv.binary import decode
from rewriter.spirv.grammar import GLSL_STD, TABLES
from rewriter.spirv.instruction import Id, Instruction, string_in


def listing_of(data: bytes) -> list[str]:
    """Return a line for each instruction in a function, with names and 32-bit constants substituted."""
    _, instructions = decode(data)
    start = next((at for at, x in enumerate(instructions) if x.name == "Function"), len(instructions))
    floats = {x.result for x in instructions[:start] if x.name == "TypeFloat" and x.operands[0] == 32}
    names: dict[int, str] = {}
    for x in instructions[:start]:
        if x.name == "Name" and (name := string_in(x.operands[1:])):
            names[x.operands[0]] = f"%{name}"
        elif x.name == "ExtInstImport":
            names[x.result] = string_in(x.operands)
        elif x.name == "Constant" and len(x.operands) == 1:
            (word,) = x.operands
            (as_float,) = struct.unpack("<f", word.to_bytes(4, "little"))
            names[x.result] = f"{as_float:.7g}" if x.type in floats else str(word)
    return [_line(instruction, names) for instruction in instructions[start:]]


def _line(instruction: Instruction, names: dict[int, str]) -> str:
    words = [names.get(x, f"%{x}") if isinstance(x, Id) else str(x) for x in instruction.operands]
    if instruction.name == "ExtInst" and words[0] == GLSL_STD:
        words[:2] = [TABLES[GLSL_STD].name_of(instruction.operands[1])]
    result = instruction.result and f"{names.get(instruction.result, f'%{instruction.result}')} = "
    return f"{result or ''}{' '.join([instruction.title, *words])}"
