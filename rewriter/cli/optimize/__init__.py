"""`rewriter optimize`."""

import argparse
import gc
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from typing import cast

from rewriter.api.batch.many import Batch
from rewriter.api.options import Options, Setup, load_setup
from rewriter.cli.arguments import inspection_options, optimiser_options, shader_options
from rewriter.cli.optimize.arguments import SUMMARY, parse_arguments
from rewriter.cli.optimize.delivery import Delivery
from rewriter.cli.optimize.plan import STANDARD_STREAM, Plan, plan_for
from rewriter.cli.optimize.progress import Progress
from rewriter.cli.streams import forgive
from rewriter.support.files import read_file, read_standard_input

__all__ = ["SUMMARY", "run"]


def run(argv: Sequence[str]) -> int:
    args = parse_arguments(argv)
    setup, plan = _setup(args), plan_for(args)
    if args.output not in (None, STANDARD_STREAM) or args.in_place or args.check or args.report:
        forgive("stdout", BrokenPipeError)  # so that every file is still written or checked
    read = (lambda _: read_standard_input()) if STANDARD_STREAM in args.inputs else read_file
    delivery = Delivery(args, plan)
    with _executor(args, plan) as executor:
        delivery.copy_other_files()
        with Progress(list(plan.shaders), is_shown=plan.is_batch and not args.quiet) as progress:
            for outcome in Batch(setup, executor, args.cache).outcomes(plan.shaders, read):
                with progress.step():
                    delivery.deliver(outcome)
                gc.collect(0)  # much quicker now, while this shader's garbage is in the processor's cache
    return delivery.finish()


def _setup(args: argparse.Namespace) -> Setup:
    options = optimiser_options(args) | shader_options(args) | inspection_options(args)
    options |= {"strip_debug": args.strip_debug, "target_env": args.target_env}
    options["explain"] |= args.report is not None
    return load_setup(cast(Options, options))._replace(settles=args.in_place or args.diff)


def _executor(args: argparse.Namespace, plan: Plan) -> AbstractContextManager[Executor | None]:
    if args.scheduler is not None:
        from rewriter.cli.optimize.cluster import cluster_at

        return cluster_at(args.scheduler)
    if args.jobs == 1 or len(plan.shaders) < 2:
        return nullcontext()
    from rewriter.api.batch.workers import Workers, usable_cores

    count = args.jobs or usable_cores()
    return Workers(count) if count > 1 else nullcontext()
