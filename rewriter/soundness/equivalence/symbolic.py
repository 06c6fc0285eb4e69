"""Executes a function symbolically, which gives one DAG for its result."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from itertools import takewhile
from typing import Any, NamedTuple

from rewriter.ir.aggregates import unset
from rewriter.ir.node import Node, apply, postorder
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.logic import NOT, OR
from rewriter.ir.operators.structure import INDEX
from rewriter.ir.places import base_of, steps_of
from rewriter.ir.program import (
    BREAK,
    BY_NAME,
    CONTINUE,
    IN,
    OUT,
    Block,
    Call,
    Copies,
    Function,
    If,
    Jump,
    Load,
    Loop,
    Merge,
    Return,
    Statement,
    Store,
    Switch,
)
from rewriter.ir.types import BOOL
from rewriter.soundness.equivalence.calls import uninterpreted_call
from rewriter.soundness.equivalence.values import all_of, is_number, merged, resolved, stored

MOST_TRIPS = 4096  # of all loops together
MOST_OPEN_BRANCHES = 256  # whose conditions are not known, so that both ways are taken

Decide = Callable[[Node], bool]
_RETURN = Jump("return")
_EXPLICIT_LEVEL = re.compile("(?<!Query)Lod|Grad|Fetch|Gather|Load")  # in a lookup that takes no derivative


class PathLimitExceeded(Exception):
    """Raised when a function has more loop iterations or undecided branches than the limits."""


class _Path(NamedTuple):
    conditions: tuple[Node, ...]  # that hold on it
    state: dict[Any, Node]  # by leaf; a phi's next value is under `(phi,)`, and the result under `_RETURN`
    depths: dict[Any, int]  # how many of the conditions each was set under

    def set(self, key: Any, value: Node) -> None:
        self.state[key], self.depths[key] = value, len(self.conditions)


def execute_symbolically(
    function: Function, inputs: Mapping[str, Node], decide: Decide | None = None
) -> Node:
    """Return the function's result as a DAG over its inputs.

    With `decide` it follows one path, and without it all of them. Raises `PathLimitExceeded`.
    """
    executor = _SymbolicExecutor(decide)
    executor.block(function.body or [], _Path((), {x.leaf: inputs[x.name] for x in function.parameters}, {}))
    path = _joined(executor.jumps[_RETURN])
    assert path is not None
    return path.state[_RETURN]


def value_of(root: Node, state: Mapping[Any, Node]) -> Node:
    """Replace each variable under `root` by its value in `state`, or else by its initial value."""
    values: dict[Node, Node] = {}
    for node in postorder([root]):
        if node.op is not VARIABLE:
            values[node] = resolved(node.with_args([values[arg] for arg in node.args]))
        elif node in state:
            values[node] = state[node]
        else:
            values[node] = value_of(node.detail.initial or unset(node.type), state)
    return values[root]


class _SymbolicExecutor:
    """The symbolic interpreter. Each method takes a path, and returns the one that goes on."""

    def __init__(self, decide: Decide | None) -> None:
        self.jumps: dict[Jump, list[_Path | None]] = {BREAK: [], CONTINUE: [], _RETURN: []}
        self._decide = decide
        self._trips = self._open_branches = 0

    def block(self, block: Block, path: _Path | None) -> _Path | None:
        for statement in block:
            path = path and self._statement(statement, path)
        return path

    def _statement(self, statement: Statement, path: _Path) -> _Path | None:
        state = path.state
        match statement:
            case Load():
                path.set(statement.result, value_of(statement.place, state))
            case Store():
                _store(statement.place, value_of(statement.value, state), path)
            case Call():
                _call(statement, path)
            case Copies():
                for phi, copied in statement.values.items():
                    path.set((phi,), value_of(copied, state))
            case Merge():
                for phi in statement.phis:
                    if (phi,) in state:
                        path.set(phi, state[phi,])
            case If():
                yes, no = self._split(value_of(statement.condition, state), path)
                return _joined([self.block(statement.then, yes), self.block(statement.otherwise, no)])
            case Loop():
                return self._until(BREAK, lambda: self._loop(statement, path))
            case Switch():
                return self._until(BREAK, lambda: self._switch(statement, path))
            case Jump():
                self.jumps[statement].append(path)
                return None
            case Return(value) if value:
                path.set(_RETURN, value_of(value, state))
                return self._statement(_RETURN, path)
        return path

    def _split(self, condition: Node, path: _Path) -> tuple[_Path | None, _Path | None]:
        if condition.is_constant or self._decide:
            holds = self._decide(condition) if self._decide else condition.value[0]
            return (path, None) if holds else (None, path)
        self._open_branches += 1
        if self._open_branches > MOST_OPEN_BRANCHES:
            raise PathLimitExceeded
        yes, no = (
            _Path((*path.conditions, x), dict(path.state), dict(path.depths))
            for x in (condition, _opposite(condition))
        )
        return yes, no

    def _until(self, jump: Jump, run: Callable[[], _Path | None]) -> _Path | None:
        """Joins the paths that leave by this jump to the one that falls through."""
        outer, self.jumps[jump] = self.jumps[jump], []
        last = run()
        taken, self.jumps[jump] = self.jumps[jump], outer
        return _joined([*taken, last])

    def _loop(self, loop: Loop, path: _Path | None) -> None:
        while path:
            self._trips += 1
            if self._trips > MOST_TRIPS:
                raise PathLimitExceeded
            path = self.block(loop.step, self._until(CONTINUE, partial(self.block, loop.body, path)))

    def _switch(self, switch: Switch, path: _Path) -> _Path | None:
        selector = value_of(switch.selector, path.state)
        labels = [label.value[0] for case in switch.cases for label in case.labels if label]
        ends: list[_Path | None] = []
        rest: _Path | None = path
        for label in labels:
            if rest:
                entering, rest = self._split(is_number(selector, label), rest)
                ends.append(self._cases(switch, label, entering))
        return _joined([*ends, self._cases(switch, math.nan, rest)])

    def _cases(self, switch: Switch, label: float, path: _Path | None) -> _Path | None:
        return self.block([x for case in switch.cases[switch.start_for(label) :] for x in case.body], path)


def _store(place: Node, value: Node, path: _Path) -> None:
    state = path.state
    steps = [x.head(x.args[0], value_of(x.args[1], state)) if x.op is INDEX else x for x in steps_of(place)]
    path.set(base_of(place), stored(value_of(base_of(place), state), steps, value))


def _call(call: Call, path: _Path) -> None:
    args = [
        value_of(arg, path.state) for arg, direction in zip(call.args, call.directions) if direction != OUT
    ]
    for place, direction in zip(call.args, call.directions):
        if direction not in (IN, BY_NAME):
            name = f"{call.callee.name}'s argument {call.args.index(place) + 1}"
            _store(place, uninterpreted_call(name, place.type, args), path)
    if call.result:
        branch = path.conditions if _reads_neighbours(call.callee) else None
        path.set(call.result, uninterpreted_call(call.callee.name, call.result.type, args, branch))


def _reads_neighbours(function: Function) -> bool:
    is_implicit_lookup = function.kind == "texture" and not _EXPLICIT_LEVEL.search(function.name)
    return is_implicit_lookup or function.kind == "derivative"


def _opposite(condition: Node) -> Node:
    return apply(NOT, BOOL, condition)


def _joined(paths: Sequence[_Path | None]) -> _Path | None:
    """One path for several, of which at most one is ever taken."""
    taken = [path for path in paths if path]
    if len(taken) < 2:
        return next(iter(taken), None)
    steps = zip(*(path.conditions for path in taken))
    shared = tuple(step[0] for step in takewhile(lambda step: len(set(step)) == 1, steps))
    own = [all_of(path.conditions[len(shared) :]) for path in taken]
    assigned = {key for path in taken for key, depth in path.depths.items() if depth > len(shared)}
    state = dict(taken[-1].state)
    for condition, path in zip(own[-2::-1], taken[-2::-1]):
        for key, value in path.state.items():
            is_open = key in state and (key in assigned or value is not state[key])
            state[key] = merged(condition, value, state[key]) if is_open else value
    depths = taken[-1].depths | dict.fromkeys(assigned, len(shared))
    if own[1:] == [_opposite(own[0])]:
        return _Path(shared, state, depths)
    return _Path((*shared, reduce(lambda a, b: apply(OR, BOOL, a, b), own)), state, depths)
