"""`rewriter.simplify`: a question is the smallest program."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rewriter.algebra.rounds import improve
from rewriter.analysis.ranges import Ranges
from rewriter.cost.dag import price_of
from rewriter.cost.pricing import Pricing, cost_in
from rewriter.driver.settings import ONE_AT_A_TIME, Path, assumed_ranges, assumptions_in, load_settings
from rewriter.egraph.budget import budget_for
from rewriter.errors import SourceError
from rewriter.explain import explainer_for
from rewriter.glsl.read.query import check_returns, read_query
from rewriter.glsl.type_names import type_name
from rewriter.glsl.write.body import write_body
from rewriter.glsl.write.surroundings import Surroundings
from rewriter.ir.program import Block, Function, Return
from rewriter.passes.settings import Settings
from rewriter.results import Simplified, Stats
from rewriter.support.bailout import Bailout
from rewriter.support.source import Source

if TYPE_CHECKING:
    from rewriter.explain.explainer import Explainer


def simplify(
    text: str,
    *,
    exact: bool = False,
    keep: str | Iterable[str] = (),
    assume: str | Iterable[str] = (),
    target: Path = "scalar",
    rules: Path | Iterable[Path] = (),
    default_rules: bool = True,
    disable: Path | Iterable[Path] = (),
    effort: str = "normal",
    explain: bool = False,
    verify: bool = False,
    filename: str = "<text>",
) -> Simplified:
    """The cheapest form found of a GLSL expression, which declarations and statements may precede.

    >>> simplify("max(max(3, a), max(b, 2))").text
    'max(max(3.0, a), b)'

    docs/api.md describes the options. Bad input raises a subclass of `RewriterError`.
    """
    with ONE_AT_A_TIME:
        budget = budget_for(effort, is_query=True)
        settings = load_settings(exact, keep, target, rules, default_rules, disable, budget, explain, verify)
        source, conditions = Source(filename, text), assumptions_in(assume)
        function, assumptions, dialect = read_query(source, conditions, settings.mode)
        explainer = explainer_for(settings)
        surroundings = Surroundings(dialect, function.parameters, is_function=False)
        ranges = assumed_ranges(assumptions, conditions)
        body, stats = _optimised(function, settings, ranges, explainer, surroundings)
        check_returns(body, source)
        try:
            lines = write_body(body, surroundings)
        except Bailout as why:
            raise SourceError(why.error, source.at(0)) from None
        answer = Simplified(
            text="\n".join(lines),
            expression=lines[-1],
            type=type_name(function.returns.type),
            inputs={variable.name: type_name(variable.type) for variable in function.parameters},
            stats=stats,
            explanation=explainer.explanation() if explainer else None,
        )
        if not verify:
            return answer
        from rewriter.driver.verify import verify_question

        return answer._replace(
            verified_runs=verify_question(source, conditions, settings.mode, answer.text, body)
        )


def _optimised(
    function: Function,
    settings: Settings,
    ranges: Ranges,
    explainer: "Explainer | None",
    surroundings: Surroundings,
) -> tuple[Block, Stats]:
    match function.body:
        case [Return(root)] if root:  # with no skeleton to work on, the passes need not even be imported
            pricing = Pricing(settings.target)
            dag, saving, effort = improve([root], settings.algebra, pricing, ranges)
            if explainer:
                explainer.add_expression(dag, ranges)
            before = cost_in(price_of([root], settings.target))
            return [Return(dag.roots[0])], Stats(before, round(before - saving, 6), *effort)
    from rewriter.passes.pipeline import Pipeline

    pipeline, written = Pipeline(settings, ranges), function.body or []
    pipeline.prepare({function: written})
    before = pipeline.costs.as_written(written, function.body or []).total({})
    best = pipeline.optimised(function, lambda _: True)
    if explainer:
        explainer.add_statements(best.stages, surroundings)
    return best.body, Stats(before, best.cost.total({}), *pipeline.stats)
