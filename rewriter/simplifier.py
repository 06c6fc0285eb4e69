"""`rewriter.simplify`: a question is the smallest program."""

from collections.abc import Iterable

from rewriter.algebra.rounds import Effort, improve
from rewriter.egraph.extract import price_of
from rewriter.egraph.options import Pricing, cost_in
from rewriter.errors import SourceError
from rewriter.glsl.left_alone import LeftAlone
from rewriter.glsl.read.question import read_question
from rewriter.glsl.type_names import type_name
from rewriter.glsl.write.body import write_body
from rewriter.glsl.write.surroundings import Surroundings
from rewriter.ir.program import Block, Function, Return
from rewriter.ir.ranges import Ranges
from rewriter.ir.skeleton import may_return
from rewriter.results import Simplified, Stats
from rewriter.settings import ONE_AT_A_TIME, Path, Settings, assumed_ranges, listed, load_settings
from rewriter.source import Source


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
    filename: str = "<text>",
) -> Simplified:
    """The cheapest form found of a GLSL expression, which declarations and statements may precede.

    >>> simplify("max(max(3, a), max(b, 2))").text
    'max(max(3.0, a), b)'

    docs/api.md describes the options. Bad input raises a subclass of `RewriterError`.
    """
    with ONE_AT_A_TIME:
        settings = load_settings(exact, keep, target, rules, default_rules, disable)
        source, conditions = Source(filename, text), [Source("<assume>", x) for x in listed(assume)]
        function, assumptions, dialect = read_question(source, conditions, settings.mode)
        body, before, after, effort = _optimised(function, settings, assumed_ranges(assumptions, conditions))
        if not may_return(body):
            raise SourceError("the last expression is never reached", source.at(0))
        try:
            lines = write_body(body, Surroundings(dialect, function.parameters, is_function=False))
        except LeftAlone as why:
            raise SourceError(why.fault, source.at(0)) from None
    return Simplified(
        text="\n".join(lines),
        expression=lines[-1],
        type=type_name(function.returns.type),
        inputs={variable.name: type_name(variable.type) for variable in function.parameters},
        stats=Stats(before, after, *effort),
    )


def _optimised(function: Function, settings: Settings, ranges: Ranges) -> tuple[Block, float, float, Effort]:
    """A new body, with the cost before and after."""
    match function.body:
        case [Return(root)] if root:  # with no skeleton to work on, the passes need not even be imported
            dag, saving, effort = improve([root], settings.rulebook, Pricing(settings.target), ranges)
            before = cost_in(price_of([root], settings.target))
            return [Return(dag.roots[0])], before, round(before - saving, 6), effort
    from rewriter.passes.pipeline import Pipeline

    pipeline = Pipeline(settings, ranges)
    written = function.body or []
    pipeline.prepare({function: written})
    tidied = function.body or []
    best = pipeline.optimised(function, tidied, lambda _: True)
    return (
        best.body,
        pipeline.costing.as_written(written, tidied).total({}),
        best.cost.total({}),
        pipeline.effort,
    )
