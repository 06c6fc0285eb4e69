"""Decodes bytes to instructions, and encodes them. No bound or count in the input sizes an allocation."""

import sys
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rewriter.spirv.errors import Malformed, unwritable
from rewriter.spirv.grammar import GLSL_STD, INSTRUCTIONS, TABLES, GrammarTable
from rewriter.spirv.instruction import Id, Instruction, UnknownOperand, string_in
from rewriter.spirv.magic import MAGIC, byte_order_of

_HEADER_WORDS = 5
_MOST_WORDS = 0xFFFF  # of one instruction
_FIRST_EXTENSION_OPCODE = 4096
MOST_OPERANDS = _MOST_WORDS - 3
# Extended sets whose every operand is an id. Others, such as OpenCL's, mix in literals.
_SETS_OF_IDS = (GLSL_STD, "NonSemantic.", "SPV_AMD_")


class Header(NamedTuple):
    """The fields of a module's first five words, and their byte order."""

    byte_order: str
    version: tuple[int, int]
    generator: int
    bound: int


def decode(data: bytes) -> tuple[Header, list[Instruction]]:
    """Parse a binary module into its header and instructions. Raise `Malformed` if it is invalid."""
    byte_order = byte_order_of(data)
    if byte_order is None:
        raise Malformed("it does not start with SPIR-V's magic number", 0)
    if len(data) % 4:
        raise Malformed("the module ends in the middle of a word", len(data) // 4)
    words = array("I", data)
    if byte_order != sys.byteorder:
        words.byteswap()
    if len(words) < _HEADER_WORDS:
        raise Malformed("the module ends inside its header", len(words))
    _, version, generator, bound, schema = words[:_HEADER_WORDS]
    if version & 0xFFFF00FF != 0x10000:
        raise Malformed(f"{version:#010x} is no version of SPIR-V", 1)
    if schema:
        raise Malformed("this word is reserved, and must be 0", 4)
    header = Header(byte_order, (1, version >> 8 & 0xFF), generator, bound)
    return header, list(_Decoder(words, bound).instructions())


def encode(header: Header, instructions: Iterable[Instruction]) -> bytes:
    """Serialise a header and instructions. Raise `Bailout` if an instruction is too long."""
    major, minor = header.version
    words = array("I", [MAGIC, major << 16 | minor << 8, header.generator, header.bound, 0])
    for name, operands, type_, result, _ in instructions:
        rest = [*filter(None, (type_, result)), *operands]
        if len(rest) >= _MOST_WORDS:
            raise unwritable(f"Op{name} would be too long")
        words.append(1 + len(rest) << 16 | INSTRUCTIONS[name])
        words.extend(rest)
    if header.byte_order != sys.byteorder:
        words.byteswap()
    return words.tobytes()


class _Decoder:
    def __init__(self, words: Sequence[int], bound: int) -> None:
        self._words, self._bound = words, bound
        self._defined: dict[int, Instruction] = {}
        # Of the instruction being read.
        self._at = self._end = 0
        self._name = ""
        self._operands: list[int] = []

    def instructions(self) -> Iterator[Instruction]:
        start = _HEADER_WORDS
        while start < len(self._words):
            instruction = self._instruction(start)
            if instruction.result in self._defined:
                raise Malformed(f"%{instruction.result} is defined twice", start)
            if instruction.result:
                self._defined[instruction.result] = instruction
            yield instruction
            start = self._end

    def _instruction(self, start: int) -> Instruction:
        count, opcode = divmod(self._words[start], 1 << 16)
        self._at, self._end, self._operands = start + 1, start + count, []
        self._name = INSTRUCTIONS.name_of(opcode)
        if not count:
            raise Malformed("an instruction has a word count of 0", start)
        if self._end > len(self._words):
            left = len(self._words) - start
            title = Instruction(self._name).title
            raise Malformed(f"{title} has {count} words, but the module ends after {left}", start)
        type_ = result = 0
        if opcode in INSTRUCTIONS.by_number:
            layout = INSTRUCTIONS.by_number[opcode].operands
            type_ = self._id() if "type" in layout else 0
            result = self._id() if "result" in layout else 0
            self._read(layout)
        if opcode >= _FIRST_EXTENSION_OPCODE or opcode not in INSTRUCTIONS.by_number:
            self._keep_rest_as_unknown()  # a later revision may have added operands
        if self._at < self._end:
            raise Malformed(f"Op{self._name} has too many operands", self._at)
        return Instruction(self._name, tuple(self._operands), type_, result, start)

    def _read(self, layout: Sequence[str]) -> None:
        for kind in layout:
            if kind[-1] == "*":
                while self._at < self._end:
                    self._read(kind[:-1].split(","))
            elif kind[-1] == "?":
                self._read([kind[:-1]] if self._at < self._end else [])
            elif kind == "id":
                self._operands.append(self._id())
            elif kind not in ("type", "result") and not self._has_unknown_operand():
                self._operand(kind)

    def _operand(self, kind: str) -> None:
        word = self._literal()
        match kind:
            case "word":
                pass
            case "string":
                while all(word.to_bytes(4, "little")):
                    word = self._literal()
            case "opcode":
                if INSTRUCTIONS.name_of(word) == self._name:
                    raise Malformed(f"Op{self._name} cannot be its own operation", self._at - 1)
                self._parameters(INSTRUCTIONS, [word])
            case "extended":
                self._check_extended_set(self._operands[0])
            case "case":
                self._rest_of_case(self._operands[0])
            case _:
                table = TABLES[kind]
                bits = [1 << at for at in range(word.bit_length()) if word >> at & 1]
                self._parameters(table, bits if table.are_flags else [word])

    def _parameters(self, table: GrammarTable, numbers: Sequence[int]) -> None:
        if all(number in table.by_number for number in numbers):
            self._read([kind for number in numbers for kind in table.by_number[number].operands])
        elif table is INSTRUCTIONS or any(entry.operands for entry in table.by_number.values()):
            self._keep_rest_as_unknown()

    def _check_extended_set(self, set_id: int) -> None:
        imported = self._defined.get(set_id)
        if imported is None or imported.name != "ExtInstImport":
            raise Malformed(f"%{set_id} is not an extended instruction set", self._at - 2)
        if not string_in(imported.operands).startswith(_SETS_OF_IDS):
            self._keep_rest_as_unknown()

    def _rest_of_case(self, selector: int) -> None:
        """Read the rest of a switch case, whose literal is as wide as the selector."""
        type_ = self._defined.get(self._defined[selector].type) if selector in self._defined else None
        if type_ is None or type_.name != "TypeInt":
            self._keep_rest_as_unknown()
        else:
            self._read(["word", "id"] if type_.operands[0] > 32 else ["id"])

    def _keep_rest_as_unknown(self) -> None:
        self._operands += map(UnknownOperand, self._words[self._at : self._end])
        self._at = self._end

    def _has_unknown_operand(self) -> bool:
        return bool(self._operands) and type(self._operands[-1]) is UnknownOperand

    def _literal(self) -> int:
        self._operands.append(self._next())
        return self._operands[-1]

    def _id(self) -> Id:
        word = self._next()
        if not 0 < word < self._bound:
            raise Malformed(f"the id {word} is not between 0 and the bound, {self._bound}", self._at - 1)
        return Id(word)

    def _next(self) -> int:
        if self._at == self._end:
            raise Malformed(f"Op{self._name} lacks an operand", self._at - 1)
        self._at += 1
        return self._words[self._at - 1]
