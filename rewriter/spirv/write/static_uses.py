"""Restores each use that matters by its mere presence, if the passes have removed the last of its kind.

Any use of SampleId makes a fragment shader run for each sample, and any write of FragDepth replaces depth.
"""

from collections.abc import Iterable, Iterator

from rewriter.ir.aggregates import part, zero
from rewriter.ir.node import filled
from rewriter.ir.places import base_of
from rewriter.ir.program import Block, Call, If, Load, Statement, Store, result
from rewriter.ir.skeleton import walk
from rewriter.ir.types import BOOL
from rewriter.spirv.instruction import Instruction
from rewriter.spirv.module import DECLARATIONS, Module
from rewriter.spirv.static_use import uses_made
from rewriter.spirv.symbols import ModuleFunction


def lost_uses(
    function: ModuleFunction, body: Block, written: Iterable[Instruction], module: Module
) -> Iterator[Statement]:
    """Yield a statement for each static use that a function's new instructions and its callees now lack.

    It changes nothing: it is a dead load, or a store that never runs.
    """
    if not function.static_uses:
        return
    callees = (x.callee for x in walk(body) if isinstance(x, Call))
    made = {x for callee in callees if isinstance(callee, ModuleFunction) for x in callee.static_uses}
    made |= uses_made(function.static_uses, written, module.sections[DECLARATIONS])
    for place in (x.place for x in function.static_uses if x not in made):
        while place.type.members:
            place = part(place, 0)
        if base_of(place).detail.storage_class == "Input":
            yield Load(result(place.type), place)
        else:
            yield If(filled(BOOL, False), [Store(place, zero(place.type))], [])
