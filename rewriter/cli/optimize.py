"""`rewriter optimize`."""

import argparse
import gc
import os
import sys
from collections import Counter
from collections.abc import Sequence
from typing import Any

from rewriter import Optimized, OptionError, Stats, optimize
from rewriter.cli.arguments import (
    Parser,
    add_inspection_options,
    add_optimiser_options,
    add_shader_options,
    inspection_options,
    optimiser_options,
    shader_options,
)
from rewriter.cli.inspection import inspect
from rewriter.cli.output import print_json, print_stats, report
from rewriter.files import copy_file, files_under, included_by, is_shader, read_file, write_file
from rewriter.spirv.magic import byte_order_of

SUMMARY = "make a GLSL or SPIR-V shader, or a folder of them, cheaper"
_EXAMPLES = """examples:
  rewriter optimize shader.frag -o out.frag
  rewriter optimize shaders -o build/shaders -D SHADOWS=1 -U DEBUG -I include
  rewriter optimize effect.glsl --stage frag --prelude engine.glsl --stats
  rewriter optimize -O --strip-debug shader.spv -o out.spv

spirv-opt's other options are refused: there are no passes to choose.
"""


def run(argv: Sequence[str]) -> int:
    parser = _parser()
    args = parser.parse_with_paths(argv)
    options = optimiser_options(args) | shader_options(args) | inspection_options(args)
    options |= {"strip_debug": args.strip_debug, "target_env": args.target_env}
    if os.path.isdir(args.input):
        if not args.output:
            parser.error("a folder needs -o DIR")
        if args.graph:
            parser.error("--graph takes one shader, not a folder")
        return _folder(args, options)
    is_stdin = args.input == "-"
    data = sys.stdin.buffer.read() if is_stdin else read_file(args.input)
    result = _optimized(data, "<stdin>" if is_stdin else args.input, options)
    inspected = inspect(result, args, sys.stdout if args.output not in (None, "-") else sys.stderr)
    if args.output and args.output != "-":
        into_folder = os.path.isdir(args.output) and not is_stdin
        write_file(
            os.path.join(args.output, os.path.basename(args.input)) if into_folder else args.output,
            result.data,
        )
    elif not args.json:
        if byte_order_of(result.data) and sys.stdout.isatty():
            parser.error("SPIR-V is not printed to a terminal; give -o FILE")
        sys.stdout.buffer.write(result.data)
    if args.json:
        print_json({"text": result.text} | _summary(result) | inspected)
    if args.stats:
        _print_totals([result])
    return 0


def _parser() -> Parser:
    parser = Parser("rewriter optimize", f"{SUMMARY[0].upper()}{SUMMARY[1:]}.", _EXAMPLES)
    add = parser.add_argument
    add("input", metavar="FILE|DIR", help="a shader, a folder, or - for standard input")
    add("-o", "--output", metavar="FILE|DIR", help="where the result goes; standard output by default")
    add_shader_options(parser)
    add_optimiser_options(parser)
    add_inspection_options(parser)
    _add_spirv_opt_options(parser)
    return parser


def _add_spirv_opt_options(parser: Parser) -> None:
    add = parser.add_argument_group("spirv-opt's options").add_argument
    add("-O", action="store_true", help="optimise for speed, which is the default")
    add("-Os", dest="target", action="store_const", const="size", help="the same as --target size")
    add("--target-env", metavar="ENV", help="refuse a module too new for this, such as vulkan1.2")
    add("--strip-debug", action="store_true", help="remove names, source text and lines from SPIR-V")
    for flag in ("--preserve-bindings", "--preserve-interface", "--preserve-spec-constants"):
        add(flag, action="store_true", help="always so")
    for flag in ("--scalar-block-layout", "--skip-validation"):
        add(flag, action="store_true", help="no effect, since layouts are never checked or changed")


def _optimized(data: bytes, path: str, options: dict[str, Any]) -> Optimized:
    result = optimize(data, filename=path, **options)
    for note in result.notes:
        print(note, file=sys.stderr)
    return result


def _folder(args: argparse.Namespace, options: dict[str, Any]) -> int:
    """Mirrors the tree. What is not a shader is copied, and so is a file that another includes."""
    optimize("", **options)  # a faulty option is reported once, before anything is written
    if os.path.isfile(args.output):
        raise OptionError(f"'{args.output}' is a file, and a folder needs -o DIR")
    paths = files_under(args.input, leaving_out=args.output)
    shaders = {path for path in paths if is_shader(path, any_suffix=bool(args.stage))}
    for path in sorted(included_by(shaders, options["include_dirs"])):
        print(f"{path}: note: copied as written, since another shader includes it", file=sys.stderr)
        shaders.remove(path)
    status, results, failures, summaries = 0, {}, {}, {}
    for path in paths:
        name = os.path.relpath(path, args.input)
        try:
            if path in shaders:
                results[name] = _optimized(read_file(path), path, options)
                write_file(os.path.join(args.output, name), results[name].data)
                summaries[name] = _summary(results[name]) | inspect(results[name], args, sys.stdout, path)
            else:
                copy_file(path, os.path.join(args.output, name))
        except Exception as error:
            status, failures[name] = max(status, report(error, path)), str(error)
        gc.collect(0)  # much quicker now, while this shader's garbage is still in the processor's cache
    if args.json:
        print_json({"files": summaries, "errors": failures})
    if args.stats:
        print(f"shaders: {len(results)} done, {len(failures)} failed", file=sys.stderr)
        _print_totals(list(results.values()))
    return status


def _summary(result: Optimized) -> dict[str, object]:
    return {
        "rewritten": result.rewritten,
        "unchanged": result.unchanged,
        "left_as_written": len(result.notes),
        "notes": [note._asdict() for note in result.notes],
        "stats": result.stats._asdict(),
    }


def _print_totals(results: Sequence[Optimized]) -> None:
    stats = [result.stats for result in results]
    print_stats(
        Stats(
            cost_before=sum(x.cost_before for x in stats),
            cost_after=sum(x.cost_after for x in stats),
            nodes=max((x.nodes for x in stats), default=0),
            iterations=sum(x.iterations for x in stats),
            stop_reason=next((x.stop_reason for x in stats if x.stop_reason != "saturated"), "saturated"),
        )
    )
    causes = Counter(note.cause for result in results for note in result.notes)
    rewritten, unchanged = sum(len(x.rewritten) for x in results), sum(len(x.unchanged) for x in results)
    by_cause = f" ({', '.join(f'{count} {cause}' for cause, count in causes.items())})" if causes else ""
    print(
        f"functions: {rewritten} rewritten, {unchanged} unchanged,",
        f"{causes.total()} left as written{by_cause}",
        file=sys.stderr,
    )
