"""Makes a private global into a local of the entry point, once nothing that it calls can touch it.

    float w[2]; void main() { w[0] = a; color = w[0]; }   ->   void main() { float w[2]; w[0] = a; ... }

Splitting and promotion then treat it like any other. One that they could not take apart stays a global.
"""

from rewriter.ir.places import is_dynamic, variable_of
from rewriter.ir.program import LOCAL, PRIVATE, Block, Call, Store, Variable
from rewriter.ir.skeleton import places_of, walk
from rewriter.passes.clone import Relocator


def localise(block: Block) -> Block:
    used: dict[Variable, None] = {}
    pinned: set[Variable] = set()
    for statement in walk(block):
        if isinstance(statement, Call):
            if statement.callee.effects.is_unknown:
                return block
            pinned |= statement.callee.effects.reads | statement.callee.effects.writes
        for place in places_of(statement):
            used[variable_of(place)] = None
            if is_dynamic(place) or isinstance(statement, Call):
                pinned.add(variable_of(place))
    private = [x for x in used if x.storage == PRIVATE and x not in pinned and not x.is_precise]
    initial = {variable: variable.initial for variable in private if variable.initial}
    if not initial:
        return block
    locals_ = {variable: variable.version(LOCAL).leaf for variable in initial}
    return [
        *(Store(locals_[x], value) for x, value in initial.items()),
        *Relocator(locals_).block(block),
    ]
