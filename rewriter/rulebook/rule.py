"""A rule as its file states it."""

from typing import NamedTuple

from rewriter.glsl.syntax.expressions import Expression
from rewriter.rulebook.where import parse_with_parts
from rewriter.support.source import Location, Source

Span = tuple[int, int]


class Rule(NamedTuple):
    """One direction of a rule: `<=>` makes two with one name."""

    name: str
    location: Location
    pattern: Span
    replacement: Span
    condition: Span | None
    kinds: tuple[str, ...]  # from `for float, int`
    shapes: tuple[tuple[str, str], ...]  # from `for matrix m`, as (variable, shape or type name)
    relaxations: int

    @property
    def source(self) -> Source:
        """The file that states it."""
        return self.location.source

    @property
    def spans(self) -> list[Span]:
        """Where its pattern, its replacement and any side condition are in the file."""
        return [self.pattern, self.replacement, *([self.condition] if self.condition else [])]

    def start_of(self, span: Span) -> Location:
        """Return the location at which one of its spans starts."""
        return self.source.at(span[0])

    def parse(self, span: Span) -> Expression:
        """Parse the expression in one of its spans."""
        return parse_with_parts(self.source, *span)
