"""What rewriter and `spirv-opt -O` gain past a driver's compiler: `python benchmarks/shaders.py FOLDER`.

Takes the folder's SPIR-V, and its GLSL that glslang compiles for Vulkan, and counts the rest as left out. It
needs the `bench` extra, glslang, SPIRV-Tools and Mesa's RADV (mesa-vulkan-drivers in Debian), but no GPU. The
figures are the compiler's estimates, not timings.
"""

import argparse
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import rewriter
from comparison import report
from comparison.measurements import Measured, measure, radv
from comparison.optimisers import Batch, LeftOut, optimize_glsl, optimize_spirv
from comparison.plot import plot

LANGUAGES = {"SPIR-V": optimize_spirv, "GLSL": optimize_glsl}


def arguments() -> argparse.Namespace:
    """Parse and check the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--effort", help="passed on to rewriter")
    parser.add_argument("--family", default="navi21", help="the AMD GPU to compile for (default: navi21)")
    parser.add_argument("--only", choices=LANGUAGES, help="leave out the other language")
    parser.add_argument("--plot", type=Path, metavar="FILE.svg", help="draw the shaders helped and hurt")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="driver processes at a time")
    parser.add_argument("-v", "--verbose", action="store_true", help="name every shader, with its figures")
    args = parser.parse_args()
    if not args.folder.is_dir():
        parser.error(f"'{args.folder}' is not a folder")
    if args.jobs < 1:
        parser.error("--jobs takes a positive number")
    return args


def check_tools(family: str) -> None:
    """Exit with a message unless glslang, spirv-opt and RADV all work."""
    for tool in ("glslangValidator", "spirv-opt"):
        if not shutil.which(tool):
            sys.exit(f"{tool} is not on PATH")
    if (driver := radv(family)).status:
        sys.exit(f"RADV does not start for {family}: {driver.error_message}")


def compare(language: str, batch: Batch, args: argparse.Namespace) -> list[Measured]:
    """Measure the shaders of one language, print the report, and return the measurements."""
    with ThreadPoolExecutor(args.jobs) as pool:
        results = [*batch.left_out, *pool.map(partial(measure, family=args.family), batch.shaders)]
    measured = [x for x in results if isinstance(x, Measured)]
    print(f"## {language}: {len(measured)} of {len(results)} shaders, compiled for {args.family}\n")
    if measured:
        if args.verbose:
            report.print_shaders(measured)
        report.print_means(measured)
        report.print_correlation(measured)
    if batch.shaders:
        report.print_times(batch)
    report.print_left_out([x for x in results if isinstance(x, LeftOut)], args.verbose)
    print(flush=True)
    return measured


def main() -> None:
    """Compare the optimisers on each language."""
    args = arguments()
    check_tools(args.family)
    rewriter.optimize("")  # warms the rule cache
    panels = {}
    for language in [args.only] if args.only else LANGUAGES:
        with tempfile.TemporaryDirectory() as scratch:
            batch = LANGUAGES[language](args.folder, Path(scratch), args.effort)
            if (batch.shaders or batch.left_out) and (measured := compare(language, batch, args)):
                panels[f"{language} for {args.family}"] = measured
    if not panels:
        sys.exit(f"no shader in '{args.folder}' compiles for Vulkan")
    if args.plot:
        args.plot.write_text(plot(panels))


if __name__ == "__main__":
    main()
