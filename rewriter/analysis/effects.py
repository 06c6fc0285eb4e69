"""Side-effect (mod/ref) analysis: what calling a function may read, write and do."""

from collections.abc import Mapping
from graphlib import TopologicalSorter

from rewriter.ir.node import postorder
from rewriter.ir.operator import VARIABLE
from rewriter.ir.places import variable_of
from rewriter.ir.program import (
    INPUT,
    LOCAL,
    OUT_PARAMETER,
    Block,
    Call,
    Effects,
    Function,
    Load,
    Statement,
    Store,
    Variable,
)
from rewriter.ir.skeleton import places_of, walk, written_places


def callees_first(bodies: Mapping[Function, Block]) -> list[Function]:
    """Return the functions in bottom-up order of the call graph.

    Raises `CycleError` for recursion, which no shading language allows.
    """
    calls = {caller: [x.callee for x in walk(body) if isinstance(x, Call)] for caller, body in bodies.items()}
    return [function for function in TopologicalSorter(calls).static_order() if function in bodies]


def reads_volatile(statement: Statement) -> bool:
    """Whether the statement itself reads volatile memory, with a load or through an image's handle."""
    if isinstance(statement, Call) and statement.callee.effects.observes:
        handles = postorder(arg for arg in statement.args if arg.type.innermost.kind == "opaque")
        return any(node.op is VARIABLE and node.detail.is_volatile for node in handles)
    return isinstance(statement, Load) and variable_of(statement.place).is_volatile


def effects_of(body: Block) -> Effects:
    """Return the effects of a body that its caller can see. Those of its callees must be known already."""
    reads: set[Variable] = set()
    writes: set[Variable] = set()
    called = [statement.callee.effects for statement in walk(body) if isinstance(statement, Call)]
    for statement in walk(body):
        writes.update(map(variable_of, written_places(statement)))
        if not isinstance(statement, Store):
            reads.update(map(variable_of, places_of(statement)))

    def outside(variables: set[Variable]) -> frozenset[Variable]:
        return frozenset(x for x in variables if x.storage not in (LOCAL, OUT_PARAMETER, INPUT))

    return Effects(
        reads=outside(reads.union(*(effects.reads for effects in called))),
        writes=outside(writes.union(*(effects.writes for effects in called))),
        observes=any(effects.observes for effects in called),
        acts=any(effects.acts for effects in called)
        or any(variable.is_volatile for variable in reads)
        or any(map(reads_volatile, walk(body))),
        is_unknown=any(effects.is_unknown for effects in called),
    )
