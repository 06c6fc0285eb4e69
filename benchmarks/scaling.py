"""How time and memory grow with a shader's size, as ratios: `python benchmarks/scaling.py`.

Optimises each generated shader in a fresh process. A net ratio leaves out what a tiny shader uses too.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from harness.processes import Run, optimize_command, run
from rewriter.spirv.binary import decode
from workloads.shapes import SHAPES

TINY, SMALL, LARGE = 20, 2_000, 20_000  # values
LARGEST_RATIO = 15
HUGE_INSTRUCTIONS = 100_000
LARGEST_MEGABYTES = 2_000


class Unmeasured(Exception):
    """A run in which the optimiser did not do the whole job, so that its time would mislead."""


def written(source: str, folder: Path, as_spirv: bool) -> Path:
    """Write a shader into the folder, as GLSL or as SPIR-V, and return its path."""
    text, module = folder / "shader.frag", folder / "shader.spv"
    text.write_text(source)
    if not as_spirv:
        return text
    subprocess.run(["glslangValidator", "-V", "--quiet", text, "-o", module], check=True)
    return module


def optimized(shader: Path, args: argparse.Namespace) -> Run:
    """Optimise a shader in a fresh process, and return what that used."""
    output = shader.with_stem("optimized")
    done = run(*optimize_command(args.effort), shader, "-o", output, cpu_limit=args.limit)
    if done.status < 0:
        raise Unmeasured(f"stopped after {done.seconds:.0f} s, at {done.megabytes:.0f} MB")
    if done.status or json.loads(done.output)["notes"]:
        raise Unmeasured(done.error_message)
    return done


def growth(tiny: float, small: float, large: float) -> str:
    """Format the ratio of the large shader's figure to the small one's, gross and net."""
    net = f"{(large - tiny) / (small - tiny):.1f}" if small > tiny else "unknown"
    return f"{large / small:.1f} (net {net})"


def compare_sizes(shape: str, folder: Path, args: argparse.Namespace) -> None:
    """Print the time and memory of one shape at three sizes."""
    runs = []
    for values in (TINY, SMALL, LARGE):
        shader = written(SHAPES[shape](values), folder, args.spirv)
        if values == TINY:
            optimized(shader, args)  # warms the rule cache
        runs.append(done := optimized(shader, args))
        print(f"  {values:6,} values: {done.seconds:5.1f} s, {done.megabytes:4.0f} MB", flush=True)
    time, memory = growth(*(x.seconds for x in runs)), growth(*(x.megabytes for x in runs))
    print(f"  {LARGE:,} / {SMALL:,}: time {time}, memory {memory}; aim: at most {LARGEST_RATIO}")


def try_huge(shape: str, folder: Path, args: argparse.Namespace) -> None:
    """Print the time and memory of one module of `HUGE_INSTRUCTIONS` instructions."""
    values = SMALL
    while True:
        module = written(SHAPES[shape](values), folder, as_spirv=True)
        count = len(decode(module.read_bytes())[1])
        if count >= HUGE_INSTRUCTIONS:
            break
        values = values * HUGE_INSTRUCTIONS // count + TINY
    print(f"  {count:,} instructions", flush=True)
    done = optimized(module, args)
    print(f"  {done.seconds:.1f} s, {done.megabytes:.0f} MB; aim: within {LARGEST_MEGABYTES:,} MB")


def main() -> int:
    """Measure each shape, and return the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", choices=SHAPES, action="append", help="this shape only")
    parser.add_argument("--spirv", action="store_true", help="optimise glslang's SPIR-V, not the GLSL")
    parser.add_argument(
        "--huge", action="store_true", help=f"instead, one module of {HUGE_INSTRUCTIONS:,} instructions"
    )
    parser.add_argument("--effort", help="passed on to rewriter")
    parser.add_argument("--limit", type=int, metavar="SECONDS", help="of CPU time for each shader")
    args = parser.parse_args()
    measure, shapes = (try_huge, ["straight-line"]) if args.huge else (compare_sizes, list(SHAPES))
    status = 0
    with tempfile.TemporaryDirectory() as folder:
        for shape in args.shape or shapes:
            print(shape, flush=True)
            try:
                measure(shape, Path(folder), args)
            except Unmeasured as why:
                print(f"  not measured: {why}")
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
