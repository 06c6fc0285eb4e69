"""A tiny assembler, so that tests need no Khronos tool and can write what `spirv-as` would refuse."""

import struct

from rewriter.spirv.grammar import INSTRUCTIONS, TABLES
from rewriter.spirv.instruction import words_of
from rewriter.spirv.magic import MAGIC


def packed(words, order="<"):
    """Return words as bytes."""
    return struct.pack(f"{order}{len(words)}I", *words)


def unpacked(data, order="<"):
    """Return bytes as words."""
    return list(struct.unpack(f"{order}{len(data) // 4}I", data))


def instructions_in(words):
    """Split a module's words into a list of words for each instruction."""
    found, at = [], 5
    while at < len(words):
        found.append(words[at : at + (words[at] >> 16)])
        at += len(found[-1])
    return found


class Assembly:
    """A module assembled from lines such as `FAdd %float %sum %a %b`. A semicolon also ends a line.

    Operands stand in the order of their words. Each is an `%id`, an integer, a float, a `'string'` or a
    `Table.Member`. An opcode may be a number, and `!` before it marks the instruction.
    """

    def __init__(self, text):
        self.ids = {}
        self.marked = None  # a word offset
        self.words = [MAGIC, 0x10300, 0, 0, 0]
        for line in filter(str.strip, text.replace(";", "\n").splitlines()):
            self._add(*line.split())
        self.words[3] = len(self.ids) + 1

    @property
    def data(self):
        return packed(self.words)

    def _add(self, name, *tokens):
        if name.startswith("!"):
            name, self.marked = name[1:], len(self.words)
        operands = [word for token in tokens for word in self._words_of(token)]
        self.words += [1 + len(operands) << 16 | INSTRUCTIONS[name], *operands]

    def _words_of(self, token):
        if token.startswith("%"):
            return [self.ids.setdefault(token, len(self.ids) + 1)]
        if token.startswith("'"):
            return words_of(token.strip("'"))
        if token[0].isalpha():
            table, member = token.split(".")
            return [TABLES[table][member]]
        return unpacked(struct.pack("<f", float(token))) if "." in token else [int(token, 0)]


def shader(body="", *, preamble="", modes="", annotations="", declarations="", functions=""):
    """A fragment shader whose `main` loads `%x`, runs the body and stores `%x`."""
    return Assembly(f"""
        Capability Capability.Shader; {preamble}
        MemoryModel 0 1
        EntryPoint ExecutionModel.Fragment %main 'main' %in %out
        ExecutionMode %main ExecutionMode.OriginUpperLeft; {modes}
        {annotations}
        Decorate %in Decoration.Location 0; Decorate %out Decoration.Location 0
        TypeVoid %void; TypeBool %bool; TypeInt %uint 32 0; TypeFloat %float 32; TypeFunction %action %void
        TypePointer %input StorageClass.Input %float; Variable %input %in StorageClass.Input
        TypePointer %output StorageClass.Output %float; Variable %output %out StorageClass.Output
        TypePointer %local StorageClass.Function %float
        Constant %float %one 1.0; Constant %uint %0 0; Constant %uint %2 2
        {declarations}
        Function %void %main 0 %action; Label %start; Load %float %x %in
        {body}
        Store %out %x; Return; FunctionEnd
        {functions}
    """)
