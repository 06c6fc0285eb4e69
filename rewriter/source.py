"""Texts that the user gave, and places in them."""

import codecs
from typing import NamedTuple

_EXCERPT_WIDTH = 100


class Source(NamedTuple):
    name: str
    text: str

    def at(self, offset: int) -> "Location":
        return Location(self, offset)


class Location(NamedTuple):
    source: Source
    offset: int

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.offset) + 1

    @property
    def column(self) -> int:
        return self.offset - self.source.text.rfind("\n", 0, self.offset)

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"

    def excerpt(self) -> str:
        """The line, cut to a window if it is long, over a caret."""
        caret = self.column - 1
        line = self.source.text[self.offset - caret :].partition("\n")[0].rstrip("\r")
        if caret > _EXCERPT_WIDTH:
            start = caret - _EXCERPT_WIDTH // 2
            line, caret = "..." + line[start:], caret - start + 3
        if len(line) > caret + _EXCERPT_WIDTH:
            line = line[: caret + _EXCERPT_WIDTH] + "..."
        indent = "".join(c if c == "\t" else " " for c in line[:caret])
        return f"  {line}\n  {indent}^"


def encoding_of(data: bytes) -> str:
    return "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def decode(data: bytes) -> str:
    """Bytes that are not text are replaced: harmless in a comment, and reported anywhere else."""
    return data.decode(encoding_of(data), errors="replace")


def read_source(path: str) -> Source:
    with open(path, "rb") as file:
        return Source(path, decode(file.read()))
