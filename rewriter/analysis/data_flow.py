"""Flow-insensitive data flow: which operands of statements a leaf can get its value from."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from rewriter.ir.node import Node, postorder
from rewriter.ir.places import indices_of, variable_of
from rewriter.ir.program import (
    IN,
    Block,
    Call,
    Copies,
    Function,
    If,
    Load,
    Loop,
    Return,
    Statement,
    Store,
    Switch,
    result,
)
from rewriter.ir.skeleton import (
    blocks_of,
    jumps_out,
    may_return,
    operands_of,
    results_of,
    walk,
    written_places,
)
from rewriter.ir.types import BOOL


class DataFlow:
    """The data and control dependences of each leaf, across functions.

    It ignores order: whatever is stored in a variable may reach any load of it. A variable in memory, and a
    function's result, each appear as a leaf of their own.
    """

    def __init__(self, bodies: Mapping[Function, Block]) -> None:
        self.sources: dict[Node, list[Node]] = defaultdict(list)
        self.deciders: dict[Node, list[Node]] = defaultdict(list)  # what chooses among the sources
        for function, body in bodies.items():
            self._add_block(body, function, ())

    def slice_of(self, leaves: Iterable[Node]) -> set[Node]:
        """Return the backward slice of the leaves: the operands of statements that they depend on."""
        seen: set[Node] = set()
        found: set[Node] = set()
        pending = list(leaves)
        while pending:
            for node in postorder([pending.pop()], seen.__contains__):
                seen.add(node)
                upstream = self.sources.get(node, []) + self.deciders.get(node, [])
                found.update(upstream)
                pending += upstream
        return found

    def upstream_first(self) -> list[Node]:
        """Return the leaves that have sources, in topological order but for cycles."""
        order: list[Node] = []
        seen: set[Node] = set()
        pending = [(leaf, False) for leaf in reversed(self.sources)]
        while pending:
            node, is_finished = pending.pop()
            if is_finished:
                order.append(node)
            elif node not in seen:
                seen.add(node)
                pending.append((node, True))
                pending += [(x, False) for x in self.sources.get(node, node.args)]
        return [node for node in order if node in self.sources]

    def _add_block(self, block: Block, function: Function, conditions: tuple[Node, ...]) -> None:
        for statement in block:
            for leaf, sources in _edges(statement, function):
                self.sources[leaf] += sources
                self.deciders[leaf] += conditions
            if isinstance(statement, Call):
                # The callee's body may not be here to show how its arguments matter.
                outputs = (*statement.callee.effects.writes, *map(variable_of, written_places(statement)))
                for leaf in (*(output.leaf for output in outputs), *results_of(statement)):
                    self.deciders[leaf] += [*conditions, *given_to(statement)]
            deciding = operands_of(statement) if isinstance(statement, If | Switch) else []
            if isinstance(statement, Loop):
                deciding = [
                    x.condition for x in walk([statement]) if isinstance(x, If) and any(jumps_out([x]))
                ]
            for inner in blocks_of(statement):
                self._add_block(inner, function, (*conditions, *deciding))
            # Whether the rest of the block runs depends on each branch that can leave it.
            if blocks_of(statement) and (any(jumps_out([statement])) or may_return([statement])):
                exits = (x for x in walk([statement]) if isinstance(x, If | Switch))
                is_reached = result(BOOL)  # one leaf for them all, since a block can have thousands
                self.deciders[is_reached] = [*conditions, *(y for x in exits for y in operands_of(x))]
                conditions = (is_reached,)


def given_to(call: Call) -> list[Node]:
    """Return the value of each argument of a call, or for a place the leaf of its variable."""
    return [arg if way == IN else variable_of(arg).leaf for arg, way in zip(call.args, call.directions)]


def _edges(statement: Statement, function: Function) -> Iterable[tuple[Node, list[Node]]]:
    match statement:
        case Copies():
            yield from ((phi, [value]) for phi, value in statement.values.items())
        case Load():
            yield statement.result, [variable_of(statement.place).leaf, *indices_of(statement.place)]
        case Store():
            yield variable_of(statement.place).leaf, operands_of(statement)
        case Return() if statement.value:
            yield function.returns.leaf, [statement.value]
        case Call():
            callee = statement.callee
            given = given_to(statement)
            if callee.body is None:
                outputs = [
                    statement.result,
                    *(variable_of(place).leaf for place in written_places(statement)),
                ]
                yield from ((leaf, given) for leaf in outputs if leaf)
                return
            for parameter, way, arg in zip(callee.parameters, statement.directions, given):
                yield parameter.leaf, [arg]
                if way != IN:
                    yield arg, [parameter.leaf]
            if statement.result:
                yield statement.result, [callee.returns.leaf]
