"""Takes each function of a GLSL shader through the passes, and keeps the bodies that gain."""

from collections.abc import Mapping, Sequence
from functools import partial
from graphlib import CycleError

from rewriter.glsl.left_alone import LeftAlone
from rewriter.glsl.read.shader import Definition, Shader, Skipped
from rewriter.glsl.syntax.expressions import parse_whole_expression
from rewriter.glsl.write.body import write_body
from rewriter.glsl.write.file_context import FileContext
from rewriter.glsl.write.splice import Edit, body_edit, macros_edit, spliced
from rewriter.ir.node import Node
from rewriter.ir.program import Function
from rewriter.ir.types import BOOL
from rewriter.passes.cost import Cost
from rewriter.passes.pipeline import Pipeline
from rewriter.results import Note, Stats
from rewriter.settings import Settings, assumed_ranges
from rewriter.source import Source


class ShaderRewrite:
    def __init__(self, shader: Shader, settings: Settings, assumptions: Sequence[Source]) -> None:
        self.rewritten: list[str] = []
        self.unchanged: list[str] = []
        self._shader, self._context = shader, FileContext(shader)
        self._skipped = list(shader.skipped)
        self._edits: list[Edit] = []
        self._definitions = {definition.function: definition for definition in shader.definitions}
        self._pipeline = Pipeline(settings, assumed_ranges(self._lowered(assumptions), assumptions))
        bodies = {definition.function: definition.written for definition in shader.definitions}
        try:
            written = self._pipeline.prepare(bodies, all_precise=shader.hides_precise_flows)
        except CycleError as cycle:
            name = self._definitions[cycle.args[1][0]].name
            raise name.error(f"'{name.text}' calls itself, which GLSL does not allow") from None
        before: dict[Function, float] = {}
        after = self._pipeline.costing.callees
        for function, cost in written.items():
            before[function] = cost.total(before)
            after[function] = self._rewrite(self._definitions[function], cost).total(after)
        called = {callee for cost in written.values() for callee in cost.calls}
        entries = [x for x in written if x.name == "main"] or [x for x in written if x not in called]
        totals = (round(sum(costs[entry] for entry in entries), 6) for costs in (before, after))
        self.stats = Stats(next(totals), next(totals), *self._pipeline.effort)

    @property
    def notes(self) -> list[Note]:
        return [
            Note(name.text, why.cause, why.detail, name.source.name, name.location.line, name.location.column)
            for name, why in sorted(self._skipped, key=lambda skipped: skipped.name.start)
        ]

    def text(self, defines: Mapping[str, str], undefines: Sequence[str]) -> str:
        source = self._shader.source
        own = (x for x in self._shader.preprocessor.directives if x.line[0].source is source)
        version = next((directive for directive in own if directive.words[0] == "version"), None)
        return spliced(source.text, [*self._edits, macros_edit(source.text, version, defines, undefines)])

    def _lowered(self, assumptions: Sequence[Source]) -> list[Node]:
        lowering, conditions = self._shader.lowering, []
        for expression in map(parse_whole_expression, assumptions):
            # One set of options may serve many shaders, so a condition may be about names that this lacks.
            if all(isinstance(self._shader.scope.find(name), Node) for name in expression.names().values()):
                try:
                    conditions.append(lowering.as_type(expression, lowering.value(expression), BOOL))
                except LeftAlone as why:
                    raise expression.token.error(why.detail) from None
        return conditions

    def _rewrite(self, definition: Definition, as_written: Cost) -> Cost:
        """Returns the cost of the body that the output has."""
        if definition.braces is None:
            return as_written
        function, callees, refusal = definition.function, self._pipeline.costing.callees, None
        may_inline = partial(self._may_inline, definition)
        for candidate in self._pipeline.candidates(function, may_inline, self._context.can_write(definition)):
            if candidate.cost.total(callees) >= as_written.total(callees) and not candidate.moves_position:
                continue
            try:
                lines = write_body(candidate.body, self._context.surroundings(definition))
            except LeftAlone as why:
                refusal = why
                continue
            self._edits.append(body_edit(*definition.braces, lines, definition.directives))
            self.rewritten.append(function.name)
            return candidate.cost
        if refusal:
            self._skipped.append(Skipped(definition.name, refusal))
        else:
            self.unchanged.append(function.name)
        return as_written

    def _may_inline(self, caller: Definition, callee: Function) -> bool:
        """A prelude must not enter the output, and what the body needs must be declared by the caller."""
        definition = self._definitions[callee]
        return definition.position >= self._shader.prelude_end and definition.latest_use < caller.position
