"""A rule file as the cache stores it: enough to tell which instances are worth building."""

from functools import lru_cache
from typing import NamedTuple

from rewriter.ir.node import Symbol
from rewriter.ir.types import Type
from rewriter.rulebook.rule import Rule

Word = str  # an operator at given kinds and shapes, whatever its bit size and mode
# The rule's position, its variables' types, the words in its pattern, its relaxations, whether it
# collapses, and whether it is associativity. Plain tuples load several times faster than named ones.
Entry = tuple[int, tuple[tuple[str, Type], ...], frozenset[Word], int, bool, bool]


class RuleFile(NamedTuple):
    rules: list[Rule]
    entries: dict[Word, list[Entry]]  # by the root of the pattern


@lru_cache(maxsize=4096)
def word_of(symbol: Symbol) -> Word:
    (op, type_, _, _), operands = symbol
    name = min(op.name, op.swapped.name) if op.swapped else op.name
    return " ".join([name, *(f"{t.kind[0]}{t.rows}{t.columns}" for t in (type_, *operands))])
