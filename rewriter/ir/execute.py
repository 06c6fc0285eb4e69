"""Runs a program on concrete inputs."""

from collections.abc import Callable, Mapping, Sequence

from rewriter.ir.aggregates import zero
from rewriter.ir.interpret import Outcome, interpret, typed
from rewriter.ir.node import Node, postorder
from rewriter.ir.numbers import Value
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.structure import MEMBER, SWIZZLE
from rewriter.ir.places import steps_of, variable_of
from rewriter.ir.program import (
    BREAK,
    BY_NAME,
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
    Variable,
)

MOST_STEPS = 1_000_000

# Gives the result of a call to a function that has no body.
External = Callable[[Call, Sequence[Value]], Value]


class OutOfSteps(Exception):
    pass


class Machine:
    """`state` holds every variable's value. One that it lacks starts as its initial value, or as zero."""

    def __init__(self, state: Mapping[Variable, Value], external: External) -> None:
        self.state = dict(state)
        self.met_undefined = False  # whether any statement was given an undefined value
        self._external = external
        self._copied: dict[Node, Value] = {}
        self._steps = 0

    def run(self, function: Function) -> Value | None:
        assert function.body is not None
        exit_ = self._block(function.body)
        return self.value(exit_.value) if isinstance(exit_, Return) and exit_.value else None

    def _block(self, block: Block) -> Jump | Return | None:
        for statement in block:
            if exit_ := self._statement(statement):
                return exit_
        return None

    def _statement(self, statement: Statement) -> Jump | Return | None:
        match statement:
            case Load():
                self.state[statement.result.detail] = self.value(statement.place)
            case Store():
                self.store(statement.place, self.value(statement.value))
            case Call():
                self._call(statement)
            case Copies():
                self._copied.update({phi: self.value(value) for phi, value in statement.values.items()})
            case Merge():
                self.state.update({x.detail: self._copied[x] for x in statement.phis if x in self._copied})
            case If():
                return self._block(
                    statement.then if self.value(statement.condition)[0] else statement.otherwise
                )
            case Loop():
                return self._loop(statement)
            case Switch():
                return self._switch(statement)
            case Jump() | Return():
                return statement
        return None

    def _loop(self, loop: Loop) -> Return | None:
        while self._steps < MOST_STEPS:
            self._steps += 1
            for block in (loop.body, loop.step):
                exit_ = self._block(block)
                if isinstance(exit_, Return):
                    return exit_
                if exit_ == BREAK:
                    return None
        raise OutOfSteps

    def _switch(self, switch: Switch) -> Jump | Return | None:
        start = switch.start_for(self.value(switch.selector)[0])
        exit_ = self._block([statement for case in switch.cases[start:] for statement in case.body])
        return None if exit_ == BREAK else exit_

    def _call(self, call: Call) -> None:
        callee, args = call.callee, [self.value(arg) for arg in call.args]
        if callee.body is None:
            result: Value | None = self._external(call, args)
        else:
            for parameter, direction, arg in zip(callee.parameters, call.directions, args):
                self.state[parameter] = self.value(zero(parameter.type)) if direction == OUT else arg
            result = self.run(callee)
            for parameter, direction, place in zip(callee.parameters, call.directions, call.args):
                if direction not in (IN, BY_NAME):
                    self.store(place, self.state[parameter])
        if call.result and result is not None:
            self.state[call.result.detail] = typed(result, call.result.type)

    def value(self, root: Node) -> Value:
        leaves = {node: self._held(node.detail) for node in postorder([root]) if node.op is VARIABLE}
        outcome: Outcome = interpret(root, leaves)
        self.met_undefined |= not outcome.defined
        return outcome.value

    def _held(self, variable: Variable) -> Value:
        if variable not in self.state:
            self.state[variable] = self.value(variable.initial or zero(variable.type))
        return self.state[variable]

    def store(self, place: Node, value: Value) -> None:
        """Puts the value into each enclosing value in turn, from the inside out."""
        self.value(place)  # notes an index that is out of range
        for step in reversed(steps_of(place)):
            whole = list(self.value(step.args[0]))
            if step.op is SWIZZLE:
                for component, x in zip(step.detail, value):
                    whole[component] = x
            else:
                at = (
                    step.detail
                    if step.op is MEMBER
                    else self.value(step.args[1])[0] % step.args[0].type.length
                )
                if step.args[0].type.is_numeric:
                    whole[at * len(value) : (at + 1) * len(value)] = value
                else:
                    whole[at] = value
            value = tuple(whole)
        self.state[variable_of(place)] = value
