"""Runs a function once, and notes all that could be told from outside it."""

import math
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from rewriter.ir.execute import Machine, OutOfSteps
from rewriter.ir.interpret import ieee, typed
from rewriter.ir.node import Node
from rewriter.ir.numbers import MANTISSA_BITS, Number, Value
from rewriter.ir.operators.structure import INDEX
from rewriter.ir.places import steps_of, variable_of
from rewriter.ir.program import (
    BUFFER,
    BY_NAME,
    IN,
    INPUT,
    LOCAL,
    OUT,
    OUTPUT,
    PRIVATE,
    RESULT,
    SHARED,
    Call,
    Function,
    Variable,
)
from rewriter.ir.ranges import Ranges
from rewriter.soundness.runs.world import World

MOST_STEPS = 150_000
_SCALES = (1, 1, 1e30, -1e30)  # of an undefined float, so that no bound hides it


class Subject(NamedTuple):
    """A function to run. `name_of` names a variable or a callee as the other program does."""

    function: Function
    ranges: Ranges  # its inputs must meet the facts
    name_of: Callable[[Variable | Function], str] = lambda named: named.name


class Sight(NamedTuple):
    """The state at a call that acts, or at the end."""

    event: str
    values: dict[str, Value]
    starts: dict[str, Value]  # what the variables among them held at first


class Inconclusive(Exception):
    """The inputs are not allowed, or the program does something undefined with them, or takes too long."""


class _Ended(Exception):
    pass


class Run(Machine):
    """A seed for `doubt` makes undefined values arbitrary, and one for `noise` each float's last bit."""

    def __init__(
        self, subject: Subject, world: World, doubt: int | None = None, noise: int | None = None
    ) -> None:
        super().__init__({}, self._outside, ieee if noise is None else self._noisy)
        self.most_steps = MOST_STEPS
        self.sights: list[Sight] = []
        self.given: dict[Variable, Value] = {}  # the inputs that were read
        self._subject, self._world = subject, world
        self._doubt, self._random = doubt, Random(doubt or noise or 0)
        self._stored: dict[Variable, None] = {}

    @property
    def events(self) -> list[str]:
        return [sight.event for sight in self.sights]

    def finish(self) -> "Run":
        function = self._subject.function
        try:
            self._check_facts()
            returned = self.run(function)
            self._look("the end", {} if returned is None else {"the result": returned}, not function.is_entry)
        except _Ended:
            pass
        except OutOfSteps:
            raise Inconclusive from None
        return self

    def _check_facts(self) -> None:
        for node, range_ in self._subject.ranges.facts.items():
            if not all(x.holds(y) or (y != y and x.doubt) for x, y in zip(range_, self.value(node))):
                raise Inconclusive

    def start_of(self, variable: Variable) -> Value:
        function = self._subject.function
        is_own = variable.storage in (LOCAL, RESULT) or (variable.storage == PRIVATE and function.is_entry)
        is_out = (variable, OUT) in zip(function.parameters, function.directions)
        if (
            (is_own and variable not in function.parameters)
            or is_out
            or (variable.storage == INPUT and variable.initial)
        ):
            return super().start_of(variable)
        range_ = self._subject.ranges.of(variable.leaf)
        self.given[variable] = self._world.input(self._subject.name_of(variable), variable.type, range_)
        return self.given[variable]

    def instead_of_undefined(self, node: Node, value: Value) -> Value:
        is_unsized = node.type.kind == "array" and not node.type.length
        if self._doubt is None and not is_unsized:
            return value
        arbitrary = World(self._doubt or 0, False).input(self._random.random(), node.type)
        scale = self._random.choice(_SCALES) if node.type.kind == "float" else 1
        return typed(tuple(x * scale for x in arbitrary), node.type) if scale != 1 else arbitrary

    def store(self, place: Node, value: Value) -> None:
        for access in (x for x in steps_of(place) if x.op is INDEX):
            whole, index = access.args
            if not 0 <= self.value(index)[0] < (whole.type.length or len(self.value(whole))):
                raise Inconclusive
        self._stored[variable_of(place)] = None
        super().store(place, value)

    def _noisy(self, x: Number, bits: int) -> Number:
        """A number with few digits stays, as it is seldom the result of rounding."""
        digits = MANTISSA_BITS[bits]
        is_exact = math.ldexp(math.frexp(x)[0], digits // 2).is_integer()
        return ieee(
            x if is_exact else float(x) * (1 + math.ldexp(self._random.uniform(-2, 2), -digits)), bits
        )

    def _outside(self, call: Call, args: Sequence[Value]) -> Value:
        callee, name = call.callee, self._subject.name_of(call.callee)
        args = [arg for arg, direction in zip(args, call.directions) if direction != OUT]
        if callee.effects.must_run:
            named = {f"argument {at + 1}": arg for at, arg in enumerate(args)}
            self._look(f"a call of {name}", named, callee.effects.is_unknown)
        if callee.never_returns:
            raise _Ended
        key = name, 0 if callee.effects.is_pure else len(self.sights)
        for at, (place, direction) in enumerate(zip(call.args, call.directions)):
            if direction not in (IN, BY_NAME):
                self.store(place, self._world.answer((key, at), place.type, args))
        return self._world.answer(key, call.result.type, args) if call.result else ()

    def _look(self, event: str, values: dict[str, Value], sees_private: bool) -> None:
        function, name_of = self._subject.function, self._subject.name_of
        visible = (OUTPUT, SHARED, BUFFER, *([PRIVATE] if sees_private else []))
        passed_back = function.parameters if event == "the end" else []
        seen = [x for x in self._stored if x.storage in visible or x in passed_back]
        values |= {name_of(variable): self.state[variable] for variable in seen}
        self.sights.append(Sight(event, values, {name_of(x): self.given[x] for x in seen if x in self.given}))
