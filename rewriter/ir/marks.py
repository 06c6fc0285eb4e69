"""Debug locations: source lines, carried through the passes for an explanation.

Each value that a statement needs gets a `Name` that holds its line. It follows the value, and changes
nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple

from rewriter.ir.program import RESULT, Block, Call, Copies, Name, Statement, Variable
from rewriter.ir.skeleton import blocks_of, operands_of, with_blocks
from rewriter.ir.types import VOID


class Origin(NamedTuple):
    """The place in the input that a statement comes from."""

    file: str
    line: int | None
    word: int | None = None  # in a module that has no lines


class Mark(Variable):
    """The variable of a `Name` that gives a value a source location instead of a name."""

    def __init__(self, place: Origin) -> None:
        super().__init__("", VOID, RESULT)
        self.place = place


def with_marks(block: Block, origins: Sequence[tuple[Statement, Origin]]) -> list[Statement]:
    """Return the block with a mark on each operand that a statement computes.

    A statement has the first origin that is given for it, or else that of the one around it.
    """
    by_identity = {id(statement): origin for statement, origin in reversed(origins)}

    def marked(block: Block, around: Origin | None) -> list[Statement]:
        statements: list[Statement] = []
        for statement in block:
            origin = by_identity.get(id(statement), around)
            if origin and not isinstance(statement, Copies):
                statements += [Name(Mark(origin), x) for x in operands_of(statement) if x.args]
            statements.append(with_blocks(statement, [marked(x, origin) for x in blocks_of(statement)]))
            if origin and isinstance(statement, Call) and statement.intrinsic and statement.result:
                statements.append(Name(Mark(origin), statement.result))  # a rule may match the call itself
        return statements

    return marked(block, None)


def without_marks(block: Block) -> list[Statement]:
    """Return the block with every mark removed."""
    kept = (x for x in block if not (isinstance(x, Name) and isinstance(x.variable, Mark)))
    return [with_blocks(x, [without_marks(inner) for inner in blocks_of(x)]) for x in kept]
