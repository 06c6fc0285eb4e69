"""The loop over a program's functions: inline, optimise, and keep each body that gains."""

from collections.abc import Iterable, Mapping
from functools import partial
from graphlib import TopologicalSorter
from typing import TYPE_CHECKING

from rewriter.analysis.positions import held_position
from rewriter.cost.block import Cost
from rewriter.driver.format import Format
from rewriter.driver.settings import Settings
from rewriter.ir.marks import without_marks
from rewriter.ir.node import ROUNDING
from rewriter.ir.program import Block, Function
from rewriter.ir.skeleton import size_of
from rewriter.passes.inline import inline
from rewriter.passes.pipeline import Candidate, Pipeline
from rewriter.results import POSITION, Stats
from rewriter.support.bailout import Bailout

if TYPE_CHECKING:
    from rewriter.explain.explainer import Explainer
    from rewriter.passes.approximate import Approximated


class FunctionLoop:
    """One run of the passes over all the functions of one input."""

    def __init__(self, format_: Format, settings: Settings, explainer: "Explainer | None") -> None:
        self.rewritten: list[str] = []
        self.unchanged: list[str] = []
        self.position_key = ""  # names each written body that moved the position, and which candidate it was
        self.approximated: list[tuple[Function, Approximated]] = []
        self._format, self._explainer, self._witness = format_, explainer, settings.witness
        self._variant = settings.variant
        self._growth = 0  # by inlining, in all functions, or each link of a long chain would hit the limit
        observer = None
        if settings.dump_ir:
            from rewriter.driver.dump import dump_stage

            observer = partial(dump_stage, settings.dump_ir)
        unit = format_.unit
        self._pipeline = Pipeline(
            settings.algebra,
            settings.target,
            unit.mode,
            unit.ranges,
            observer,
            settings.variant,
            settings.is_query,
        )

    def run(self) -> Stats:
        """Optimise each function, and return the cost of the entry points before and after."""
        unit, costs = self._format.unit, self._pipeline.costs
        functions = self._pipeline.prepare(unit.bodies, unit.all_precise)
        self._check_position({function: function.body or () for function in functions})
        before = {function: self._cost_as_given(function) for function in functions}
        after = dict(before)
        for function in self._format.worklist(functions):
            if function not in unit.read_only:
                after[function] = self._rewrite(function, before[function])
            if self._format.is_source:  # a caller then weighs the call against inlining it
                costs.callees[function] = after[function].total(costs.callees)
        called = {callee for cost in before.values() for callee in cost.calls}
        entry_points = unit.entry_points or [function for function in functions if function not in called]
        return Stats(_total(before, entry_points), _total(after, entry_points), *self._pipeline.stats)

    def _check_position(self, bodies: Mapping[Function, Block]) -> None:
        if self._format.unit.mode & ROUNDING and (held := held_position(bodies)):
            function, output = held
            which = f"'{output.name}'" if output.name else "an output"
            self._format.remark(
                function,
                POSITION,
                f"the position shares a value with {which}, which is invariant or precise, so it may differ "
                "from that of a depth-only shader; make the position invariant in both",
            )

    def _cost_as_given(self, function: Function) -> Cost:
        costs, cleaned = self._pipeline.costs, function.body or ()
        if self._format.is_source:
            return costs.as_written(without_marks(self._format.unit.bodies[function]), cleaned)
        return costs.of(cleaned)

    def _rewrite(self, function: Function, given: Cost) -> Cost:
        """Write the best candidate that the format takes, and return the cost of the output's body."""
        if not self._variant.rewrites:
            self.unchanged.append(function.name)
            return given
        format_, callees, bailout = self._format, self._pipeline.costs.callees, None
        inlined = self._inlined(function)
        must_inline = inlined is not function.body and not format_.is_source
        candidates = self._candidates(function, inlined)
        for candidate in candidates:
            is_cheaper = candidate.cost.total(callees) < given.total(callees)
            is_gain = is_cheaper or candidate.moves_position or candidate.is_specialised or must_inline
            try:
                if not format_.write(function, without_marks(candidate.body), is_gain):
                    continue
            except Bailout as why:
                bailout = why
                continue
            self.rewritten.append(function.name)
            if candidate.moves_position:
                self.position_key += f"{function.name} {candidates.index(candidate)};"
            if candidate.approximated:
                self.approximated.append((function, candidate.approximated))
            if self._explainer:
                format_.explain(self._explainer, function, candidate.stages)
            if self._witness:
                self._witness(function, candidate.stages, True)
            return candidate.cost
        if self._witness:
            self._witness(function, candidates[-1].stages, False)
        if bailout:
            format_.leave(function, bailout)
        else:
            self.unchanged.append(function.name)
        return given

    def _candidates(self, function: Function, inlined: Block) -> list[Candidate]:
        can_write = self._format.can_write(function)
        if self._format.is_source:
            return self._pipeline.candidates(function, can_write, inlined)
        return [self._pipeline.optimised(function, can_write, inlined)]

    def _inlined(self, function: Function) -> Block:
        body, limits = function.body, self._format.inlining(function, self._growth)
        assert body is not None
        if limits is None:
            return body
        inlined = inline(body, limits)
        self._growth += size_of(inlined) - size_of(body)
        return inlined


def _total(costs: Mapping[Function, Cost], entry_points: Iterable[Function]) -> float:
    """The cost of running each entry point once, with all that it calls."""
    totals: dict[Function, float] = {}
    for function in TopologicalSorter({x: cost.calls for x, cost in costs.items()}).static_order():
        totals[function] = costs[function].total(totals) if function in costs else 0
    return round(sum(totals.get(function, 0) for function in entry_points), 6)
