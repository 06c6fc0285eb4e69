"""Takes the functions of a SPIR-V module through the passes, and writes those that are still called."""

import sys
from collections import Counter
from collections.abc import Iterable
from graphlib import TopologicalSorter

from rewriter.analysis.ranges import Ranges
from rewriter.api.options import SpirvOptions
from rewriter.cost.block import Cost
from rewriter.driver.settings import assumed_ranges
from rewriter.errors import SourceError
from rewriter.explain import explainer_for
from rewriter.ir.marks import without_marks
from rewriter.ir.program import Block, Function
from rewriter.ir.skeleton import size_of
from rewriter.passes.inline import Inlining, inline
from rewriter.passes.pipeline import Pipeline
from rewriter.passes.settings import Settings
from rewriter.results import Note, Optimized, Stats
from rewriter.spirv.assemble import assemble
from rewriter.spirv.binary import decode
from rewriter.spirv.debug import DebugInfo, strip_debug
from rewriter.spirv.errors import Malformed
from rewriter.spirv.float_controls import FloatControls
from rewriter.spirv.grammar import GLSL_STD
from rewriter.spirv.instruction import Instruction
from rewriter.spirv.module import ANNOTATIONS, LINES, NAMES, Module
from rewriter.spirv.operations import NAN_AWARE
from rewriter.spirv.read.bodies import Body, read_bodies
from rewriter.spirv.read.program import Program
from rewriter.spirv.symbols import Defined
from rewriter.spirv.write.function import write_function
from rewriter.spirv.write.pool import Pool
from rewriter.spirv.write.selection import can_write
from rewriter.support.bailout import Bailout
from rewriter.support.source import Source, WordLocation

# A driver inlines every call, so growth costs only space. All are in the units of `size_of`.
LARGEST_CALLEE, MOST_GROWTH, MOST_MODULE_GROWTH = 2000, 20_000, 40_000
LARGEST_CALLEE_FOR_SIZE = 4
_FRAMES = 10_000  # the passes recurse on nesting, which inlining multiplies


