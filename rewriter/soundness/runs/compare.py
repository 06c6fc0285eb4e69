"""Runs two versions of a function on the same inputs, and looks for a difference that matters."""

from contextlib import suppress
from typing import NamedTuple

from rewriter.ir.node import SPECIALS
from rewriter.soundness.runs.environment import RandomEnvironment
from rewriter.soundness.runs.run import Subject
from rewriter.soundness.runs.thresholds import thresholds_of
from rewriter.soundness.runs.trial import Inconclusive, Trial

_TRIES_PER_RUN = 8  # to find inputs that are allowed and give a defined run
_MOST_STEPS_IN_ALL = 300_000  # of the interpreter, so long programs get fewer runs


class DifferentialResult(NamedTuple):
    """The number of conclusive runs, and a description of the difference if one was found."""

    runs: int  # in which something defined was compared
    steps: int  # of the interpreter, in all runs
    difference: str | None = None


def compare(old: Subject, new: Subject, mode: int, runs: int) -> DifferentialResult:
    """Run both versions on up to `runs` conclusive random inputs, and stop at the first difference."""
    compared, steps, thresholds = 0, 0, thresholds_of(old.function)
    for seed in range(runs * _TRIES_PER_RUN):
        trial = Trial(old, new, RandomEnvironment(seed, not mode & SPECIALS, thresholds), mode)
        with suppress(Inconclusive):
            if difference := trial.difference():
                return DifferentialResult(compared + 1, steps + trial.steps, difference)
            compared += not trial.is_vacuous()
        steps += trial.steps
        if compared == runs or steps > _MOST_STEPS_IN_ALL:
            break
    return DifferentialResult(compared, steps)
