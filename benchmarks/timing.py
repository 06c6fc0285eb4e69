"""Times shaders on a GPU, before and after optimisers: `python benchmarks/timing.py INPUT OUTPUT...`.

INPUT is a folder of SPIR-V. Each OUTPUT holds the same modules after one optimiser, as from
`rewriter optimize INPUT -o OUTPUT`. Vertex, fragment and compute shaders run with made-up resources, and
the rest are counted as left out. It needs the `bench` extra, glslang and a device with Vulkan 1.3.
"""

import argparse
import json
import shutil
import sys
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

from comparison.optimisers import LeftOut
from comparison.report import print_left_out
from harness.processes import Run, run_module
from harness.tables import print_table

_STAGES = ("vertex", "fragment", "compute")
_BUSY = 2  # a busy shader's draw takes this many times as long as with one that only moves data, or more
_EXTREMES = 5
_DRIVER_SECONDS = 120


class Timed(NamedTuple):
    """The times of one shader, each as a ratio to the input's."""

    name: str
    stage: str
    ratios: list[float]  # one for each optimiser
    control: float  # the input again
    idle: float  # a shader that only moves the same data


def arguments() -> argparse.Namespace:
    """Parse and check the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", type=Path, metavar="INPUT")
    parser.add_argument("outputs", type=Path, metavar="OUTPUT", nargs="+")
    parser.add_argument("-v", "--verbose", action="store_true", help="name every shader, with its figures")
    args = parser.parse_args()
    for folder in (args.input, *args.outputs):
        if not folder.is_dir():
            parser.error(f"'{folder}' is not a folder")
    return args


def draws(*modules: Path) -> Run:
    """Time draws with these versions of one shader, in a child process."""
    return run_module("gpu.draws", *modules, cpu_limit=_DRIVER_SECONDS)


def time_shader(name: str, folders: list[Path]) -> Timed | LeftOut:
    """Time the versions of one shader that the folders hold, or say why it is left out."""
    for folder in folders:
        if not (folder / name).is_file():
            return LeftOut(name, "input", f"it is not in '{folder}'")
    done = draws(*(folder / name for folder in folders))
    return (
        LeftOut(name, "input", done.error_message) if done.status else Timed(name, **json.loads(done.output))
    )


def change(ratio: float) -> float:
    """Return the size of a relative change, whichever way it goes."""
    return max(ratio, 1 / ratio) - 1


def print_means(shaders: list[Timed], optimisers: list[str]) -> None:
    """Print the mean ratio for each stage and optimiser.

    A shader is helped or hurt if it changes by more than any control of its stage does.
    """
    rows, notes = [], []
    for stage in _STAGES:
        if not (every := [x for x in shaders if x.stage == stage]):
            continue
        controls = [change(x.control) for x in every]
        notes.append(f"- Noise, {stage}: {median(controls):.2%} in the median, {max(controls):.2%} at most")
        for title, chosen in {
            stage: every,
            f"{stage}, busy": [x for x in every if x.idle <= 1 / _BUSY],
        }.items():
            for version, ratios in zip(
                [*optimisers, "control"], zip(*([*x.ratios, x.control] for x in chosen))
            ):
                clear = [x for x in ratios if change(x) > max(controls)]
                counts = sum(x < 1 for x in clear), sum(x > 1 for x in clear), sum(x > 1.02 for x in clear)
                rows.append(
                    [title, str(len(chosen)), version, f"{geometric_mean(ratios):.3f}", *map(str, counts)]
                )
    print_table(["Shaders", "Count", "Version", "Geometric mean", "Helped", "Hurt", "By over 2%"], rows)
    print("- Each figure is a ratio to the input's time. The control is the input again, and sets the noise.")
    print(f"- A busy shader takes at least {_BUSY} times as long as one that only moves data.")
    print(*notes, sep="\n")


def print_extremes(shaders: list[Timed], optimisers: list[str]) -> None:
    """Print the shaders that each optimiser helps and hurts most."""
    for number, optimiser in enumerate(optimisers):
        ranked = [
            f"{name} {ratio:.3f}" for ratio, name in sorted((x.ratios[number], x.name) for x in shaders)
        ]
        print(f"- Best after {optimiser}: {', '.join(ranked[:_EXTREMES])}")
        print(f"- Worst after {optimiser}: {', '.join(ranked[::-1][:_EXTREMES])}")


def main() -> None:
    """Time every shader, and print the report."""
    args = arguments()
    if not shutil.which("glslangValidator"):
        sys.exit("glslangValidator is not on PATH")
    if (device := draws()).status:
        sys.exit(f"there is no Vulkan device to time on: {device.error_message}")
    names = sorted(str(x.relative_to(args.input)) for x in args.input.rglob("*.spv"))
    results = [time_shader(name, [args.input, *args.outputs]) for name in names]
    timed, optimisers = [x for x in results if isinstance(x, Timed)], [str(x) for x in args.outputs]
    print(f"## {len(timed)} of {len(results)} shaders, timed on {device.output}")
    if timed:
        if args.verbose:
            rows = [[x.name, x.stage, *(f"{y:.4f}" for y in (*x.ratios, x.control, x.idle))] for x in timed]
            print_table(["Shader", "Stage", *optimisers, "control", "idle"], rows)
        print_means(timed, optimisers)
        print_extremes(timed, optimisers)
    print_left_out([x for x in results if isinstance(x, LeftOut)], args.verbose)
    if not timed:
        sys.exit(f"no SPIR-V in '{args.input}' can be timed")


if __name__ == "__main__":
    main()
