"""Global-to-local conversion: makes a private global a local of the entry point, if no callee touches it.

    float w[2]; void main() { w[0] = a; color = w[0]; }   ->   void main() { float w[2]; w[0] = a; ... }

SROA and mem2reg then treat it like any other. One that they could not take apart stays a global.
"""

from rewriter.ir.places import is_dynamic, variable_of
from rewriter.ir.program import LOCAL, PRIVATE, Block, Call, Store, Variable
from rewriter.ir.skeleton import places_of, walk
from rewriter.passes.clone import Relocator


def localise(block: Block) -> Block:
    """Turn the private globals that only this entry point uses into locals, or return the same block."""
    used: dict[Variable, None] = {}
    escaping: set[Variable] = set()
    for statement in walk(block):
        if isinstance(statement, Call):
            if statement.callee.effects.is_unknown:
                return block
            escaping |= statement.callee.effects.reads | statement.callee.effects.writes
        for place in places_of(statement):
            used[variable_of(place)] = None
            if is_dynamic(place) or isinstance(statement, Call):
                escaping.add(variable_of(place))
    private = [x for x in used if x.storage == PRIVATE and x not in escaping and not x.is_precise]
    initial = {variable: variable.initial for variable in private if variable.initial}
    if not initial:
        return block
    locals_ = {variable: variable.version(LOCAL).leaf for variable in initial}
    return [
        *(Store(locals_[x], value) for x, value in initial.items()),
        *Relocator(locals_).block(block),
    ]
