"""Sums over the shaders of a run."""

import math
import sys
from collections import Counter

from rewriter import Optimized, Outcome, Stats
from rewriter.cli.output import counted, print_stats
from rewriter.results import MEASURE, Cycles, Measurement


def fields_of(outcome: Outcome, result: Optimized) -> dict[str, object]:
    """Return one shader's fields for `--json`."""
    return {
        "changed": result.data != outcome.original,
        "rewritten": result.rewritten,
        "unchanged": result.unchanged,
        "left_as_written": sum(note.is_left_as_written for note in result.notes),
        "notes": [note._asdict() for note in result.notes],
        "stats": result.stats._asdict(),
        "cycles": result.cycles and result.cycles._asdict() | {"saving": round(result.cycles.saving, 6)},
    }


def measurement_fields(result: Optimized) -> dict[str, object]:
    """Return the field that `--measure` adds to `--json`. It is null for a shader that was not measured."""
    found = result.measurement
    return {"measurement": found and found._asdict() | {"scores": [x._asdict() for x in found.scores]}}


def change_in_cost(before: float, after: float) -> str:
    """Format two costs and their relative change, as `3 -> 2 (-33.3%)`."""
    share = f" ({after / before - 1:+.1%})" if before else ""
    return f"{before:,.10g} -> {after:,.10g}{share}"


def change_in(result: Optimized) -> str:
    """Format a shader's change in estimated cycles, or else in cost, with the word for which it is."""
    return f"cycles {result.cycles}" if result.cycles else f"cost {change_in_cost(*result.stats[:2])}"


class Totals:
    """The counts and costs of the shaders so far."""

    def __init__(self) -> None:
        self._stats: list[Stats] = []
        self._cycles: list[Cycles] = []
        self._measurements: list[Measurement] = []
        self._counts, self._causes = Counter[str](), Counter[str]()

    def add(self, outcome: Outcome) -> None:
        """Count one shader."""
        result = outcome.result
        self._counts["shaders"] += 1
        self._counts["failed"] += result is None
        self._counts["from the cache"] += outcome.is_cached
        if result is not None:
            self._counts.update(
                changed=result.data != outcome.original,
                rewritten=len(result.rewritten),
                unchanged=len(result.unchanged),
            )
            self._causes.update(note.cause for note in result.notes if note.is_left_as_written)
            self._stats.append(result.stats)
            self._cycles += filter(None, [result.cycles])
            self._measurements += filter(None, [result.measurement])
            self._counts["not measured"] += any(note.cause == MEASURE for note in result.notes)

    def summary(self, is_dry: bool) -> str:
        """Return the last line of a batch. `is_dry` says that no shader was written."""
        counts, total = self._counts, self._total()
        parts = [
            f"{counts['changed']} {'would change' if is_dry else 'changed'}",
            f"{len(self._stats) - counts['changed']} unchanged",
            *(
                f"{counts[what]} {what}"
                for what in ("failed", "not measured", "from the cache")
                if counts[what]
            ),
        ]
        shaders = counted(counts["shaders"], "shader")
        change = f"cycles {self._mean_change()}" if self._cycles else f"cost {change_in_cost(*total[:2])}"
        line = f"{shaders}: {', '.join(parts)}; {change}"
        return f"{line}; measured {self._measured()}" if self._measurements else line

    def print_stats(self, is_batch: bool) -> None:
        """Print the lines of `--stats` to standard error."""
        counts, causes = self._counts, self._causes
        if is_batch:
            print(f"shaders: {len(self._stats)} done, {counts['failed']} failed", file=sys.stderr)
        print_stats(self._total())
        if self._cycles:
            print(f"cycles: {self._mean_change() if is_batch else self._cycles[0]}", file=sys.stderr)
        by_cause = f" ({', '.join(f'{count} {cause}' for cause, count in causes.items())})" if causes else ""
        print(
            f"functions: {counts['rewritten']} rewritten, {counts['unchanged']} unchanged,",
            f"{causes.total()} left as written{by_cause}",
            file=sys.stderr,
        )
        if self._measurements:
            print(f"measured: {self._measured()}" if is_batch else self._measurements[0], file=sys.stderr)

    def _mean_change(self) -> str:
        """The geometric mean, so that no loop nest outweighs the other shaders. One with no estimate is 1."""
        mean = math.exp(sum(math.log(1 - x.saving) for x in self._cycles) / len(self._stats))
        return f"{mean - 1:+.1%} (estimated)"

    def _measured(self) -> str:
        found = self._measurements
        choices = ", ".join(
            f"{count} {name}" for name, count in Counter(x.chosen for x in found).most_common()
        )
        return f"{change_in_cost(sum(x.before for x in found), sum(x.after for x in found))}, chose {choices}"

    def _total(self) -> Stats:
        stats = self._stats
        return Stats(
            cost_before=sum(x.cost_before for x in stats),
            cost_after=sum(x.cost_after for x in stats),
            nodes=max((x.nodes for x in stats), default=0),
            iterations=sum(x.iterations for x in stats),
            stop_reason=next((x.stop_reason for x in stats if x.stop_reason != "saturated"), "saturated"),
        )
