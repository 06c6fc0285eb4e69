"""Restores the last use of a variable that matters by its mere presence, if the passes have removed it.

Any use of SampleId makes a fragment shader run for each sample, and any write of FragDepth replaces depth.
"""

from collections.abc import Iterable, Iterator

from rewriter.ir.aggregates import part, zero
from rewriter.ir.node import filled
from rewriter.ir.program import Block, Call, If, Load, Statement, Store, result
from rewriter.ir.skeleton import walk
from rewriter.ir.types import BOOL
from rewriter.spirv.instruction import Instruction
from rewriter.spirv.symbols import ModuleFunction


def lost_uses(function: ModuleFunction, body: Block, written: Iterable[Instruction]) -> Iterator[Statement]:
    """Yield a statement for each static use that a function's new instructions and its callees now lack.

    It changes nothing: it is a dead load, or a store that never runs.
    """
    if not function.static_uses:
        return
    callees = (x.callee for x in walk(body) if isinstance(x, Call))
    used = {x.id for callee in callees if isinstance(callee, ModuleFunction) for x in callee.static_uses}
    used.update(id_ for instruction in written for id_ in instruction.mentions())
    for variable in (x for x in function.static_uses if x.id not in used):
        place = variable.leaf
        while place.type.members:
            place = part(place, 0)
        if variable.storage_class == "Input":
            yield Load(result(place.type), place)
        else:
            yield If(filled(BOOL, False), [Store(place, zero(place.type))], [])
