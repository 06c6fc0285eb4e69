"""`--verify`: run each function of the output beside that of the input, on random inputs."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from rewriter.analysis.ranges import Ranges
from rewriter.errors import VerificationError
from rewriter.ir.program import Function, Variable
from rewriter.soundness.runs.compare import compare
from rewriter.soundness.runs.run import Subject
from rewriter.support.source import Location, WordLocation


class FunctionPair(NamedTuple):
    """A function of the input, and the same function read back from the output."""

    old: Function
    new: Function | None  # None if it could not be read back
    ranges: Ranges  # what is assumed of the old one's inputs
    location: Location | WordLocation
    name_of: Callable[[Variable | Function], str] = lambda named: named.name  # the same for both programs


def verify(pairs: Iterable[FunctionPair], mode: int, runs: int) -> int:
    """Raise `VerificationError` if a pair differs. Return the fewest runs that any was compared on."""
    counts = []
    for old, new, ranges, location, name_of in pairs:
        subject = f"the new '{old.name}'" if old.name else "the answer"
        if new is None:
            raise VerificationError(f"{subject} cannot be read back", location)
        count, difference = compare(
            Subject(old, ranges, name_of), Subject(new, Ranges(), name_of), mode, runs
        )
        if difference:
            raise VerificationError(f"{subject} differs, so nothing is written: {difference}", location)
        counts.append(count)
    return min(counts, default=0)
