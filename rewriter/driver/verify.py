"""`--verify`: run each function of the output beside that of the input, on random and hard inputs."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rewriter.analysis.ranges import Ranges
from rewriter.driver.settings import Settings
from rewriter.errors import VerificationError
from rewriter.ir.convergence import misplaced_operation
from rewriter.ir.node import ACCURATE, ROUNDING
from rewriter.ir.program import Call, Function, Variable
from rewriter.ir.skeleton import walk
from rewriter.rulebook.instance import Instance
from rewriter.soundness.runs.accuracy import difference_at_hard_inputs
from rewriter.soundness.runs.approximated import allowed_errors
from rewriter.soundness.runs.compare import compare
from rewriter.soundness.runs.quad import Quad
from rewriter.soundness.runs.run import Subject
from rewriter.support.source import Location, WordLocation

_RUNS_OF_A_QUERY, _RUNS_OF_A_FUNCTION = 240, 24  # on random inputs
# Hard inputs get as many steps of the interpreter as random ones took, and in all at least these. Losses are
# to be expected only under `--fast-math`.
_LEAST_STEPS, _LEAST_STEPS_OF_FAST_MATH = 10_000, 100_000


class FunctionPair(NamedTuple):
    """A function of the input, and the same function read back from the output."""

    old: Function
    new: Function | None  # None if it could not be read back
    ranges: Ranges  # what is assumed of the old one's inputs
    location: Location | WordLocation
    name_of: Callable[[Variable | Function], str] = lambda named: named.name  # the same for both programs


def verify(pairs: Iterable[FunctionPair], settings: Settings, approximations: Sequence[Instance] = ()) -> int:
    """Raise `VerificationError` if a pair differs. Return the fewest runs that any was compared on.

    A result may move as far as the errors of the `approximations` that were used could move it.
    """
    pairs, counts, mode = list(pairs), [], settings.mode
    if approximations:
        _check_bounds(approximations)
    errors = allowed_errors(dict.fromkeys(approximations), (pair.old for pair in pairs))
    runs = _RUNS_OF_A_QUERY if settings.is_query else _RUNS_OF_A_FUNCTION
    is_algebraic = settings.is_query and not mode & ACCURATE
    least_steps = _LEAST_STEPS_OF_FAST_MATH if mode & ROUNDING and not mode & ACCURATE else _LEAST_STEPS

    def compared(before: Subject, after: Subject, subject: str) -> tuple[int, str | None]:
        count, steps, difference = compare(before, after, mode, runs)
        if difference:
            return count, f"{subject} differs, so nothing is written: {difference}"
        budget = max(steps, least_steps // len(pairs))
        difference = None if is_algebraic else difference_at_hard_inputs(before, after, mode, budget)
        return count, difference and _hard_input_message(subject, difference, mode)

    for old, new, ranges, location, name_of in pairs:
        subject = "the result" if settings.is_query else f"the new '{old.name}'"
        if new is None:
            raise VerificationError(f"{subject} cannot be read back", location)
        if problem := misplaced_operation(old.body or (), new.body or (), name_of=name_of):
            raise VerificationError(f"{subject} differs, so nothing is written: {problem}", location)
        before, after = Subject(old, ranges, name_of, errors), Subject(new, Ranges(), name_of)
        count, failure = compared(before, after, subject)
        if failure and _takes_derivatives(old):  # a rule may have used what they mean
            before, after = (x._replace(derivatives=Quad(x)) for x in (before, after))
            count, failure = compared(before, after, subject)
        if failure:
            raise VerificationError(failure, location)
        counts.append(count)
    return min(counts, default=0)


def _check_bounds(approximations: Iterable[Instance]) -> None:
    """Test each rule by itself, which is stricter than allowing for its error in a whole function."""
    from rewriter.soundness.bounds.search import refutation_of  # which imports mpmath

    for instance in approximations:
        if refutation := refutation_of(instance):
            raise VerificationError(f"nothing is written, as {refutation}", instance.rule.location)


def _takes_derivatives(function: Function) -> bool:
    reached = [function]
    for caller in reached:  # which grows as it is read
        reached += {x.callee for x in walk(caller.body or ()) if isinstance(x, Call)}.difference(reached)
    return any(callee.kind == "derivative" for callee in reached)


def _hard_input_message(subject: str, difference: str, mode: int) -> str:
    if not mode & ROUNDING:
        return f"{subject} differs, so nothing is written: {difference}"
    advice = "" if mode & ACCURATE else "; drop --fast-math to avoid this"
    return f"{subject} loses accuracy, so nothing is written: {difference}{advice}"
