"""Takes each function of a GLSL shader through the passes, and keeps the bodies that gain."""

from collections.abc import Mapping, Sequence
from functools import partial
from graphlib import CycleError

from rewriter.api.options import GlslOptions
from rewriter.cost.block import Cost
from rewriter.driver.detect import stage_of
from rewriter.driver.settings import assumed_ranges
from rewriter.errors import SourceError
from rewriter.explain import explainer_for
from rewriter.glsl.read.assumed import read_conditions
from rewriter.glsl.read.shader import Definition, Shader, Skipped
from rewriter.glsl.syntax.includes import Includes
from rewriter.glsl.write.body import write_body
from rewriter.glsl.write.file_context import FileContext
from rewriter.glsl.write.splice import Edit, body_edit, changes_nothing, macros_edit, spliced
from rewriter.ir.marks import Origin, with_marks, without_marks
from rewriter.ir.program import Block, Function
from rewriter.ir.skeleton import size_of
from rewriter.passes.inline import Inlining, inline
from rewriter.passes.pipeline import Pipeline
from rewriter.passes.settings import Settings
from rewriter.results import Note, Optimized, Stats
from rewriter.support.bailout import Bailout
from rewriter.support.source import Source, decode, encode_like, with_plain_line_ends

LARGEST_CALLEE, MOST_GROWTH = 400, 2000  # of inlining, which makes source harder to read
MOST_HELPER_GROWTH = 10_000  # in all the functions but the entry point, whether or not it is kept


def rewrite_shader(
    data: bytes, filename: str, settings: Settings, options: GlslOptions, includes: Includes
) -> Optimized:
    def read(text: str) -> Shader:
        stage = options.stage or stage_of(filename)
        source = Source(filename, with_plain_line_ends(text))
        return Shader(source, options.preprocessor(includes), stage, settings.mode)

    written = decode(data)
    if "\0" in written.rstrip("\0"):
        raise SourceError(f"'{filename}' is not GLSL text, nor SPIR-V")
    rewrite = _ShaderRewrite(read(written), settings, options.assumptions)
    text = spliced(written, rewrite.edits(options.defines, options.undefines))
    output = data if text == written else encode_like(text, data)
    result = Optimized(text, output, rewrite.rewritten, rewrite.unchanged, rewrite.notes, rewrite.stats)
    if settings.verifies and rewrite.rewritten:
        from rewriter.driver.verify import verify_shader

        runs = verify_shader(read(written), read(text), rewrite.rewritten, options.assumptions, settings.mode)
        result = result._replace(verified_runs=runs)
    return result._replace(explanation=rewrite.explainer.explanation()) if rewrite.explainer else result


def _with_lines(definition: Definition) -> Block:
    origins = [(x, Origin(token.source.name, token.location.line)) for x, token in definition.starts]
    return with_marks(definition.written, origins)


class _ShaderRewrite:
    def __init__(self, shader: Shader, settings: Settings, assumptions: Sequence[Source]) -> None:
        self.rewritten: list[str] = []
        self.unchanged: list[str] = []
        self._shader, self._context = shader, FileContext(shader)
        self._skipped = list(shader.skipped)
        self._edits: list[Edit] = []
        self._room = MOST_HELPER_GROWTH
        self._definitions = {definition.function: definition for definition in shader.definitions}
        self._pipeline = Pipeline(
            settings, assumed_ranges(read_conditions(assumptions, shader.lowering), assumptions)
        )
        bodies = {definition.function: definition.written for definition in shader.definitions}
        self.explainer = explainer_for(settings)
        marked = {x.function: _with_lines(x) for x in shader.definitions} if self.explainer else bodies
        try:
            functions = self._pipeline.prepare(marked, all_precise=shader.hides_precise_flows)
        except CycleError as cycle:
            name = self._definitions[cycle.args[1][0]].name
            raise name.error(f"'{name.text}' calls itself, which GLSL does not allow") from None
        written = {x: self._pipeline.costs.as_written(bodies[x], x.body or ()) for x in functions}
        before: dict[Function, float] = {}
        after = self._pipeline.costs.callees
        for function, cost in written.items():
            before[function] = cost.total(before)
            after[function] = self._rewrite(self._definitions[function], cost).total(after)
        called = {callee for cost in written.values() for callee in cost.calls}
        entries = [x for x in written if x.is_entry] or [x for x in written if x not in called]
        cost_before, cost_after = (round(sum(costs[x] for x in entries), 6) for costs in (before, after))
        self.stats = Stats(cost_before, cost_after, *self._pipeline.stats)

    @property
    def notes(self) -> list[Note]:
        return [
            Note(name.text, why.cause, why.detail, name.source.name, name.location.line, name.location.column)
            for name, why in sorted(self._skipped, key=lambda skipped: skipped.name.start)
        ]

    def edits(self, defines: Mapping[str, str], undefines: Sequence[str]) -> list[Edit]:
        source = self._shader.source
        own = (x for x in self._shader.preprocessor.directives if x.line[0].source is source)
        version = next((directive for directive in own if directive.words[0] == "version"), None)
        return [*self._edits, macros_edit(source.text, version, defines, undefines)]

    def _rewrite(self, definition: Definition, as_written: Cost) -> Cost:
        """Returns the cost of the body that the output has."""
        if definition.braces is None:
            return as_written
        function, callees, refusal = definition.function, self._pipeline.costs.callees, None
        can_write = self._context.can_write(definition)
        for candidate in self._pipeline.candidates(function, can_write, self._inlined(definition)):
            if candidate.cost.total(callees) >= as_written.total(callees) and not candidate.moves_position:
                continue
            try:
                lines = write_body(without_marks(candidate.body), self._context.surroundings(definition))
            except Bailout as why:
                refusal = why
                continue
            edit = body_edit(*definition.braces, lines, definition.directives)
            if changes_nothing(self._shader.source.text, edit):
                break
            self._edits.append(edit)
            self.rewritten.append(function.name)
            if self.explainer:
                self.explainer.add_function(function.name, candidate.stages)
            return candidate.cost
        if refusal:
            self._skipped.append(Skipped(definition.name, refusal))
        else:
            self.unchanged.append(function.name)
        return as_written

    def _inlined(self, definition: Definition) -> Block:
        """Helpers share one allowance, or each link of a long chain would optimise the others again."""
        body = definition.function.body
        assert body is not None
        room = MOST_GROWTH if definition.function.is_entry else min(self._room, MOST_GROWTH)
        inlined = inline(body, Inlining(partial(self._may_inline, definition), LARGEST_CALLEE, room))
        self._room -= size_of(inlined) - size_of(body)
        return inlined

    def _may_inline(self, caller: Definition, callee: Function) -> bool:
        """A prelude must not enter the output, and what the body needs must be declared by the caller."""
        definition = self._definitions[callee]
        return definition.position >= self._shader.prelude_end and definition.latest_use < caller.position
