"""The arguments of `rewriter optimize`."""

import argparse
import os
from collections.abc import Sequence

from rewriter.cli.arguments import (
    Parser,
    add_inspection_options,
    add_optimiser_options,
    add_shader_options,
    positive_integer,
)
from rewriter.cli.optimize.config import FILE_NAME, drop_command, find_config, read_config
from rewriter.cli.optimize.plan import STANDARD_STREAM, is_batch

SUMMARY = "make GLSL or SPIR-V shaders cheaper"
_EXAMPLES = """examples:
  rewriter optimize shader.frag -o out.frag
  rewriter optimize -O --strip-debug shader.spv -o out.spv
  rewriter optimize shaders -o build/shaders -D SHADOWS=1 -U DEBUG -I include
  rewriter optimize shaders --diff --report savings.html
  rewriter optimize modules -o build/modules --measure radv
  rewriter optimize effect.glsl --stage frag --prelude engine.glsl --stats

spirv-opt's other options are refused: there are no passes to choose.
"""
_MODES = ("in_place", "check", "diff")


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """Parse the command line, with defaults from the settings file.

    A flag overrides a setting, or adds to it if it can be repeated.
    """
    parser = _parser()
    args = parser.parse_with_paths(argv)
    config = None if args.no_config else args.config or find_config(args.inputs)
    if config:
        settings = read_config(config)
        if not args.config and args.measure is None:
            drop_command(settings, config)
        defined = {macro.partition("=")[0] for macro in args.defines}
        settings["defines"] = [
            x for x in settings.get("defines", ()) if x.partition("=")[0] not in args.undefines
        ]
        settings["undefines"] = [x for x in settings.get("undefines", ()) if x not in defined]
        parser.set_defaults(**settings)
        args = parser.parse_with_paths(argv)
    args.config = config
    if message := _conflict(args):
        parser.error(message)
    return args


def _conflict(args: argparse.Namespace) -> str | None:
    mode = next((f"--{name.replace('_', '-')}" for name in _MODES if getattr(args, name)), None)
    reads_stdin, to_stdout = STANDARD_STREAM in args.inputs, args.output in (None, STANDARD_STREAM)
    if mode and args.output is not None:
        return f"{mode} and -o cannot both be given"
    if args.check and args.in_place:
        return "--check writes nothing, so it cannot go with --in-place"
    if args.diff and args.json:
        return "--diff and --json cannot share standard output"
    if reads_stdin and (args.in_place or args.depfile or len(args.inputs) > 1):
        return "standard input cannot go with other inputs, --in-place or --depfile"
    if args.depfile and to_stdout:
        return "--depfile needs -o, to name the outputs"
    if not is_batch(args.inputs):
        return None
    if args.graph:
        return "--graph takes one shader"
    if to_stdout and not (mode or args.report):
        what = "a folder needs" if any(map(os.path.isdir, args.inputs)) else "several files need"
        return f"{what} -o DIR, or --in-place, --check, --diff or --report"
    return None


def _parser() -> Parser:
    parser = Parser("rewriter optimize", SUMMARY, _EXAMPLES)
    add = parser.add_argument
    add("inputs", metavar="FILE|DIR", nargs="+", help="shaders and folders, or - for standard input")
    add("-o", "--output", metavar="FILE|DIR", help="where the result goes; standard output by default")
    add_shader_options(parser)
    add_optimiser_options(parser)
    add_inspection_options(parser)
    _add_measuring_options(parser)
    _add_build_options(parser)
    _add_spirv_opt_options(parser)
    return parser


def _add_measuring_options(parser: Parser) -> None:
    add = parser.add_group("letting a real compiler choose")
    add(
        "--measure",
        metavar="COMMAND",
        help="keep the candidate for which this prints the lowest number; {} is its file. Or radv[:FAMILY]",
    )
    add(
        "--measure-timeout", metavar="SECONDS", type=float, help="the limit for each candidate; 60 by default"
    )


def _add_build_options(parser: Parser) -> None:
    add = parser.add_group("batches and builds")
    add("--in-place", action="store_true", help="replace each shader that changes")
    add("--check", action="store_true", help="write nothing; the status is 1 if a shader would change")
    add("--diff", action="store_true", help="print the changes as a patch")
    add("--report", metavar="FILE.html", help="write a page of the savings, the changes and the rules")
    add("--depfile", metavar="FILE", help="write what each output depends on, for Make or Ninja")
    add(
        "--exclude",
        metavar="GLOB",
        action="append",
        default=[],
        help="leave these files of a folder as they are",
    )
    add(
        "-j",
        "--jobs",
        metavar="N",
        type=positive_integer,
        help="use this many processes; all cores by default",
    )
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--no-cache", dest="cache", action="store_false", help="neither reuse nor keep results")
    add("--config", metavar="FILE", help=f"take settings from this, and not from the nearest {FILE_NAME}")
    add("--no-config", action="store_true", help="take settings from no file")
    add("-q", "--quiet", action="store_true", help="show no progress bar and no summary")


def _add_spirv_opt_options(parser: Parser) -> None:
    add = parser.add_group("spirv-opt's options")
    add("-O", action="store_true", help="optimise for speed, which is the default")
    add("-Os", dest="target", action="store_const", const="size", help="the same as --target size")
    add("--target-env", metavar="ENV", help="refuse a module too new for this, such as vulkan1.2")
    add("--strip-debug", action="store_true", help="remove names, source text and lines from SPIR-V")
    add("--freeze-spec-const", action="store_true", help="make specialisation constants plain constants")
    add(
        "--set-spec-const-default-value",
        metavar="'ID:VALUE ...'",
        action="append",
        default=[],
        help="set their defaults, before any freezing",
    )
    for flag in ("--preserve-bindings", "--preserve-interface", "--preserve-spec-constants"):
        add(flag, action="store_true", help="always so")
    for flag in ("--scalar-block-layout", "--skip-validation"):
        add(flag, action="store_true", help="no effect, since layouts are never checked or changed")
