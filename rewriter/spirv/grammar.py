"""The numbers and operand layouts in grammar.txt."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

GLSL_STD = "GLSL.std.450"
DEBUG_INFO = "NonSemantic.Shader.DebugInfo"  # and a version, each of which only adds to the last


class Entry(NamedTuple):
    """An instruction, or a member of an enumeration."""

    number: int
    name: str
    operands: tuple[str, ...]
    group: str  # an instruction's class


class Table:
    def __init__(self, are_flags: bool) -> None:
        self.are_flags = are_flags
        self.by_number: dict[int, Entry] = {}
        self.by_name: dict[str, Entry] = {}

    def name_of(self, number: int) -> str:
        """One that is not known is named by its number."""
        return self.by_number[number].name if number in self.by_number else str(number)

    def is_known(self, name: str) -> bool:
        return name in self.by_name

    def __getitem__(self, name: str) -> int:
        """The inverse of `name_of`."""
        return int(name) if name.isdigit() else self.by_name[name].number


def _rows() -> Iterator[list[str]]:
    text = Path(__file__).with_name("grammar.txt").read_text(encoding="ascii")
    return (line.split() for line in text.splitlines() if not line.startswith("#"))


def _tables() -> dict[str, Table]:
    tables: dict[str, Table] = {}
    for first, name, *operands in _rows():
        if first.startswith("["):
            heading = name.removesuffix("]")
            key = "instructions" if first == "[instructions" else heading
            table = tables.setdefault(key, Table(are_flags=first == "[flags"))
        else:
            entry = Entry(int(first), name, tuple(operands), heading)
            table.by_number[entry.number] = table.by_name[name] = entry
    return tables


TABLES = _tables()
INSTRUCTIONS = TABLES["instructions"]
DECORATIONS = TABLES["Decoration"]
STORAGE_CLASSES = TABLES["StorageClass"]
