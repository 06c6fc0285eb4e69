"""`rewriter optimize`."""

import argparse
import gc
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from rewriter import Outcome, optimize, optimize_many
from rewriter.cli.arguments import inspection_options, optimiser_options, shader_options
from rewriter.cli.optimize.arguments import SUMMARY, parse_arguments
from rewriter.cli.optimize.delivery import Delivery
from rewriter.cli.optimize.plan import STANDARD_STREAM, Plan, plan_for
from rewriter.cli.optimize.progress import Progress

__all__ = ["SUMMARY", "run"]


def run(argv: Sequence[str]) -> int:
    args = parse_arguments(argv)
    options = optimiser_options(args) | shader_options(args) | inspection_options(args)
    options |= {"strip_debug": args.strip_debug, "target_env": args.target_env}
    options["explain"] |= args.report is not None
    plan = plan_for(args)
    delivery = Delivery(args, plan)
    with _executor(args, plan) as executor:
        outcomes = _outcomes(plan, executor, args.cache, options)  # a faulty option ends the run here
        delivery.copy_other_files()
        with Progress(list(plan.shaders), is_shown=plan.is_batch and not args.quiet) as progress:
            for outcome in outcomes:
                with progress.step():
                    delivery.deliver(outcome)
                gc.collect(0)  # much quicker now, while this shader's garbage is in the processor's cache
    return delivery.finish()


def _outcomes(
    plan: Plan, executor: Executor | None, cache: bool, options: dict[str, Any]
) -> Iterator[Outcome]:
    if STANDARD_STREAM not in plan.shaders:
        return optimize_many(plan.shaders, executor=executor, cache=cache, **options)
    data = sys.stdin.buffer.read()
    return iter([Outcome(STANDARD_STREAM, optimize(data, filename="<stdin>", **options), original=data)])


def _executor(args: argparse.Namespace, plan: Plan) -> AbstractContextManager[Executor | None]:
    if args.scheduler is not None:
        from rewriter.batch.cluster import cluster_at

        return cluster_at(args.scheduler)
    if args.jobs == 1 or len(plan.shaders) < 2:
        return nullcontext()
    from rewriter.batch.workers import Workers, usable_cores

    count = args.jobs or usable_cores()
    return Workers(count) if count > 1 else nullcontext()
