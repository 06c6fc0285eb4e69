"""What the API returns. Read the fields by name: later releases may add more."""

from collections.abc import Mapping
from typing import NamedTuple


class Stats(NamedTuple):
    """Costs are in the target's units."""

    cost_before: float
    cost_after: float
    nodes: int
    iterations: int
    stop_reason: str


class Simplified(NamedTuple):
    text: str
    expression: str
    type: str
    inputs: Mapping[str, str]
    stats: Stats

    def __str__(self) -> str:
        return self.text


class Note(NamedTuple):
    """A function that was left as written, and why."""

    function: str  # empty for a whole module
    cause: str  # "open macro", "unsupported" or "pragma"
    message: str
    file: str
    line: int  # 0 in SPIR-V, as is the column
    column: int
    word: int | None = None  # in SPIR-V

    def __str__(self) -> str:
        place = f"{self.line}:{self.column}" if self.word is None else f" word {self.word}"
        subject = f"'{self.function}'" if self.function else "the module"
        return f"{self.file}:{place}: note: {subject} is left as written: {self.message}"


class Optimized(NamedTuple):
    text: str  # empty for SPIR-V
    data: bytes  # the module or the text, in the byte order or encoding that it came in
    rewritten: list[str]  # functions, by name
    unchanged: list[str]  # those that had nothing to gain
    notes: list[Note]
    stats: Stats

    def __str__(self) -> str:
        return self.text
