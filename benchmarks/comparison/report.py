"""Sums up measurements, in Markdown."""

import statistics
from bisect import bisect_left, bisect_right
from collections import Counter

from comparison.measurements import METRICS, THROUGHPUT, Measured
from comparison.optimisers import VERSIONS, Batch, LeftOut
from harness.tables import print_table

OPTIMISERS = VERSIONS[1:]
_STAGE_GROUPS = (("vertex",), ("fragment", "compute"))


def print_shaders(shaders: list[Measured]) -> None:
    """Print a table of every shader's figures."""
    print(f"Each figure is {' / '.join(VERSIONS)}.\n")
    rows = [
        [x.name, *(" / ".join(str(x.figures[version][metric]) for version in VERSIONS) for metric in METRICS)]
        for x in shaders
    ]
    print_table(["Shader", *METRICS], rows)


def print_means(shaders: list[Measured]) -> None:
    """Print each metric's mean ratio, and how many shaders are helped and hurt."""
    selections = [(metric, metric, shaders) for metric in METRICS] + [
        (f"{THROUGHPUT}, {' and '.join(stages)}", THROUGHPUT, [x for x in shaders if x.stage in stages])
        for stages in _STAGE_GROUPS
    ]
    rows = [
        [optimiser, title, *_summary([x.ratio(optimiser, metric) for x in chosen])]
        for optimiser in OPTIMISERS
        for title, metric, chosen in selections
        if chosen
    ]
    print_table(["Optimiser", "Ratio to the input", "Geometric mean", "Helped", "Hurt", "By over 2%"], rows)


def print_correlation(shaders: list[Measured]) -> None:
    """Print how well rewriter's cost model predicts the driver's estimate."""
    predicted, found = [x.cost_ratio for x in shaders], [x.ratio("rewriter", THROUGHPUT) for x in shaders]
    try:
        spearman = f"{statistics.correlation(_ranks(predicted), _ranks(found)):.2f}"
    except statistics.StatisticsError:
        spearman = "undefined"
    print(f"- Spearman's correlation of the changes in rewriter's cost and in {THROUGHPUT}: {spearman}")


def print_times(batch: Batch) -> None:
    """Print the ratio of the two optimisers' CPU times."""
    ours, theirs = batch.rewriter_seconds, batch.spirv_opt_seconds
    print(f"- CPU time, rewriter / spirv-opt: {ours / theirs:.1f} ({ours:.2f} s / {theirs:.2f} s)")


def print_left_out(shaders: list[LeftOut], verbose: bool) -> None:
    """Print how many shaders are left out for each reason, and each that an optimiser broke."""
    for reason, count in Counter(x.reason for x in shaders if x.version == "input").most_common():
        print(f"- {count} left out: {reason}")
        if verbose:
            print(*(f"  - {x.name}" for x in shaders if (x.version, x.reason) == ("input", reason)), sep="\n")
    for name, version, reason in shaders:
        if version != "input":
            print(f"- {name} compiles, but not after {version}: {reason}")


def _summary(ratios: list[float]) -> list[str]:
    counts = sum(x < 1 for x in ratios), sum(x > 1 for x in ratios), sum(x > 1.02 for x in ratios)
    return [f"{statistics.geometric_mean(ratios):.3f}", *map(str, counts)]


def _ranks(values: list[float]) -> list[float]:
    """Equal values share the mean of their ranks."""
    ordered = sorted(values)
    return [(bisect_left(ordered, x) + bisect_right(ordered, x)) / 2 for x in values]
