"""Replaces calls with the bodies of their functions.

    y = f(x);   ->   if (x < 0.0) { y = 0.0; } else { y = sqrt(x); }

The code after an early return moves into the other arm of its branch. A function that returns from inside a
loop or a switch stays a call.
"""

from collections.abc import Callable, Iterable

from rewriter.ir.aggregates import unset
from rewriter.ir.node import Node
from rewriter.ir.places import variable_of
from rewriter.ir.program import (
    IN,
    INOUT,
    LOCAL,
    Block,
    Call,
    Copies,
    Function,
    If,
    Load,
    Merge,
    Return,
    Statement,
    Store,
    result,
)
from rewriter.ir.skeleton import Rebuilder, may_return, places_of, size_of, walk
from rewriter.passes.clone import Cloner

LARGEST_CALLEE = 400
MOST_GROWTH = 2000  # for one caller, in the units of `size_of`


def inline(block: Block, may_inline: Callable[[Function], bool]) -> Block:
    """Returns the same block if it inlines nothing."""
    inliner = _Inliner(may_inline)
    inlined = inliner.block(block)
    return inlined if inliner.room < MOST_GROWTH else block


def _always_returns(block: Block) -> bool:
    return any(
        isinstance(x, Return)
        or (isinstance(x, If) and _always_returns(x.then) and _always_returns(x.otherwise))
        for x in block
    )


def _without_returns(block: Block, phi: Node | None) -> list[Statement] | None:
    """The block with each return made into a copy to `phi`, as the last thing on its path."""
    for at, statement in enumerate(block):
        if isinstance(statement, Return):
            return [*block[:at], Copies({phi: statement.value} if phi and statement.value else {})]
        if not may_return([statement]):
            continue
        if not isinstance(statement, If):
            return None
        arms, rest = (statement.then, statement.otherwise), block[at + 1 :]
        if rest and not any(map(_always_returns, arms)):
            return None
        then, otherwise = (
            _without_returns(arm if _always_returns(arm) else [*arm, *rest], phi) for arm in arms
        )
        if then is None or otherwise is None:
            return None
        return [*block[:at], statement._replace(then=then, otherwise=otherwise)]
    return [*block, Copies({phi: unset(phi.type)} if phi else {})]


class _Inliner(Rebuilder):
    def __init__(self, may_inline: Callable[[Function], bool]) -> None:
        super().__init__()
        self.room = MOST_GROWTH
        self._may_inline = may_inline

    def statement(self, statement: Statement) -> Iterable[Statement]:
        if not isinstance(statement, Call):
            return [self.inside(statement)]
        callee = statement.callee
        if callee.body is None or callee.returns.is_precise or not self._may_inline(callee):
            return [statement]
        size = size_of(callee.body) + 1
        expanded = _expanded(statement, callee.body) if size <= min(self.room, LARGEST_CALLEE) else None
        if expanded is None:
            return [statement]
        self.room -= size
        return self.block(expanded)


def _expanded(call: Call, body: Block) -> list[Statement] | None:
    used = [variable_of(place) for statement in walk(body) for place in places_of(statement)]
    own = [variable for variable in used if variable.storage == LOCAL] + call.callee.parameters
    cloner = Cloner(body, {variable: variable.version(LOCAL) for variable in own})
    before: list[Statement] = []
    after: list[Statement] = []
    for parameter, direction, arg in zip(call.callee.parameters, call.directions, call.args):
        if direction == IN:
            cloner.values[parameter.leaf] = arg
            continue
        local = cloner.variables[parameter].leaf
        before += _copied(arg, local) if direction == INOUT else [Store(local, unset(local.type))]
        after += _copied(local, arg)
    inlined = _without_returns(cloner.block(body), call.result)
    return inlined and [*before, *inlined, Merge((call.result,) if call.result else ()), *after]


def _copied(source: Node, destination: Node) -> list[Statement]:
    value = result(source.type, variable_of(source).precision)
    return [Load(value, source), Store(destination, value)]
