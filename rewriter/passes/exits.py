"""A utility for passes: removes early exits, by moving what follows each into the other arm of its branch.

if (p) { a(); exit; } b();   ->   if (p) { a(); } else { b(); }
"""

from collections.abc import Callable
from typing import NamedTuple

from rewriter.ir.program import Block, If, Jump, Return, Statement

_MOST_NESTED = 32  # each exit puts the rest of the block one branch deeper


class Exits(NamedTuple):
    """A kind of exit to remove, such as `return` or `break`, and what to put in its place."""

    occur_in: Callable[[Statement], bool]  # or are that statement
    instead: Callable[[Statement | None], list[Statement]]  # of one exit, or of reaching the end


def without_exits(block: Block, exits: Exits, depth_left: int = _MOST_NESTED) -> list[Statement] | None:
    """Return the block with branches in place of its exits.

    The result is None if an exit lies in a loop or switch, or if both arms of a branch may go on.
    """
    for at, statement in enumerate(block):
        if not exits.occur_in(statement):
            continue
        if isinstance(statement, Jump | Return):
            return [*block[:at], *exits.instead(statement)]
        if not isinstance(statement, If) or not depth_left:
            return None
        arms, rest = (statement.then, statement.otherwise), block[at + 1 :]
        if rest and not any(always_exits(arm, exits) for arm in arms):
            return None
        then, otherwise = (
            without_exits(arm if always_exits(arm, exits) else [*arm, *rest], exits, depth_left - 1)
            for arm in arms
        )
        if then is None or otherwise is None:
            return None
        return [*block[:at], statement._replace(then=then, otherwise=otherwise)]
    return [*block, *exits.instead(None)]


def always_exits(block: Block, exits: Exits) -> bool:
    """Whether every path through the block takes one of the exits."""
    return any(
        (isinstance(x, Jump | Return) and exits.occur_in(x))
        or (isinstance(x, If) and always_exits(x.then, exits) and always_exits(x.otherwise, exits))
        for x in block
    )