def rewrite_module(data: bytes, filename: str, settings: Settings, options: SpirvOptions) -> Optimized:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
    try:
        header, instructions = decode(data)
        if options.latest_version and header.version > options.latest_version:
            versions = (*header.version, *options.latest_version)
            raise Malformed(
                "it is SPIR-V {}.{}, and the target environment ends at {}.{}".format(*versions), 1
            )
        module = Module(header, instructions, end=len(data) // 4)
        if options.strips_debug:
            strip_debug(module)
        result = _ModuleRewrite(Program(module), filename, settings, options).result()
    except Malformed as fault:
        raise SourceError(fault.message, WordLocation(filename, fault.word)) from None
    except Bailout as why:
        note = Note("", "unsupported", why.detail, filename, 0, 0, why.word)
        return Optimized("", data, [], [], [note], Stats(0, 0, 0, 0, "saturated"))
    if not (settings.verifies and result.rewritten):
        return result
    from rewriter.driver.verify import verify_module

    old, new = (_runnable(x, settings.mode) for x in (data, result.data))
    ranges = _assumed(old, options.assumptions, settings.mode)
    return result._replace(verified_runs=verify_module(old, new, ranges, filename, settings.mode))


def _runnable(data: bytes, mode: int) -> Program:
    program = Program(Module(*decode(data), end=len(data) // 4), splits_blocks=False)
    for function, read in read_bodies(program, mode).items():
        function.body = read.block if isinstance(read, Body) else None
    return program


class _ModuleRewrite:
    def __init__(self, program: Program, filename: str, settings: Settings, options: SpirvOptions) -> None:
        self._program, self._module, self._filename = program, program.module, filename
        self._pool = Pool(program.module, program.types)
        self._notes: dict[int, Note] = {}  # by function
        self._rewritten: list[str] = []
        self._unchanged: list[str] = []
        self._debug: dict[Function, DebugInfo] = {}
        entries = [entry.function for entry in self._module.entry_points]
        self._roots, self._explainer = program.roots(), explainer_for(settings)
        self._live = [program.functions[id_] for id_ in program.reached_from(self._roots)]
        instructions = [x for function in self._live for x in function.instructions]
        names = {self._module.extended_name(x, GLSL_STD) for x in instructions}
        self._is_nan_aware = not names.isdisjoint(NAN_AWARE.values())
        calls = Counter(x.operands[0] for x in instructions if x.name == "FunctionCall")
        self._room = MOST_MODULE_GROWTH
        self._inlining = Inlining(
            lambda callee: isinstance(callee, Defined) and not callee.forbids_inlining,
            LARGEST_CALLEE_FOR_SIZE if options.for_size else LARGEST_CALLEE,
            MOST_GROWTH,
            called_once={x for x in self._live if calls[x.id] == 1},
            breaks_out=True,
        )
        # What the passes make of a branch may end up under any entry point.
        mode = FloatControls(self._module, entries, settings.mode).strictest
        self._pipeline = Pipeline(settings._replace(mode=mode), _assumed(program, options.assumptions, mode))
        self._prepare(self._bodies(settings.mode))

    def result(self) -> Optimized:
        functions, costs = self._program.functions, self._pipeline.costs
        before: dict[Function, Cost] = {x: costs.of(x.body) for x in self._live if x.body is not None}
        after: dict[Function, Cost] = {}
        pending = list(self._roots)
        for id_ in pending:  # which grows as it is read
            if (function := functions[id_]) in before:
                after[function] = self._rewrite(function, before[function])
            pending += [
                x for x in self._program.functions_in(self._module.functions[id_]) if x not in pending
            ]
        stats = Stats(self._total(before), self._total(after), *self._pipeline.stats)
        notes = [self._notes[id_] for id_ in pending if id_ in self._notes]
        explanation = self._explainer.explanation() if self._explainer else None
        return Optimized(
            "", assemble(self._module), self._rewritten, self._unchanged, notes, stats, explanation
        )

    def _bodies(self, permitted: int) -> dict[Function, Block]:
        bodies: dict[Function, Block] = {}
        marked_as = self._filename if self._explainer else None
        for function, read in read_bodies(self._program, permitted, marked_as).items():
            if isinstance(read, Bailout):
                self._leave(function, read)
            else:
                bodies[function], self._debug[function] = read
        return bodies

    def _prepare(self, bodies: dict[Function, Block]) -> None:
        """A function that could not be read may hold a NaN test, a hash or a precise operation."""
        unread = [function for function in self._live if function not in bodies]
        for function in unread:
            function.inspects_arguments = True
            for callee in self._program.callees[function.id]:
                self._program.functions[callee].is_inspected = True
        marks = {name for decorations in self._module.all_decorations() for name in decorations}
        self._pipeline.prepare(bodies, all_precise=bool(unread and marks & {"NoContraction", "Invariant"}))

    def _rewrite(self, function: Defined, as_written: Cost) -> Cost:
        """Returns the cost of the body that the output has."""
        assert function.body is not None
        pipeline, module = self._pipeline, self._module
        try:
            inlined = self._inlined(function.body)
            best = pipeline.optimised(function, can_write, inlined)
            written = write_function(
                function, without_marks(best.body), self._debug[function], self._pool, self._is_nan_aware
            )
        except Bailout as why:
            self._leave(function, why)
            return as_written
        is_cheaper = best.cost.own < as_written.own or best.moves_position or inlined is not function.body
        if not is_cheaper and _size(written.instructions) >= _size(function.instructions):
            self._unchanged.append(function.name)
            return as_written
        module.functions[function.id] = written.instructions
        module.sections[NAMES] += written.names
        module.sections[ANNOTATIONS] += written.annotations
        self._rewritten.append(function.name)
        if self._explainer:
            self._explainer.add_function(function.name, best.stages)
        return best.cost

    def _inlined(self, body: Block) -> Block:
        """The functions share one allowance, or a long chain of them would each grow to the limit."""
        inlined = inline(body, self._inlining._replace(most_growth=min(self._room, MOST_GROWTH)))
        self._room = max(self._room - size_of(inlined) + size_of(body), 0)
        return inlined

    def _leave(self, function: Defined, why: Bailout) -> None:
        word = function.instructions[0].word if why.word is None else why.word
        self._notes[function.id] = Note(function.name, "unsupported", why.detail, self._filename, 0, 0, word)

    def _total(self, costs: dict[Function, Cost]) -> float:
        totals: dict[Function, float] = {}
        for function in TopologicalSorter({x: cost.calls for x, cost in costs.items()}).static_order():
            totals[function] = costs[function].total(totals) if function in costs else 0
        return round(sum(totals.get(self._program.functions[id_], 0) for id_ in self._roots), 6)


def _assumed(program: Program, assumptions: list[Source], mode: int) -> Ranges:
    if not assumptions:
        return Ranges()
    from rewriter.glsl.read.assumed import read_conditions_on

    return assumed_ranges(read_conditions_on(program.named_inputs(), assumptions, mode), assumptions)


def _size(instructions: Iterable[Instruction]) -> int:
    return sum(x.name not in LINES for x in instructions)
