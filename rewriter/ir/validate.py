"""Checks the invariants of the IR that the passes and the writers rely on."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import count
from operator import and_, or_
from typing import NamedTuple

from rewriter.ir.node import STRICT, Node, postorder
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.structure import SWIZZLE
from rewriter.ir.places import base_of, steps_of
from rewriter.ir.program import (
    BREAK,
    CONTINUE,
    INPUT,
    RESULT,
    Block,
    Call,
    Copies,
    Function,
    If,
    Jump,
    Load,
    Loop,
    Merge,
    Name,
    Return,
    Statement,
    Store,
    Switch,
)
from rewriter.ir.skeleton import operands_of, places_of, results_of, written_places
from rewriter.ir.text.printer import print_function, type_text
from rewriter.ir.type_rules import is_well_typed
from rewriter.ir.types import BOOL, VOID, Type


class InvalidIR(Exception):
    """IR that breaks an invariant. Its text is the problem, then the function with the statement marked."""

    def __init__(self, problem: str, function: Function, body: Block, position: int) -> None:
        super().__init__(problem, function, body, position)
        self.problem, self.function, self.body, self.position = problem, function, body, position

    def __str__(self) -> str:
        listing = print_function(self.function, self.body, {self.position: f"error: {self.problem}"})
        return f"{self.problem}\n\n{listing}"


def validate(function: Function, body: Block, *, dominance: bool = True) -> None:
    """Raise `InvalidIR` unless `body` is a valid body for `function`.

    Without `dominance`, a leaf need only be defined, and a phi set, on some path to its use. That is all that
    holds where a flag carries a jump out of several constructs, since the flag alone rules out the rest.
    """
    _Validator(function, body, dominance).block(body, _Path(0, 0))


class _Path(NamedTuple):
    """What has happened on the way to a statement, as sets with one bit for each leaf."""

    defined: int
    copied: int  # phis that are set and not yet merged


_Edges = list[_Path | None]  # None stands for code that cannot be reached


def _types(types: Iterable[Type]) -> str:
    return f"({', '.join(map(type_text, types))})"


def _described(leaf: Node) -> str:
    return f"'{leaf.detail.name}'" if leaf.detail.name else f"an unnamed {type_text(leaf.type)}"


class _Validator:
    def __init__(self, function: Function, body: Block, dominance: bool) -> None:
        self._function, self._body, self._dominance = function, body, dominance
        self._positions, self._position = count(), 0
        self._bits: dict[Node, int] = {}
        self._needs: dict[Node, int] = {}  # the leaves under each value that has been checked
        self._defined = 0  # anywhere in the text so far
        self._loop_keys: set[object] = set()
        self._breaks: _Edges | None = None  # None where the jump is not allowed
        self._continues: _Edges | None = None

    def _error(self, problem: str) -> InvalidIR:
        return InvalidIR(problem, self._function, self._body, self._position)

    def _expect_type(self, what: str, found: Type, wanted: Type) -> None:
        if found != wanted:
            raise self._error(f"{what} is {type_text(found)}, not {type_text(wanted)}")

    # Values and places

    def _bit(self, leaf: Node) -> int:
        if leaf.op is not VARIABLE or not is_well_typed(leaf) or leaf.detail.storage != RESULT:
            raise self._error("a statement's result or a phi is not a result leaf")
        return self._bits.setdefault(leaf, 1 << len(self._bits))

    def _first_of(self, bits: int) -> str:
        return _described(next(leaf for leaf, bit in self._bits.items() if bit & bits))

    def _node(self, node: Node) -> None:
        if not is_well_typed(node):
            operands = _types(arg.type for arg in node.args)
            raise self._error(f"'{node.op.name}' does not take {operands} to {type_text(node.type)}")
        if node.op.moves and node.mode != STRICT:
            raise self._error(f"'{node.op.name}' only moves bits, but has a mode")

    def _value(self, root: Node, path: _Path | None) -> None:
        needs = self._needs
        for node in postorder([root], needs.__contains__):
            self._node(node)
            if node.op is not VARIABLE:
                needs[node] = reduce(or_, [needs[arg] for arg in node.args], 0)
            elif node.detail.is_memory:
                raise self._error(f"{_described(node)} is memory, but is read without a load")
            else:
                needs[node] = self._bit(node) if node.detail.storage == RESULT else 0
        if path and (missing := needs[root] & ~path.defined):
            raise self._error(f"{self._first_of(missing)} is used where it may not be defined")

    def _place(self, place: Node, is_written: bool) -> None:
        base, steps = base_of(place), steps_of(place)
        for node in (base, *steps):
            self._node(node)
        if base.op is not VARIABLE or base.detail.storage == RESULT:
            raise self._error("a value is used as a place")
        if is_written and base.detail.storage == INPUT:
            raise self._error(f"{_described(base)} is an input, but is written")
        if is_written and any(x.op is SWIZZLE and len(set(x.detail)) < len(x.detail) for x in steps):
            raise self._error("a swizzle that is written repeats a component")

    # Statements

    def block(self, block: Block, path: _Path | None) -> _Path | None:
        for statement in block:
            self._position = next(self._positions)
            for place in places_of(statement):
                self._place(place, place in written_places(statement))
            for value in [statement.value] if isinstance(statement, Name) else operands_of(statement):
                self._value(value, path)
            path = self._statement(statement, path)
            for leaf in results_of(statement):
                bit = self._bit(leaf)
                if self._defined & bit:
                    raise self._error(f"{_described(leaf)} is defined twice")
                self._defined |= bit
                path = path and _Path(path.defined | bit, path.copied & ~bit)
        return path

    def _statement(self, statement: Statement, path: _Path | None) -> _Path | None:
        match statement:
            case Load():
                self._expect_type("the loaded value", statement.result.type, statement.place.type)
            case Store():
                self._expect_type("the stored value", statement.value.type, statement.place.type)
            case Name() if statement.variable.type != VOID:
                self._expect_type("the named value", statement.value.type, statement.variable.type)
            case Call():
                self._call(statement)
                return None if statement.callee.never_returns else path
            case Copies():
                for phi, value in statement.values.items():
                    self._expect_type("the copied value", value.type, phi.type)
                copied = self._bits_of(statement.values)
                return path and _Path(path.defined, path.copied | copied)
            case Merge() if path:
                self._expect_copied(self._bits_of(statement.phis), path)
            case If():
                self._expect_type("the condition", statement.condition.type, BOOL)
                return self._joined([self.block(statement.then, path), self.block(statement.otherwise, path)])
            case Loop():
                return self._loop(statement, path)
            case Switch():
                return self._switch(statement, path)
            case Jump():
                self._jump(statement, path)
                return None
            case Return():
                returned = statement.value.type if statement.value else VOID
                self._expect_type("the returned value", returned, self._function.returns.type)
                return None
        return path

    def _call(self, call: Call) -> None:
        callee = call.callee
        if len(call.args) != len(call.directions):
            raise self._error("a call does not have one direction for each argument")
        if call.result:
            self._expect_type("the call's result", call.result.type, callee.returns.type)
        if not callee.parameters and callee.body is None:
            return  # a built-in function is overloaded, and lists no parameters
        given, wanted = [x.type for x in call.args], [x.type for x in callee.parameters]
        if given != wanted:
            raise self._error(f"'{callee.name}' takes {_types(wanted)}, not {_types(given)}")
        if list(call.directions) != callee.directions:
            wanted_ways, given_ways = ", ".join(callee.directions), ", ".join(call.directions)
            raise self._error(f"'{callee.name}' takes its arguments ({wanted_ways}), not ({given_ways})")

    # Control flow

    def _bits_of(self, leaves: Iterable[Node]) -> int:
        return reduce(or_, map(self._bit, leaves), 0)

    def _expect_copied(self, phis: int, path: _Path) -> None:
        if missing := phis & ~path.copied:
            raise self._error(f"the phi {self._first_of(missing)} is not set on every edge to its merge")

    def _joined(self, edges: Sequence[_Path | None]) -> _Path | None:
        reaching = [path for path in edges if path]
        join = and_ if self._dominance else or_
        return _Path(*(reduce(join, sets) for sets in zip(*reaching))) if reaching else None

    def _jump(self, jump: Jump, path: _Path | None) -> None:
        if jump is not BREAK and jump is not CONTINUE:  # passes compare them by identity
            raise self._error("a jump is neither BREAK nor CONTINUE")
        edges = self._breaks if jump is BREAK else self._continues
        if edges is None:
            target = "a loop or switch" if jump is BREAK else "the body of a loop"
            raise self._error(f"'{jump.keyword}' is not in {target}")
        edges.append(path)

    def _loop(self, loop: Loop, entry: _Path | None) -> _Path | None:
        if loop.key in self._loop_keys:
            raise self._error("two loops have one key")
        self._loop_keys.add(loop.key)
        position, outer, defined_before = self._position, (self._breaks, self._continues), self._defined
        breaks: _Edges = []
        continues: _Edges = []
        self._breaks, self._continues = breaks, continues
        end_of_body = self.block(loop.body, entry)
        self._continues = None
        back = self.block(loop.step, self._joined([end_of_body, *continues]))
        self._position, (self._breaks, self._continues) = position, outer
        if entry and back and self._dominance:
            # The first trip merged what was set before the loop, so each later trip needs it set again.
            self._expect_copied(entry.copied & self._defined & ~defined_before, back)
        return self._joined(breaks)

    def _switch(self, switch: Switch, entry: _Path | None) -> _Path | None:
        selector, labels = switch.selector.type, [label for case in switch.cases for label in case.labels]
        if not (selector.is_scalar and selector.is_integer):
            raise self._error(f"the selector is {type_text(selector)}, not an integer")
        if labels.count(None) != 1:
            raise self._error(f"a switch has {labels.count(None)} defaults, not 1")
        if any(label and not (label.is_constant and label.type == selector) for label in labels):
            raise self._error(f"a label is not a constant of {type_text(selector)}")
        if len(set(labels)) < len(labels):
            raise self._error("a switch repeats a label")
        breaks: _Edges = []
        outer, self._breaks, falling = self._breaks, breaks, None
        for case in switch.cases:
            falling = self.block(case.body, self._joined([entry, falling]))
        self._breaks = outer
        return self._joined([falling, *breaks])
