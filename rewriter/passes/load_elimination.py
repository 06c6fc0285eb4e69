"""Redundant load elimination, with store forwarding, CSE of pure calls and dead store elimination.

    color = a; color = color * texture(s, uv) + texture(s, uv);   ->   t = texture(s, uv); color = a * t + t;

Nothing moves: a later load or call gives way to one that has already run on every path to it.
"""

from collections.abc import Container, Iterable

from rewriter.ir.aggregates import part
from rewriter.ir.node import Node
from rewriter.ir.operators.structure import UNSET
from rewriter.ir.places import may_overlap, variable_of
from rewriter.ir.program import (
    IN,
    LOCAL,
    Block,
    Call,
    Comment,
    Copies,
    Load,
    Loop,
    Merge,
    Name,
    Statement,
    Store,
    Switch,
)
from rewriter.ir.skeleton import Rebuilder, blocks_of, walk, with_blocks, written_places
from rewriter.support.scopes import scope_of

_REMEMBERED_PLACES = 128  # every load or store is compared with each of them


def reuse(block: Block) -> Block:
    """Return the block without repeated loads and pure calls, and without stores overwritten unread."""
    return _LoadEliminator().block(block)


class _LoadEliminator(Rebuilder):
    def __init__(self) -> None:
        super().__init__()
        self._memory: dict[Node, Node] = {}  # what each place is known to hold
        self._calls: dict[object, Node] = {}

    def block(self, block: Block) -> list[Statement]:
        return _without_overwritten_stores(super().block(block))

    def statement(self, statement: Statement) -> Iterable[Statement]:
        statement = self.own(statement)
        if isinstance(statement, Load):
            if known := self._memory.get(statement.place):
                self.values[statement.result] = known
                return []
            self._remember(statement.place, statement.result)
        elif isinstance(statement, Call) and statement.result and _is_repeatable(statement):
            first = self._calls.setdefault((statement.callee, statement.args), statement.result)
            if first is not statement.result:
                self.values[statement.result] = first
                return []
        elif blocks_of(statement):
            return [self._construct(statement)]
        else:
            self._forget_what_changes([statement])
            if isinstance(statement, Store) and statement.value.op is not UNSET:
                self._remember(statement.place, statement.value)
        return [statement]

    def _construct(self, statement: Statement) -> Statement:
        if isinstance(statement, Loop | Switch):  # their blocks can be entered from each other
            self._forget_what_changes([statement])
        memory, blocks = self._memory, []
        for block in blocks_of(statement):
            self._memory = dict(memory)
            with scope_of(self._calls):
                blocks.append(self.block(block))
        self._memory = memory
        self._forget_what_changes([statement])
        return with_blocks(statement, blocks)

    def _remember(self, place: Node, value: Node) -> None:
        variable = variable_of(place)
        if not variable.is_volatile and not variable.is_precise:
            self._memory[place] = value
            if len(self._memory) > _REMEMBERED_PLACES:
                del self._memory[next(iter(self._memory))]

    def _forget_what_changes(self, block: Block) -> None:
        for statement in walk(block):
            for written in written_places(statement):
                self._memory = {x: value for x, value in self._memory.items() if not may_overlap(x, written)}
            if isinstance(statement, Call):
                may_write = statement.callee.effects.may_write
                self._memory = {
                    x: value for x, value in self._memory.items() if not may_write(variable_of(x))
                }


def _is_repeatable(call: Call) -> bool:
    return call.callee.effects.is_pure and all(direction == IN for direction in call.directions)


def _every_part(place: Node, among: Container[Node]) -> bool:
    is_local_array = place.type.is_sized_array and variable_of(place).storage == LOCAL
    return is_local_array and all(part(place, at) in among for at in range(place.type.length))


def _without_overwritten_stores(block: list[Statement]) -> list[Statement]:
    overwritten: dict[Node, None] = {}  # the nearest last
    kept = []
    for statement in reversed(block):
        if isinstance(statement, Store) and not variable_of(statement.place).is_volatile:
            if statement.place in overwritten or _every_part(statement.place, overwritten):
                continue
            overwritten[statement.place] = None
        elif isinstance(statement, Load):
            nearest = list(overwritten)[-_REMEMBERED_PLACES:]
            overwritten = {place: None for place in nearest if not may_overlap(place, statement.place)}
        elif isinstance(statement, Call) and _is_repeatable(statement):
            pass
        elif (
            isinstance(statement, Call) and statement.callee.body is None and statement.callee.effects.is_pure
        ):
            overwritten |= dict.fromkeys(written_places(statement))  # as by `modf`
        elif not isinstance(statement, Name | Comment | Copies | Merge):
            overwritten = {}
        kept.append(statement)
    return kept[::-1]
