"""A SPIR-V module. The functions that are still called get new instructions, and keep their ids."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from rewriter.analysis.ranges import Ranges
from rewriter.driver.assumed import as_options, assumed_ranges
from rewriter.driver.driver import optimise
from rewriter.driver.format import Format, Output, Unit
from rewriter.driver.settings import Settings
from rewriter.driver.specialised import specialisation_for
from rewriter.errors import SourceError
from rewriter.ir.node import Node
from rewriter.ir.program import Block, Function, Variable
from rewriter.passes.inline import Inlining
from rewriter.results import Note, Optimized, Stats
from rewriter.spirv.assemble import assemble
from rewriter.spirv.binary import decode
from rewriter.spirv.debug import DebugInfo, strip_debug
from rewriter.spirv.environments import LATEST_VERSIONS
from rewriter.spirv.errors import Malformed
from rewriter.spirv.float_controls import FloatControls
from rewriter.spirv.grammar import GLSL_STD
from rewriter.spirv.instruction import Instruction
from rewriter.spirv.module import ANNOTATIONS, LINES, NAMES, Module
from rewriter.spirv.operations import NAN_AWARE
from rewriter.spirv.read.bodies import Body, read_bodies
from rewriter.spirv.read.program import Program
from rewriter.spirv.symbols import ModuleFunction, ModuleVariable, OpaqueInstruction
from rewriter.spirv.write.function import write_function
from rewriter.spirv.write.pool import Pool
from rewriter.spirv.write.selection import can_write
from rewriter.support.bailout import Bailout
from rewriter.support.source import WordLocation

if TYPE_CHECKING:
    from rewriter.driver.verify import FunctionPair

# A driver inlines every call, so growth costs only space. All are in the units of `size_of`.
LARGEST_CALLEE, MOST_GROWTH, MOST_MODULE_GROWTH = 2000, 20_000, 40_000
LARGEST_CALLEE_FOR_SIZE = 4
LEAST_SHRINKING = 16  # without a gain, a new body must be shorter by one part in so many


def optimise_module(data: bytes, filename: str, settings: Settings) -> Optimized:
    """Optimise a module, with its errors located. One that cannot be taken apart comes back with a note."""
    try:
        return optimise(SpirvFormat(data, filename, settings), settings)
    except Malformed as error:
        raise SourceError(error.message, WordLocation(filename, error.word)) from None
    except Bailout as why:
        if specialisation_for(settings, filename):  # as it is, it would run with other values
            message = f"the module cannot be specialised: {why.detail}"
            raise SourceError(message, WordLocation(filename, why.word or 0)) from None
        note = Note("", why.cause, why.detail, filename, 0, 0, why.word)
        unapplied = tuple(_assumed({}, settings, settings.mode)[1])
        return Optimized("", data, [], [], [note], Stats(0, 0, 0, 0, "saturated"), unapplied=unapplied)


class SpirvFormat(Format):
    """One SPIR-V module."""

    is_source = False

    def __init__(self, data: bytes, filename: str, settings: Settings) -> None:
        self._data, self._filename, self._settings = data, filename, settings
        self._module = module = _read_module(data, settings.options.get("target_env"))
        unset = self._specialise(module)
        if settings.options.get("strip_debug"):
            strip_debug(module)
        self._program = program = Program(module)
        self._pool = Pool(module, program.types)
        self._notes: dict[int, Note] = {}  # by function
        self._remarks: list[Note] = []
        self._debug: dict[Function, DebugInfo] = {}
        self._reached = list(program.roots())  # the functions that the output still calls, so far
        live = [program.functions[id_] for id_ in program.reached_from(self._reached)]
        instructions = [x for function in live for x in function.instructions]
        names = {module.extended_name(x, GLSL_STD) for x in instructions}
        self._is_nan_aware = not names.isdisjoint(NAN_AWARE.values())
        calls = Counter(x.operands[0] for x in instructions if x.name == "FunctionCall")
        self._called_once = {function for function in live if calls[function.id] == 1}
        # What the passes make of a branch may end up under any entry point.
        mode = FloatControls(module, [x.function for x in module.entry_points], settings.mode).strictest
        ranges, unassumed = self._assumed(program, mode)
        bodies, self._unapplied = self._read_bodies(), unassumed + unset
        all_precise = self._guard_unread([function for function in live if function not in bodies])
        self.unit = Unit(bodies, ranges, mode, [program.functions[id_] for id_ in self._reached], all_precise)

    def worklist(self, callees_first: Sequence[Function]) -> Iterator[Function]:
        program = self._program
        for id_ in self._reached:  # which grows as it is read
            if program.functions[id_] in self.unit.bodies:
                yield program.functions[id_]
            called = program.functions_in(self._module.functions[id_])
            self._reached += [x for x in called if x not in self._reached]

    def inlining(self, function: Function, growth: int) -> Inlining:
        return Inlining(
            lambda callee: isinstance(callee, ModuleFunction) and not callee.forbids_inlining,
            LARGEST_CALLEE_FOR_SIZE if self._settings.options.get("target") == "size" else LARGEST_CALLEE,
            min(max(MOST_MODULE_GROWTH - growth, 0), MOST_GROWTH),
            self._called_once,
            breaks_out=True,
        )

    def can_write(self, function: Function) -> Callable[[Node], bool]:
        return can_write

    def write(self, function: Function, body: Block, is_gain: bool) -> bool:
        assert isinstance(function, ModuleFunction)
        debug, target = self._debug[function], self._settings.target
        written = write_function(function, body, debug, self._pool, self._is_nan_aware, target)
        size = _size(function.instructions)
        margin = 0 if "size" in self._settings.target.names else size // LEAST_SHRINKING
        if not is_gain and _size(written.instructions) >= size - margin:
            return False
        self._module.functions[function.id] = written.instructions
        self._module.sections[NAMES] += written.names
        self._module.sections[ANNOTATIONS] += written.annotations
        return True

    def leave(self, function: Function, why: Bailout) -> None:
        assert isinstance(function, ModuleFunction)
        word = function.instructions[0].word if why.word is None else why.word
        self._notes[function.id] = Note(function.name, why.cause, why.detail, self._filename, 0, 0, word)

    def remark(self, function: Function, cause: str, message: str) -> None:
        assert isinstance(function, ModuleFunction)
        word = function.instructions[0].word
        self._remarks.append(Note(function.name, cause, message, self._filename, 0, 0, word))

    def output(self) -> Output:
        notes = [self._notes[id_] for id_ in self._reached if id_ in self._notes]
        data = assemble(self._module)
        if not self._settings.variant.rewrites and data == assemble(_read_module(self._data)):
            data = self._data  # no option has changed it either, so even what is unused stays
        return Output("", data, notes + self._remarks, self._unapplied)

    def read_back(self, output: Output, rewritten: Sequence[str]) -> Iterator["FunctionPair"]:
        from rewriter.driver.verify import FunctionPair

        mode = self._settings.mode
        given = _read_module(self._data)
        self._specialise(given)
        old, new = (_runnable(module, mode) for module in (given, _read_module(output.data)))
        ranges, name_of = self._assumed(old, mode)[0], partial(_name_in, old.module)
        for before, after in ((old.functions[id_], function) for id_, function in new.functions.items()):
            if before.body is not None:
                location = WordLocation(self._filename, before.instructions[0].word)
                yield FunctionPair(before, None if after.body is None else after, ranges, location, name_of)

    def _read_bodies(self) -> dict[Function, Block]:
        bodies: dict[Function, Block] = {}
        marked_as = self._filename if self._settings.algebra.tracks_lines else None
        for function, read in read_bodies(self._program, self._settings.mode, marked_as).items():
            if isinstance(read, Bailout):
                self.leave(function, read)
            else:
                bodies[function], self._debug[function] = read
        return bodies

    def _guard_unread(self, unread: Sequence[ModuleFunction]) -> bool:
        """Such a function may hold a NaN test or a hash. Return whether it may hold a precise operation."""
        for function in unread:
            function.inspects_arguments = True
            for callee in self._program.callees[function.id]:
                self._program.functions[callee].is_inspected = True
        marks = {name for decorations in self._module.all_decorations() for name in decorations}
        return bool(unread and marks & {"NoContraction", "Invariant"})

    def _specialise(self, module: Module) -> list[str]:
        """Set and freeze the specialisation constants, as asked. Return the options that named none."""
        if not (asked := specialisation_for(self._settings, self._filename)):
            return []
        from rewriter.spirv.specialise import specialise

        specialise(module, *asked)
        return asked.unapplied

    def _assumed(self, program: Program, mode: int) -> tuple[Ranges, list[str]]:
        if not self._settings.assumptions:
            return Ranges(), []
        from rewriter.spirv.read.names import named_globals

        return _assumed(named_globals(program), self._settings, mode)


def _assumed(names: Mapping[str, Node], settings: Settings, mode: int) -> tuple[Ranges, list[str]]:
    """Return what is assumed of these globals, and the options that name others."""
    from rewriter.glsl.read.assumed import read_conditions_on

    conditions = read_conditions_on(names, settings.assumptions, mode)
    return assumed_ranges(conditions.nodes, settings.assumptions), as_options(conditions.unapplied)


def _read_module(data: bytes, environment: str | None = None) -> Module:
    header, instructions = decode(data)
    if environment and header.version > LATEST_VERSIONS[environment]:
        versions = (*header.version, *LATEST_VERSIONS[environment])
        raise Malformed("it is SPIR-V {}.{}, and the target environment ends at {}.{}".format(*versions), 1)
    return Module(header, instructions, end=len(data) // 4)


def _runnable(module: Module, mode: int) -> Program:
    program = Program(module, splits_blocks=False)
    for function, read in read_bodies(program, mode).items():
        function.body = read.block if isinstance(read, Body) else None
    return program


def _name_in(module: Module, named: Variable | Function) -> str:
    """A name that is the same before and after, since rewriting keeps every id that is seen here."""
    if isinstance(named, ModuleVariable):
        return f"{module.names.get(named.id, '')} %{named.id}".strip()
    if isinstance(named, ModuleFunction):
        return f"%{named.id}"
    if isinstance(named, OpaqueInstruction):
        return " ".join([named.name, *map(str, named.template.operands)])
    return named.name


def _size(instructions: Iterable[Instruction]) -> int:
    return sum(x.name not in LINES for x in instructions)
