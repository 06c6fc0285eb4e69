"""A rule file as the cache stores it: enough to tell which instances are worth building."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from rewriter.ir.node import Symbol, postorder
from rewriter.ir.operator import CONSTANT
from rewriter.ir.types import Type
from rewriter.rulebook.instance import Instance
from rewriter.rulebook.rule import Rule

Word = str  # an operator at given kinds and shapes, whatever its bit size and mode
Link = tuple[Word, Word]  # an operation, and an operation or constant that is one of its operands
# The rule's position, its variables' types, the links in its pattern, its relaxations, whether it
# collapses, and whether it is associativity. Plain tuples load several times faster than named ones.
Entry = tuple[int, tuple[tuple[str, Type], ...], frozenset[Link], int, bool, bool]

ANY_CONSTANT = "constant"


class RuleFile(NamedTuple):
    rules: list[Rule]
    entries: dict[Word, list[Entry]]  # by the root of the pattern


@lru_cache(maxsize=4096)
def word_of(symbol: Symbol) -> Word:
    (op, type_, _, detail), operands = symbol
    if op is CONSTANT:  # only small integers are the same at every bit size
        return next((str(x) for x in (0, 1, 2) if set(detail.value) == {x}), ANY_CONSTANT)
    name = min(op.name, op.swapped.name) if op.swapped else op.name
    return " ".join([name, *(f"{t.kind[0]}{t.rows}{t.columns}" for t in (type_, *operands))])


def links_of(instance: Instance) -> Iterator[Link]:
    """What a graph must hold for the pattern to match."""
    for node in postorder([instance.pattern]):
        for arg in node.args:
            if arg not in instance.variables:
                yield word_of(node.symbol), word_of(arg.symbol)
            elif arg in instance.constants:
                yield word_of(node.symbol), ANY_CONSTANT
