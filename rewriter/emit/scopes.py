"""Decides where each local is declared: in the smallest block that holds all its uses."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from rewriter.emit.trees import NOWHERE, trees_of, variables_in
from rewriter.ir.program import LOCAL, RESULT, Block, Loop, Statement, Store, Variable
from rewriter.ir.skeleton import blocks_of


class Scoped(NamedTuple):
    """A statement, with the locals that are first used in it, by where they are declared."""

    statement: Statement
    before: list[Variable]  # each on a line of its own, with no value
    inside: set[Variable]  # in one of the statement's blocks
    declares: bool  # the statement is a store that declares its target
    start: Store | None  # the store that declares the counter in the header of this `for`


class Scopes:
    """The locals that each statement of one body uses."""

    def __init__(self) -> None:
        self._used: dict[int, dict[Variable, None]] = {}  # by the statement's identity, in order

    def used_in(self, block: Block) -> dict[Variable, None]:
        """Return the locals that a block uses at any depth, as a set in the order of their first use."""
        return {variable: None for statement in block for variable in self._used_by(statement)}

    def place(self, block: Block, owned: Container[Variable]) -> Iterator[Scoped]:
        """Place the declarations of the `owned` locals, which nothing outside the block uses."""
        first: dict[Variable, int] = {}
        last: dict[Variable, int] = {}
        for at, statement in enumerate(block):
            for variable in filter(owned.__contains__, self._used_by(statement)):
                first.setdefault(variable, at)
                last[variable] = at
        start: Store | None = None
        for at, statement in enumerate(block):
            new = [x for x in self._used_by(statement) if first.get(x) == at]
            following = block[at + 1] if at + 1 < len(block) else None
            if isinstance(statement, Store) and _starts(statement, following):
                counter = statement.place.detail
                if new == [counter] and last[counter] == at + 1:
                    start = statement
                    continue
            inside = {x for x in new if last[x] == at and self.fits_inside(x, statement)}
            declared = (
                statement.place.detail if isinstance(statement, Store) and _initialises(statement) else None
            )
            before = [x for x in new if x not in inside and x is not declared]
            yield Scoped(statement, before, inside, declared in new, start)
            start = None

    def fits_inside(self, variable: Variable, statement: Statement) -> bool:
        """Return whether one block of the statement holds all the statement's uses of the variable."""
        holders = [
            block for block in blocks_of(statement) if any(variable in self._used_by(x) for x in block)
        ]
        if len(holders) != 1 or variable in _own_locals(statement):
            return False
        return not isinstance(statement, Loop) or holders[0] is statement.body

    def _used_by(self, statement: Statement) -> dict[Variable, None]:
        if id(statement) not in self._used:
            inner = [x for block in blocks_of(statement) for x in self.used_in(block)]
            self._used[id(statement)] = dict.fromkeys([*_own_locals(statement), *inner])
        return self._used[id(statement)]


def _own_locals(statement: Statement) -> list[Variable]:
    found = (x for tree in trees_of(statement) if tree is not NOWHERE for x in variables_in(tree))
    return [variable for variable in found if variable.storage in (LOCAL, RESULT)]


def _initialises(store: Store) -> bool:
    return not store.place.args and store.place.detail not in variables_in(store.value)


def _starts(store: Store, following: Statement | None) -> bool:
    """Return whether the store sets what the `for` after it advances."""
    if not (isinstance(following, Loop) and following.keyword == "for" and _initialises(store)):
        return False
    return any(isinstance(step, Store) and step.place is store.place for step in following.step)
