"""Runs two versions of a function on the same random inputs, and looks for a difference that matters.

A result may move as far as rounding and undefined values could move it. So the old version is run again,
with noise in both, and only what stays put is held against the new one.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from rewriter.ir.node import ROUNDING, SPECIALS
from rewriter.ir.numbers import Number, Value
from rewriter.ir.program import INPUT
from rewriter.soundness.runs.run import Inconclusive, Run, Subject
from rewriter.soundness.runs.world import World, numbers_in

_DOUBTED_RUNS, _NOISY_RUNS = 12, 24
_TOLERANCE = 1e-5  # relative, beyond the spread
_SPREAD_FACTOR = 8
_TRIES_PER_RUN = 8  # to find inputs that are allowed and give a defined run
_MOST_STEPS_IN_ALL = 300_000  # of the interpreter, so long programs get fewer runs
_LONGEST_SHOWN = 16


class Verdict(NamedTuple):
    runs: int  # that could be compared
    difference: str | None = None


def compare(old: Subject, new: Subject, mode: int, runs: int) -> Verdict:
    compared = steps = 0
    for seed in range(runs * _TRIES_PER_RUN):
        world = World(seed, with_specials=not mode & SPECIALS)
        before, after = Run(old, world), Run(new, world)
        with suppress(Inconclusive):
            if difference := _Comparison(old, world, mode, before.finish(), after.finish()).difference():
                return Verdict(compared + 1, difference)
            compared += 1
        steps += before.steps + after.steps
        if compared == runs or steps > _MOST_STEPS_IN_ALL:
            break
    return Verdict(compared)


class _Comparison:
    def __init__(self, old: Subject, world: World, mode: int, before: Run, after: Run) -> None:
        self._old, self._world, self._mode = old, world, mode
        self._before, self._after = before, after

    def difference(self) -> str | None:
        events = self._before.events, self._after.events
        if events[0] != events[1] and self._variants:
            old, new = next(pair for pair in zip(*events) if pair[0] != pair[1])
            return self._told(f"the input reaches {old} where the output reaches {new}")
        for at, sights in enumerate(zip(self._before.sights, self._after.sights)):
            for name in sights[0].values | sights[1].values:
                old_value, new_value = (self._held(run, at, name) for run in (self._before, self._after))
                if old_value and new_value and self._has_moved(old_value, new_value, at, name):
                    where = "" if sights[0].event == "the end" else f" at {sights[0].event}"
                    return self._told(f"{name}{where} was {_shown(old_value)}, and is {_shown(new_value)}")
        return None

    def _held(self, run: Run, at: int, name: str) -> Value | None:
        """A variable that one run has not stored to holds what the other started with."""
        starts = self._before.sights[at].starts | self._after.sights[at].starts
        return run.sights[at].values.get(name, starts.get(name))

    def _has_moved(self, old: Value, new: Value, at: int, name: str) -> bool:
        if old is new or (self._mode & SPECIALS and old == new):
            return False
        pairs = enumerate(zip(numbers_in(old), numbers_in(new)))
        moved = [(position, a, b) for position, (a, b) in pairs if not self._is_near(a, b, 0)]
        if not moved:
            return False
        doubted, noisy = (
            [list(numbers_in(self._held(x, at, name) or old)) for x in runs] for runs in self._variants
        )
        return any(
            all(repr(numbers[position]) == repr(a) for numbers in doubted)
            and self._is_far(a, b, [numbers[position] for numbers in noisy])
            for position, a, b in moved
        )

    def _is_far(self, old: Number, new: Number, others: Sequence[Number]) -> bool:
        """`others` are what noise makes of `old`."""
        if isinstance(old, float) and others and all(map(math.isfinite, (old, *others))):
            return not self._is_near(old, new, _SPREAD_FACTOR * max(abs(other - old) for other in others))
        return all(repr(other) == repr(old) for other in others)

    def _is_near(self, old: Number, new: Number, allowance: float) -> bool:
        if not isinstance(old, float):
            return bool(old == new)
        if not math.isfinite(old):
            return bool(self._mode & SPECIALS) or repr(old) == repr(new)
        if self._mode & ROUNDING:
            return bool(abs(old - new) <= allowance + _TOLERANCE * abs(old))
        return bool(old == new) if self._mode & SPECIALS else repr(old) == repr(new)

    @cached_property
    def _variants(self) -> tuple[list[Run], list[Run]]:
        """The old version under doubt, and under noise. Raises `Inconclusive` if either changes its calls."""
        doubted = [Run(self._old, self._world, doubt=seed).finish() for seed in range(_DOUBTED_RUNS)]
        seeds = range(_NOISY_RUNS if self._mode & ROUNDING else 0)
        noisy = [Run(self._old, self._world, noise=seed).finish() for seed in seeds]
        if any(run.events != self._before.events for run in (*doubted, *noisy)):
            raise Inconclusive
        return doubted, noisy

    def _told(self, difference: str) -> str:
        inputs = [x for x in self._before.given.items() if x[0].storage == INPUT and x[0].type.is_numeric]
        given = ", ".join(f"{self._old.name_of(variable)} = {_shown(value)}" for variable, value in inputs)
        return f"{difference}, given {given}" if given else difference


def _shown(value: Value) -> str:
    numbers = [f"{x:.9g}" if isinstance(x, float) else str(x).lower() for x in numbers_in(value)]
    listed = ", ".join([*numbers[:_LONGEST_SHOWN], *["..."] * (len(numbers) > _LONGEST_SHOWN)])
    return listed if len(numbers) == 1 else f"({listed})"
