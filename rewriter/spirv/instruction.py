"""One instruction, with its ids told from its literals."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rewriter.spirv.grammar import INSTRUCTIONS


class Id(int):
    """An operand that names a result."""


class Unknown(int):
    """An operand whose layout is not known. It may be an id, so whatever it could name must stay."""


class Instruction(NamedTuple):
    name: str  # without `Op`; an unknown opcode's number
    operands: tuple[int, ...] = ()
    type: int = 0  # 0 is no id
    result: int = 0
    word: int = 0  # its offset in the module that it was read from

    @property
    def group(self) -> str:
        return INSTRUCTIONS.by_name[self.name].group if INSTRUCTIONS.is_known(self.name) else "unknown"

    @property
    def is_understood(self) -> bool:
        return INSTRUCTIONS.is_known(self.name) and not any(type(x) is Unknown for x in self.operands)

    @property
    def title(self) -> str:
        return f"Op{self.name}" if INSTRUCTIONS.is_known(self.name) else f"opcode {self.name}"

    def mentions(self) -> Iterator[int]:
        """Every id that it needs, or might."""
        if self.type:
            yield self.type
        yield from (x for x in self.operands if type(x) is not int)


def string_in(words: Sequence[int]) -> str:
    """The string that starts at the first of these words."""
    data = b"".join(word.to_bytes(4, "little") for word in words)
    return data.partition(b"\0")[0].decode(errors="replace")


def words_of(text: str) -> tuple[int, ...]:
    data = text.encode() + b"\0"
    return tuple(int.from_bytes(data[at : at + 4], "little") for at in range(0, len(data), 4))
