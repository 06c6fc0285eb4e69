"""One trial: two versions of a function run on one input, and are compared.

A result may move as far as undefined values and the mode could move it. So the old version is run again,
with each of them varied, and only what stays put is held against the new one.
"""

import math
from collections.abc import Callable, Iterator

from rewriter.ir.node import ROUNDING, SPECIALS
from rewriter.ir.numbers import Number, Value
from rewriter.ir.program import INPUT
from rewriter.soundness.runs.environment import RandomEnvironment, numbers_in
from rewriter.soundness.runs.noise import NoisyRun
from rewriter.soundness.runs.run import DOES_NOT_END, END, Run, Subject

_UNDEFINED_RUNS, _NOISY_RUNS = 8, 24
_CONFIRMING_RUNS = 128  # before a difference is reported: few undefined values may reach a result
_NEGLIGIBLE = 1e-20
_SPREAD_FACTOR = 8
_MOST_SLOWDOWN = 8  # a new version that takes this many times the steps, and has not ended, never will
_LONGEST_SHOWN = 16

_Move = tuple[int, Number, Number]  # a lane of a value, with its old and new numbers


class Inconclusive(Exception):
    """The inputs are not allowed, or the old version does nothing with them that can be relied on."""


class Trial:
    """A comparison of two versions on one input, which allows for noise in every operation."""

    _run_type: Callable[[Subject, RandomEnvironment, int | None], Run] = Run
    _tolerance = 1e-5  # relative, and on top of the spread that noise gives
    # With random undefined values, a result that has become undefined shows as a difference.
    _new_undefined_seed: int | None = _CONFIRMING_RUNS

    def __init__(self, old: Subject, new: Subject, environment: RandomEnvironment, mode: int) -> None:
        self._old, self._environment, self._mode = old, environment, mode
        self._before = self._run_type(old, environment, None)
        self._after = self._run_type(new, environment, self._new_undefined_seed)
        self._runs = [self._before, self._after]
        self._undefined_run_count, self._undefined_runs = _UNDEFINED_RUNS, list[Run]()
        self._noisy_runs = list[Run]()

    @property
    def steps(self) -> int:
        """The work that all its runs have done so far."""
        return sum(run.steps for run in self._runs)

    def difference(self) -> str | None:
        """Describe the first difference that matters, if there is one, or raise `Inconclusive`."""
        before, after = self._before, self._after
        if before.finish().failure:
            raise Inconclusive
        if after.finish().failure == DOES_NOT_END and before.steps * _MOST_SLOWDOWN > after.steps:
            raise Inconclusive
        if (found := self._first_difference()) and before.saw_undefined:
            self._undefined_run_count = _CONFIRMING_RUNS
            found = self._first_difference()
        if found:
            inputs = ", ".join(f"{name} = {_shown(value)}" for name, value in self._inputs().items())
            return f"{found}, given {inputs}" if inputs else found
        return None

    def is_vacuous(self) -> bool:
        """Whether all that the finished trial compared was undefined."""
        if not self._before.saw_undefined or len(self._before.events) > 1 or not any(self._seen()):
            return False
        return not any(x for at, name, value in self._seen() for x in self._stable(value, at, name))

    def _first_difference(self) -> str | None:
        before, after = self._before, self._after
        if after.failure or before.events != after.events:
            self._variants()  # which must all take the same path as the old version
            if after.failure:
                return f"the output {after.failure}"
            old, new = next((a, b) for a, b in zip(before.events, [*after.events, "nothing"]) if a != b)
            return f"the input reaches {old} where the output reaches {new}"
        for at, name, old_value in self._seen():
            new_value = self._value_at(after, at, name)
            if new_value and self._has_moved(old_value, new_value, at, name):
                where = "" if before.events[at] == END else f" at {before.events[at]}"
                return f"{name}{where} was {_shown(old_value)}, and is {_shown(new_value)}"
        return None

    def _inputs(self) -> dict[str, Value]:
        """The inputs to show with a difference, by name."""
        return {
            self._old.name_of(variable): value
            for variable, value in self._before.given.items()
            if variable.storage == INPUT and variable.type.is_numeric
        }

    def _seen(self) -> Iterator[tuple[int, str, Value]]:
        """Yield the observation, name and old value of everything that either version set."""
        for at, (old, new) in enumerate(zip(self._before.observations, self._after.observations)):
            values = ((name, self._value_at(self._before, at, name)) for name in old.values | new.values)
            yield from ((at, name, value) for name, value in values if value)

    def _value_at(self, run: Run, at: int, name: str) -> Value | None:
        """Return a value at an observation. A variable that was not stored to has its initial value."""
        starts = self._before.observations[at].starts | self._after.observations[at].starts
        return run.observations[at].values.get(name, starts.get(name))

    def _stable(self, old: Value, at: int, name: str) -> list[bool]:
        """For each component, whether it is the same whatever the undefined values are."""
        versions = (numbers_in(self._value_at(run, at, name) or old) for run in self._with_other_undefined)
        return [len(set(map(repr, numbers))) == 1 for numbers in zip(numbers_in(old), *versions)]

    def _has_moved(self, old: Value, new: Value, at: int, name: str) -> bool:
        if old is new or (self._mode & SPECIALS and old == new):
            return False
        pairs = enumerate(zip(numbers_in(old), numbers_in(new)))
        moved = [(lane, a, b) for lane, (a, b) in pairs if not self._is_near(a, b, 0)]
        for count, run in enumerate(self._noisy() if moved else ()):
            noisy = list(numbers_in(self._value_at(run, at, name) or old))
            moved = [(lane, a, b) for lane, a, b in moved if not self._excuses(a, b, noisy[lane])]
            if moved and count == 1:  # by now noise has excused most of what it will
                moved = self._defined(moved, old, at, name)
            if not moved:
                break
        return bool(moved and self._defined(moved, old, at, name))

    def _defined(self, moved: list[_Move], old: Value, at: int, name: str) -> list[_Move]:
        stable = self._stable(old, at, name)
        return [move for move in moved if stable[move[0]]]

    def _excuses(self, old: Number, new: Number, noisy: Number) -> bool:
        """Whether noise moved a number far enough to account for its new value."""
        if isinstance(old, float) and self._mode & ROUNDING and math.isfinite(old) and math.isfinite(noisy):
            return self._is_near(old, new, _SPREAD_FACTOR * abs(noisy - old))
        return bool(noisy != old and repr(noisy) != repr(old))

    def _is_near(self, old: Number, new: Number, allowance: float) -> bool:
        if not isinstance(old, float):
            return bool(old == new)
        if not math.isfinite(old):
            return bool(self._mode & SPECIALS) or repr(old) == repr(new)
        if self._mode & ROUNDING:
            return bool(abs(old - new) <= allowance + self._tolerance * abs(old) + _NEGLIGIBLE)
        return bool(old == new) if self._mode & SPECIALS else repr(old) == repr(new)

    def _variants(self) -> list[Run]:
        return [*self._with_other_undefined, *self._noisy()]

    @property
    def _with_other_undefined(self) -> list[Run]:
        """Runs of the old version with other undefined values, made as they are needed."""
        count = self._undefined_run_count if self._before.saw_undefined else 0
        for seed in range(len(self._undefined_runs), count):
            run = self._run_type(self._old, self._environment, seed)
            self._undefined_runs.append(self._on_same_path(run))
        return self._undefined_runs

    def _noisy(self) -> Iterator[Run]:
        """Yield runs of the old version with noise, made as they are needed."""
        for seed in range(_NOISY_RUNS if self._mode & (ROUNDING | SPECIALS) else 0):
            if seed == len(self._noisy_runs):
                self._noisy_runs.append(self._on_same_path(self._noisy_run(seed)))
            yield self._noisy_runs[seed]

    def _noisy_run(self, seed: int) -> Run:
        return NoisyRun(self._old, self._environment, self._mode, seed)

    def _on_same_path(self, variant: Run) -> Run:
        self._runs.append(variant)
        if variant.finish().failure or variant.events != self._before.events:
            raise Inconclusive
        return variant


def _shown(value: Value) -> str:
    numbers = [f"{x:.9g}" if isinstance(x, float) else str(x).lower() for x in numbers_in(value)]
    if len(numbers) > _LONGEST_SHOWN:
        numbers[_LONGEST_SHOWN:] = ["..."]
    return numbers[0] if len(numbers) == 1 else f"({', '.join(numbers)})"
