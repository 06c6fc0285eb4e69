"""Runs a function once, and notes all that could be told from outside it."""

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from rewriter.ir.execute import Machine, OutOfSteps
from rewriter.ir.interpret import ieee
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

MOST_STEPS = 200_000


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
    """With a `doubt`, undefined values are arbitrary, and with `is_noisy` so is each float's last bit."""

    def __init__(
        self, subject: Subject, world: World, doubt: int | None = None, is_noisy: bool = False
    ) -> None:
        super().__init__({}, self._outside, self._noisy if is_noisy else ieee)
        self.most_steps = MOST_STEPS
        self.sights: list[Sight] = []
        self.given: dict[Variable, Value] = {}  # the inputs that were read
        self._subject, self._world = subject, world
        self._doubt, self._random = doubt, Random(doubt)
        self._stored: dict[Variable, None] = {}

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
        return World(self._doubt or 0, False).input(self._random.random(), node.type)

    def store(self, place: Node, value: Value) -> None:
        for access in (x for x in steps_of(place) if x.op is INDEX):
            whole, index = access.args
            if not 0 <= self.value(index)[0] < (whole.type.length or len(self.value(whole))):
                raise Inconclusive
        self._stored[variable_of(place)] = None
        super().store(place, value)

    def _noisy(self, x: Number, bits: int) -> Number:
        """Small whole numbers and simple fractions stay, as they are seldom the result of rounding."""
        is_exact = abs(x) < 1 << 16 and (x * 256) % 1 == 0
        return ieee(
            x if is_exact else float(x) * (1 + self._random.uniform(-2, 2) / 2 ** MANTISSA_BITS[bits]), bits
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
