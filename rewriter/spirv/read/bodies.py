"""Reads the reachable functions, each under the float controls of its callers."""

from typing import NamedTuple

from rewriter.ir.marks import Origin, with_marks
from rewriter.ir.program import Block
from rewriter.spirv.debug import DebugInfo, source_line
from rewriter.spirv.float_controls import FloatControls
from rewriter.spirv.read.program import Program
from rewriter.spirv.read.structure import FunctionReader
from rewriter.spirv.symbols import ModuleFunction
from rewriter.support.bailout import Bailout


class Body(NamedTuple):
    """A function's statements as IR, with its debug information."""

    block: Block
    debug: DebugInfo


def read_bodies(
    program: Program, permitted: int, marked_as: str | None = None
) -> dict[ModuleFunction, Body | Bailout]:
    """Read each reachable function into a `Body`, or into the `Bailout` that says why it cannot be.

    With `marked_as`, the name of the module's file, statements are marked with their origins.
    """
    module = program.module
    reached = {x.function: set(program.reached_from([x.function])) for x in module.entry_points}
    bodies: dict[ModuleFunction, Body | Bailout] = {}
    for function in map(program.functions.__getitem__, program.reached_from(program.roots())):
        callers = [entry for entry, functions in reached.items() if function.id in functions]
        try:
            if function.has_blocks:
                reader = FunctionReader(program, function, FloatControls(module, callers, permitted))
                block = reader.body()
                bodies[function] = Body(
                    _marked(block, reader, marked_as) if marked_as else block, reader.debug
                )
        except Bailout as why:
            bodies[function] = why
    return bodies


def _marked(block: Block, reader: FunctionReader, filename: str) -> Block:
    lines = ((x, source_line(location, reader.module), word) for x, location, word in reader.starts)
    return with_marks(
        block, [(x, Origin(*line) if line else Origin(filename, None, word)) for x, line, word in lines]
    )
