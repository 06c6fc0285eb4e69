"""A utility for inlining: rewrites a function's returns as copies to its result.

    if (p) { return a; } f(); return b;   ->   if (p) { result <- a } else { f(); result <- b }

Where no branch can take the rest of the body, it goes inside a switch of one case, and returns break out.
"""

from rewriter.ir.aggregates import unset
from rewriter.ir.node import Node, filled
from rewriter.ir.program import (
    BREAK,
    LOCAL,
    Block,
    Case,
    Copies,
    If,
    Load,
    Loop,
    Merge,
    Return,
    Statement,
    Store,
    Switch,
    Variable,
    result,
)
from rewriter.ir.skeleton import blocks_of, may_return, with_blocks
from rewriter.ir.types import BOOL, INT
from rewriter.passes.exits import Exits, without_exits


def as_branches(block: Block, phi: Node | None) -> list[Statement] | None:
    """Return the block with each return made into a copy to `phi`, as the last thing on its path.

    The result is None if branches alone cannot express that.
    """

    def copy(last: Statement | None) -> list[Statement]:
        value = last.value if isinstance(last, Return) else phi and unset(phi.type)
        return [Copies({phi: value} if phi and value else {})]

    return without_exits(block, Exits(occur_in=lambda statement: may_return([statement]), instead=copy))


def as_breaks(block: Block, phi: Node | None) -> list[Statement]:
    """Return the block inside a switch of one case, with each return made into a `break`.

    A return from inside a loop or switch sets a flag, which is tested after each that it leaves. So a leaf
    may be used where, for all that the control flow shows, it has not been defined.
    """
    flag = Variable("returned", BOOL, LOCAL).leaf
    value = phi and phi.detail.version(LOCAL).leaf

    def rewritten(block: Block) -> list[Statement]:
        statements: list[Statement] = []
        tests: list[Statement] = []
        for statement in block:
            if not isinstance(statement, Merge):  # phis come before the test
                statements += tests
                tests = []
            if isinstance(statement, Return):
                statements += [Store(value, statement.value)] if value and statement.value else []
                statements += [Store(flag, filled(BOOL, True)), BREAK]
                continue
            statements.append(with_blocks(statement, [rewritten(x) for x in blocks_of(statement)]))
            if isinstance(statement, Loop | Switch) and may_return([statement]):
                returned = result(BOOL)
                tests = [Load(returned, flag), If(returned, [BREAK], [])]
        return statements + tests

    once = Switch(filled(INT, 0), (Case((None,), rewritten(block)),))
    start = [Store(flag, filled(BOOL, False))]
    if not (phi and value):
        return [*start, once]
    returned = phi.detail.version(phi.detail.storage).leaf
    return [*start, Store(value, unset(phi.type)), once, Load(returned, value), Copies({phi: returned})]
