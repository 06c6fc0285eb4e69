"""Runs a function in all four invocations of a quad, so that derivatives have their real values.

The neighbours share the uniforms, and their other float inputs lie a little way off. They are run one after
another, each with the operands that the others gave last time, until those no longer change.
"""

from collections.abc import Sequence

from rewriter.ir.execute import OutOfSteps
from rewriter.ir.interpret import typed
from rewriter.ir.intrinsics import Derivative, intrinsic_of
from rewriter.ir.numbers import Value
from rewriter.ir.program import Call, Variable
from rewriter.soundness.runs.environment import RandomEnvironment
from rewriter.soundness.runs.run import DOES_NOT_END, Run, Subject

_LANES = range(4)  # bit 0 is the column, and bit 1 the row
_MOST_NESTED = 3  # derivatives of derivatives
_STEP = 1 / 8  # of the way to another random input

_Operands = dict[tuple[int, int], Value]  # by the call, and how often it has run


class Quad:
    """The source of derivatives for the runs of one subject, which are those of the quad's first lane."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._environment: RandomEnvironment | None = None
        self._operands: list[_Operands] = []

    def __call__(self, run: Run, call: Call, count: int, own: Value) -> Value | None:
        if run.environment is not self._environment:
            self._environment, self._operands = run.environment, self._settled(run)
        return _derivative(self._operands, 0, call, count, own)

    def _settled(self, run: Run) -> list[_Operands]:
        operands: list[_Operands] = [{} for _ in _LANES]
        most_steps = run.most_steps
        for _ in range(_MOST_NESTED + 1):
            before, operands = operands, []
            for number in _LANES:
                lane = _Lane(self._subject, run.environment, number, before)
                lane.most_steps = most_steps
                if lane.finish().failure == DOES_NOT_END:
                    run.steps += lane.steps
                    raise OutOfSteps
                operands.append(lane.operands)
                # The verifier's budget counts this work, and the run's own limit does not.
                run.steps, run.most_steps = run.steps + lane.steps, run.most_steps + lane.steps
            if repr(operands) == repr(before):
                break
        return operands


class _Lane(Run):
    """One invocation of the quad, which records the operand of each derivative."""

    def __init__(
        self, subject: Subject, environment: RandomEnvironment, lane: int, known: Sequence[_Operands]
    ) -> None:
        super().__init__(subject._replace(derivatives=self._recorded), environment)
        self._lane, self._others, self.operands = lane, known, _Operands()

    def _recorded(self, _: Run, call: Call, count: int, own: Value) -> Value | None:
        self.operands[id(call), count] = own
        return _derivative(self._others, self._lane, call, count, own)

    def start_of(self, variable: Variable) -> Value:
        value = super().start_of(variable)
        if not self._lane or variable.is_uniform or variable not in self.given:
            return value
        key, range_ = (self._subject.name_of(variable), self._lane), self._subject.ranges.of(variable.leaf)
        return typed(
            _towards(value, RandomEnvironment(0, False).input(key, variable.type, range_)), variable.type
        )


def _towards(value: Value, other: Value) -> Value:
    return tuple(
        _towards(x, y) if isinstance(x, tuple) else x + (y - x) * _STEP if isinstance(x, float) else x
        for x, y in zip(value, other)
    )


def _derivative(operands: Sequence[_Operands], lane: int, call: Call, count: int, own: Value) -> Value | None:
    """Return a derivative in one lane, or None if another lane does not reach it."""
    op = intrinsic_of(call)
    assert isinstance(op, Derivative) and call.intrinsic
    values = [own if other == lane else operands[other].get((id(call), count), ()) for other in _LANES]
    if not all(values):
        return None
    start, type_ = 0 if op.grain == "Coarse" else lane, call.intrinsic.type
    bits = [1 if axis == "x" else 2 for axis in op.axes]
    slopes = [typed(tuple(b - a for a, b in zip(values[start & ~x], values[start | x])), type_) for x in bits]
    return slopes[0] if len(slopes) == 1 else tuple(abs(x) + abs(y) for x, y in zip(*slopes))
