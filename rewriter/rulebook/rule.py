"""A rule as its file states it."""

from typing import NamedTuple

from rewriter.glsl.syntax.expressions import Expression
from rewriter.glsl.type_names import TYPES
from rewriter.ir.types import Type
from rewriter.rulebook.where import parse_with_parts
from rewriter.support.source import Location, Source

Span = tuple[int, int]


def states_width(word: str) -> bool:
    """Whether a word names a type at one width, as `double` and `u32vec2` do, and `uvec2` does not."""
    return word in TYPES and (TYPES[word].bits != 32 or "32" in word) and TYPES[word].kind != "bool"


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

    def fixes_width(self, name: str, type_: Type) -> bool:
        """Whether `for` allows a variable this type only by a name that states its width, as `uint32_t`."""
        words = [word for variable, word in self.shapes if variable == name]
        shape = "matrix" if type_.is_matrix else "vector" if type_.is_vector else "scalar"
        allowing = [word for word in words if word in (shape, "any") or TYPES.get(word) == type_]
        return bool(allowing) and all(map(states_width, allowing))

    def start_of(self, span: Span) -> Location:
        """Return the location at which one of its spans starts."""
        return self.source.at(span[0])

    def parse(self, span: Span) -> Expression:
        """Parse the expression in one of its spans."""
        return parse_with_parts(self.source, *span)
