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
        return self.location.source

    @property
    def spans(self) -> list[Span]:
        return [self.pattern, self.replacement, *([self.condition] if self.condition else [])]

    def start_of(self, span: Span) -> Location:
        return self.source.at(span[0])

    def parse(self, span: Span) -> Expression:
        return parse_with_parts(self.source, *span)
