"""Runs two versions of a function on hard inputs, and looks for a loss of accuracy."""

from contextlib import suppress
from itertools import islice

from rewriter.ir.node import ROUNDING
from rewriter.ir.numbers import Number, Value
from rewriter.soundness.runs.hard_inputs import HardInputs
from rewriter.soundness.runs.leeway import DriverRun, LeewayRun
from rewriter.soundness.runs.pinned import PinnedEnvironment
from rewriter.soundness.runs.run import Run, Subject
from rewriter.soundness.runs.sites import Survey
from rewriter.soundness.runs.trial import Inconclusive, Trial

_MOST_INPUTS = 400
_MOST_SHOWN = 24  # of the inputs
_UNSTABLE = 0.05  # noise that moves a number by this share of it leaves no digit to compare


def difference_at_hard_inputs(old: Subject, new: Subject, mode: int, most_steps: int) -> str | None:
    """Describe the first difference at a hard input that is found within so many steps of the interpreter."""
    inputs, steps = HardInputs(old, new), 0
    for environment in islice(inputs, _MOST_INPUTS):
        trial = (_AccuracyTrial if mode & ROUNDING else _HardTrial)(old, new, environment, mode)
        trial.limit(inputs.most_steps)
        with suppress(Inconclusive):
            if difference := trial.difference():
                return difference
        steps += trial.steps
        if steps + inputs.steps > most_steps:
            break
    return None


class _HardTrial(Trial):
    """A trial on a hard input, which may lie in a block, a buffer or a texture."""

    _environment: PinnedEnvironment
    _new_undefined_seed = None  # a huge undefined value would overflow in a regrouped product of hard inputs

    def limit(self, most_steps: int) -> None:
        """Make the trial inconclusive if the old version takes more than so many steps."""
        self._before.most_steps = most_steps

    def _inputs(self) -> dict[str, Value]:
        environment = self._environment.pinned(self._environment.pins)
        survey = Survey(self._old, environment)
        survey.finish()
        used = sorted(survey.scalars_of(), key=lambda scalar: scalar not in environment.pins)
        names = list(dict.fromkeys(scalar.name for scalar in used))[:_MOST_SHOWN]
        return {name: environment.values[name] for name in sorted(names)} | super()._inputs()


class _AccuracyTrial(_HardTrial):
    """A trial that allows only for the noise that rewrites which keep accuracy may bring."""

    _run_type, _tolerance = DriverRun, 5e-5

    def _noisy_run(self, seed: int) -> Run:
        assert isinstance(self._before, DriverRun)
        return LeewayRun(self._before, self._old, self._environment, seed)

    def _excuses(self, old: Number, new: Number, noisy: Number) -> bool:
        is_unstable = isinstance(old, float) and abs(noisy - old) > _UNSTABLE * abs(old)
        return is_unstable or super()._excuses(old, new, noisy)
