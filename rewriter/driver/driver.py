"""The driver: optimise what a format has read, write it back, and verify it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rewriter.algebra.rounds import optimise_dag
from rewriter.cost.dag import price_of
from rewriter.cost.pricing import Pricing, cost_in
from rewriter.ir.program import Function, Return
from rewriter.results import Optimized, Stats

# What only some runs need is imported where it is used, for a quick start.
if TYPE_CHECKING:
    from rewriter.driver.format import Format
    from rewriter.driver.settings import Settings
    from rewriter.explain.explainer import Explainer
    from rewriter.ir.node import Node


def optimise(format_: Format, settings: Settings) -> Optimized:
    """Optimise one input, and explain or verify the result if the settings ask for that."""
    explainer = _explainer(settings)
    match list(format_.unit.bodies.items()):
        case [(function, [Return(root)])] if settings.is_query and root:
            stats = _optimise_expression(format_, function, root, settings, explainer)
            rewritten, unchanged = [function.name], list[str]()
        case _:
            from rewriter.driver.functions import FunctionLoop

            loop = FunctionLoop(format_, settings, explainer)
            stats, rewritten, unchanged = loop.run(), loop.rewritten, loop.unchanged
    output, runs = format_.output(), None
    if settings.options.get("verify") and rewritten:
        from rewriter.driver.verify import verify

        runs = verify(format_.read_back(output, rewritten), settings)
    explanation = explainer.explanation() if explainer else None
    return Optimized(output.text, output.data, rewritten, unchanged, output.notes, stats, explanation, runs)


def _optimise_expression(
    format_: Format, function: Function, root: Node, settings: Settings, explainer: Explainer | None
) -> Stats:
    """Run the algebra alone: a query without statements gives the passes nothing to work on."""
    pricing, ranges = Pricing(settings.target), format_.unit.ranges
    dag, saving, search = optimise_dag([root], settings.algebra, pricing, ranges)
    if explainer:
        explainer.add_expression(dag, ranges)
    body = [Return(dag.roots[0])]
    if settings.witness:
        from rewriter.passes.pipeline import Stage

        settings.witness(function, [Stage("algebra", [Return(root)], body, dag, pricing, ranges)], True)
    if settings.dump_ir:
        from rewriter.driver.dump import dump_stage

        dump_stage(settings.dump_ir, function, "input", [Return(root)], [Return(root)])
        dump_stage(settings.dump_ir, function, "algebra", [Return(root)], body)
    format_.write(function, body, saving > 0)
    before = cost_in(price_of([root], settings.target))
    return Stats(before, round(before - saving, 6), *search)


def _explainer(settings: Settings) -> Explainer | None:
    if not settings.algebra.explains or settings.witness:
        return None
    from rewriter.explain.explainer import Explainer

    return Explainer(settings.mode)
