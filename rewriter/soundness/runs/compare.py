"""Runs two versions of a function on the same random inputs, and looks for a difference that matters.

A result may move as far as undefined values and the mode could move it. So the old version is run again,
with each of them varied, and only what stays put is held against the new one.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from rewriter.ir.node import ROUNDING, SPECIALS
from rewriter.ir.numbers import Number, Value
from rewriter.ir.program import INPUT
from rewriter.soundness.runs.environment import RandomEnvironment, numbers_in
from rewriter.soundness.runs.noise import NoisyRun
from rewriter.soundness.runs.run import DOES_NOT_END, END, Run, Subject
from rewriter.soundness.runs.thresholds import thresholds_of

_UNDEFINED_RUNS, _NOISY_RUNS = 8, 24
_CONFIRMING_RUNS = 128  # before a difference is reported: few undefined values may reach a result
_TOLERANCE, _NEGLIGIBLE = 1e-5, 1e-20  # relative and absolute, beyond the spread
_SPREAD_FACTOR = 8
_TRIES_PER_RUN = 8  # to find inputs that are allowed and give a defined run
_MOST_STEPS_IN_ALL = 300_000  # of the interpreter, so long programs get fewer runs
_MOST_SLOWDOWN = 8  # a new version that takes this many times the steps, and has not ended, never will
_LONGEST_SHOWN = 16


class DifferentialResult(NamedTuple):
    """The number of conclusive runs, and a description of the difference if one was found."""

    runs: int  # in which something defined was compared
    difference: str | None = None


class _Inconclusive(Exception):
    """The inputs are not allowed, or the old version does nothing with them that can be relied on."""


def compare(old: Subject, new: Subject, mode: int, runs: int) -> DifferentialResult:
    """Run both versions on up to `runs` conclusive inputs, and stop at the first difference."""
    compared, steps, thresholds = 0, 0, thresholds_of(old.function)
    for seed in range(runs * _TRIES_PER_RUN):
        trial = _Trial(old, new, RandomEnvironment(seed, not mode & SPECIALS, thresholds), mode)
        with suppress(_Inconclusive):
            if difference := trial.difference():
                return DifferentialResult(compared + 1, f"{difference}{trial.inputs()}")
            compared += 1
        steps += sum(run.steps for run in trial.runs)
        if compared == runs or steps > _MOST_STEPS_IN_ALL:
            break
    return DifferentialResult(compared)


class _Trial:
    def __init__(self, old: Subject, new: Subject, environment: RandomEnvironment, mode: int) -> None:
        self._old, self._environment, self._mode = old, environment, mode
        self._before = Run(old, environment)
        # With random undefined values, a result that has become undefined shows as a difference.
        self._after = Run(new, environment, undefined_seed=_CONFIRMING_RUNS)
        self.runs = [self._before, self._after]
        self._undefined_run_count, self._undefined_runs = _UNDEFINED_RUNS, list[Run]()

    def difference(self) -> str | None:
        before, after = self._before, self._after
        if before.finish().failure:
            raise _Inconclusive
        if after.finish().failure == DOES_NOT_END and before.steps * _MOST_SLOWDOWN > after.steps:
            raise _Inconclusive
        if not (found := self._first_difference()) or not before.saw_undefined:
            return found
        self._undefined_run_count = _CONFIRMING_RUNS
        return self._first_difference()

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
        if before.saw_undefined and not self._saw_anything_defined():
            raise _Inconclusive
        return None

    def inputs(self) -> str:
        listed = ", ".join(
            f"{self._old.name_of(variable)} = {_shown(value)}"
            for variable, value in self._before.given.items()
            if variable.storage == INPUT and variable.type.is_numeric
        )
        return f", given {listed}" if listed else ""

    def _seen(self) -> Iterator[tuple[int, str, Value]]:
        """Yield the observation, name and old value of everything that either version set."""
        for at, (old, new) in enumerate(zip(self._before.observations, self._after.observations)):
            values = ((name, self._value_at(self._before, at, name)) for name in old.values | new.values)
            yield from ((at, name, value) for name, value in values if value)

    def _value_at(self, run: Run, at: int, name: str) -> Value | None:
        """Return a value at an observation. A variable that was not stored to has its initial value."""
        starts = self._before.observations[at].starts | self._after.observations[at].starts
        return run.observations[at].values.get(name, starts.get(name))

    def _saw_anything_defined(self) -> bool:
        stable = (x for at, name, value in self._seen() for x in self._stable(value, at, name))
        return len(self._before.events) > 1 or not any(self._seen()) or any(stable)

    def _stable(self, old: Value, at: int, name: str) -> list[bool]:
        """For each component, whether it is the same whatever the undefined values are."""
        versions = (numbers_in(self._value_at(run, at, name) or old) for run in self._with_other_undefined)
        return [len(set(map(repr, numbers))) == 1 for numbers in zip(numbers_in(old), *versions)]

    def _has_moved(self, old: Value, new: Value, at: int, name: str) -> bool:
        if old is new or (self._mode & SPECIALS and old == new):
            return False
        pairs = enumerate(zip(numbers_in(old), numbers_in(new)))
        moved = [(position, a, b) for position, (a, b) in pairs if not self._is_near(a, b, 0)]
        stable = self._stable(old, at, name) if moved else []
        if not (moved := [(position, a, b) for position, a, b in moved if stable[position]]):
            return False
        versions = [list(numbers_in(self._value_at(run, at, name) or old)) for run in self._noisy]
        return any(self._is_far(a, b, [x[position] for x in versions]) for position, a, b in moved)

    def _is_far(self, old: Number, new: Number, others: Sequence[Number]) -> bool:
        """Whether `new` is outside the spread of `others`, which are `old` in the noisy runs."""
        if isinstance(old, float) and self._mode & ROUNDING and all(map(math.isfinite, (old, *others))):
            return not self._is_near(old, new, _SPREAD_FACTOR * max(abs(other - old) for other in others))
        return all(other == old or repr(other) == repr(old) for other in others)

    def _is_near(self, old: Number, new: Number, allowance: float) -> bool:
        if not isinstance(old, float):
            return bool(old == new)
        if not math.isfinite(old):
            return bool(self._mode & SPECIALS) or repr(old) == repr(new)
        if self._mode & ROUNDING:
            return bool(abs(old - new) <= allowance + _TOLERANCE * abs(old) + _NEGLIGIBLE)
        return bool(old == new) if self._mode & SPECIALS else repr(old) == repr(new)

    def _variants(self) -> list[Run]:
        return [*self._with_other_undefined, *self._noisy]

    @property
    def _with_other_undefined(self) -> list[Run]:
        """Runs of the old version with other undefined values, made as they are needed."""
        count = self._undefined_run_count if self._before.saw_undefined else 0
        for seed in range(len(self._undefined_runs), count):
            run = Run(self._old, self._environment, undefined_seed=seed)
            self._undefined_runs.append(self._on_same_path(run))
        return self._undefined_runs

    @cached_property
    def _noisy(self) -> list[Run]:
        seeds = range(_NOISY_RUNS if self._mode & (ROUNDING | SPECIALS) else 0)
        return [
            self._on_same_path(NoisyRun(self._old, self._environment, self._mode, seed)) for seed in seeds
        ]

    def _on_same_path(self, variant: Run) -> Run:
        self.runs.append(variant)
        if variant.finish().failure or variant.events != self._before.events:
            raise _Inconclusive
        return variant


def _shown(value: Value) -> str:
    numbers = [f"{x:.9g}" if isinstance(x, float) else str(x).lower() for x in numbers_in(value)]
    if len(numbers) > _LONGEST_SHOWN:
        numbers[_LONGEST_SHOWN:] = ["..."]
    return numbers[0] if len(numbers) == 1 else f"({', '.join(numbers)})"
