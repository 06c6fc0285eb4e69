"""One instruction, with its ids distinguished from its literals by their Python type."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rewriter.spirv.grammar import INSTRUCTIONS


class Id(int):
    """An operand that names a result."""


class UnknownOperand(int):
    """An operand whose layout is not known. It may be an id, so whatever it could name must stay."""


class Instruction(NamedTuple):
    """A decoded instruction. `operands` has neither its result type nor its result id."""

    name: str  # without `Op`; an unknown opcode's number
    operands: tuple[int, ...] = ()
    type: int = 0  # 0 is no id
    result: int = 0
    word: int = 0  # its offset in the module that it was read from

    @property
    def group(self) -> str:
        """The instruction's class in the grammar, such as "Arithmetic", or "unknown"."""
        return INSTRUCTIONS.by_name[self.name].group if INSTRUCTIONS.is_known(self.name) else "unknown"

    @property
    def is_understood(self) -> bool:
        """Whether its opcode and the layout of all its operands are known."""
        return INSTRUCTIONS.is_known(self.name) and not any(type(x) is UnknownOperand for x in self.operands)

    @property
    def title(self) -> str:
        """Its name in a message, such as "OpFAdd"."""
        return f"Op{self.name}" if INSTRUCTIONS.is_known(self.name) else f"opcode {self.name}"

    def mentions(self) -> Iterator[int]:
        """Yield every id that it uses, and every unknown operand, which may be one."""
        if self.type:
            yield self.type
        yield from (x for x in self.operands if type(x) is not int)


def string_in(words: Sequence[int]) -> str:
    """Decode the literal string that starts at the first of these words."""
    data = b"".join(word.to_bytes(4, "little") for word in words)
    return data.partition(b"\0")[0].decode(errors="replace")


def words_of(text: str) -> tuple[int, ...]:
    """Encode a literal string as words, with its terminator and padding."""
    data = text.encode() + b"\0"
    return tuple(int.from_bytes(data[at : at + 4], "little") for at in range(0, len(data), 4))
