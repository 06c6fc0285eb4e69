"""Decides which values get a variable, and where each is computed.

A value stays where its author named it. Otherwise it goes as late as its uses allow, and then out of any loop
that does not change it. One that can trap never goes where it would not have run, and is repeated instead.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rewriter.glsl.write.regions import Point, Region, common_dominator
from rewriter.glsl.write.surroundings import Surroundings
from rewriter.ir.aggregates import holds_array
from rewriter.ir.node import Node, postorder
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.arithmetic import NEG
from rewriter.ir.operators.structure import AT_PRECISION, CONSTRUCT, INDEX, MEMBER, SPLAT, SWIZZLE, VERBATIM
from rewriter.ir.places import indices_of
from rewriter.ir.program import RESULT, Call, Copies, If, Loop, Name, Return, Variable
from rewriter.ir.skeleton import operands_of, places_of, results_of, roots_of
from rewriter.ir.traps import may_trap
from rewriter.ir.types import BOOL

DEEPEST_NESTING = 64  # compilers recurse on nesting, and so does this package's parser
_MOST_TRAPS_TRACKED = 8
_MOST_REPEATED = 16  # nodes, as written out


class Definition(NamedTuple):
    value: Node
    name: Variable | None  # the author's


def is_free(node: Node) -> bool:
    """Whether repeating the node reads better than naming it."""
    return node.op in (SWIZZLE, MEMBER, NEG, SPLAT) or (node.op is INDEX and node.args[1].is_constant)


def _is_next_value(node: Node, use: Point) -> bool:
    """Whether the step of a `for` hands the node to the next trip."""
    loop = use.region.parent and use.region.parent.statement
    is_in_step = isinstance(loop, Loop) and loop.keyword == "for" and use.region.block is loop.step
    return is_in_step and isinstance(use.statement, Copies) and node in use.statement.values.values()


def _constant_expression(argument: Node) -> list[Node]:
    """Its nodes, if it is one. A built-in may need an offset or a flag to be, so none gets a variable."""
    nodes = postorder([argument]) if argument.type.innermost.is_integer else []
    return nodes if all(x.detail.is_compile_time for x in nodes if x.op is VARIABLE) else []


def _keeps_name(node: Node, name: Variable) -> bool:
    """A name that was made up for part of a variable is not worth a line that only copies."""
    return name.storage != RESULT and node.op is not SPLAT and not (name.origin.is_part and is_free(node))


class Schedule:
    def __init__(self, body: Region, surroundings: Surroundings) -> None:
        self.definitions: dict[Point, list[Definition]] = defaultdict(list)  # each list has users first
        self.names: dict[Node, list[tuple[Point, Variable]]] = defaultdict(list)
        self._surroundings = surroundings
        self._uses: dict[Node, list[Point]] = defaultdict(list)
        self._ready: dict[Node, int] = {}  # the order of the last statement that defines one of its leaves
        self._first_run: dict[Node, Point] = {}
        self._traps: dict[Node, frozenset[Node] | None] = {}  # None for too many to track
        self._built_itemwise: set[Node] = set()  # need a variable to be built in
        self._sizes: dict[Node, int] = {}
        self._in_place: set[Node] = set()  # must be written where they are used
        order = postorder(roots_of(body.block))
        self._survey(body)
        self._summarise(order)
        nesting: dict[Node, int] = defaultdict(int)
        for node in reversed(order):
            if node.args:
                self._place(node, nesting)

    def _survey(self, body: Region) -> None:
        indices = []
        for point in body.points():
            statement = point.statement
            operands = operands_of(statement)
            for operand in operands:
                self._uses[operand].append(point)
            if isinstance(statement, Name):
                self.names[statement.value].append((point, statement.variable))
                operands = [statement.value]
            self._first_run.update(dict.fromkeys(postorder(operands, self._first_run.__contains__), point))
            self._ready.update(dict.fromkeys(results_of(statement), point.order))
            if isinstance(statement, Call) and statement.callee.body is None:
                self._in_place.update(node for x in operands for node in _constant_expression(x))
            if isinstance(statement, Call | Return) and not self._surroundings.dialect.has_array_values:
                self._built_itemwise.update(x for x in operands if x.op is CONSTRUCT and holds_array(x.type))
            indices += [index for place in places_of(statement) for index in indices_of(place)]
        if self._surroundings.dialect.restricts_loops:
            indices += [node.args[1] for node in self._first_run if node.op is INDEX]
            self._in_place.update(node for node in postorder(indices) if node.type.is_integer)

    def _summarise(self, order: Sequence[Node]) -> None:
        marked: set[Node] = set()  # a variable would lose the mark of `nonuniformEXT`
        for node in order:
            self._ready[node] = max(
                (self._ready[arg] for arg in node.args), default=self._ready.get(node, -1)
            )
            self._sizes[node] = min(1 + sum(self._sizes[arg] for arg in node.args), _MOST_REPEATED + 1)
            below = [self._traps[arg] for arg in node.args]
            traps = frozenset([node] if may_trap(node) else []).union(*filter(None, below))
            self._traps[node] = None if None in below or len(traps) > _MOST_TRAPS_TRACKED else traps
            is_fetched = node.op in (INDEX, MEMBER) and node.type.is_numeric
            passes_mark = node.type.kind != "float" and not is_fetched and not marked.isdisjoint(node.args)
            if node.op is VERBATIM or passes_mark:
                marked.add(node)
        self._in_place |= marked

    def _place(self, node: Node, nesting: dict[Node, int]) -> None:
        uses, passed_on, depth = self._uses.pop(node), [], 0
        is_nameable = node not in self._in_place and self._surroundings.can_declare(node.type)
        for home, served in self._homes(node, uses) if is_nameable else [(None, uses)]:
            name, point = self._named_at(node, home, len(served) > 1) if home else (None, None)
            if point and home and self._deserves_variable(node, name, point, served, nesting[node]):
                self.definitions[point].append(Definition(node, name))
                passed_on.append(point)
            else:
                passed_on += served
                depth = nesting[node]
        for at, arg in enumerate(node.args):
            self._uses[arg] += passed_on
            is_chain = at == 0 and arg.op is node.op and node.op.symbol  # as `a + b + c`, which does not nest
            nesting[arg] = max(nesting[arg], depth + (not is_chain))

    def _homes(self, node: Node, uses: list[Point]) -> Iterator[tuple[Point, list[Point]]]:
        """Points at which to compute the node, each with the uses that it serves."""
        common = common_dominator(uses)
        if common in uses or self._can_run(node, common):
            yield common, uses
            return
        first_direct = min(
            (use.at for use in uses if use.region is common.region), default=len(common.region.block)
        )
        groups: dict[Region, list[Point]] = defaultdict(list)
        for use in uses:
            is_covered = use.outward(common.region.depth).at >= first_direct
            groups[common.region if is_covered else use.outward(common.region.depth + 1).region].append(use)
        for group in groups.values():
            yield from self._homes(node, group)

    def _can_run(self, node: Node, point: Point) -> bool:
        if self._ready[node] >= point.order:
            return False
        traps = self._traps[node]
        risks = [node] if traps is None else traps
        return all(self._first_run[risk].dominates(point) for risk in risks)

    def _named_at(self, node: Node, home: Point, is_shared: bool) -> tuple[Variable | None, Point]:
        """The author's name for the node, and the best point at or before its home."""
        names = self.names.get(node, [])
        before = [(at, name) for at, name in names if at.dominates(home) and self._ready[node] < at.order]
        borrowed = names[0][1] if names and is_shared else None  # from where the value is computed again
        # A name that is only that of part of a variable gives way to one of a whole variable.
        point, name = min(before, key=lambda x: x[1].storage == RESULT, default=(home, borrowed))
        if node.op.moves or is_free(node) or node.type == BOOL:  # not worth a line before the loop
            return name, point
        for loop in point.enclosing_loops():
            point = loop if self._can_run(node, loop) else point
        return name, point

    def _deserves_variable(
        self, node: Node, name: Variable | None, point: Point, uses: list[Point], depth: int
    ) -> bool:
        if node.op is AT_PRECISION or node in self._built_itemwise or depth >= DEEPEST_NESTING:
            return True
        if len(uses) == 1 and uses[0].region is point.region and _is_next_value(node, uses[0]):
            return False  # as a copy it is ordered last, and so can be the step of a `for`
        if name and self._surroundings.is_function and _keeps_name(node, name):
            return True
        if is_free(node) or (node.op is INDEX and not node.type.is_numeric):
            return False
        if len(uses) > 1:  # but `?:`, `&&` and `||` have no room for a declaration
            parent = point.region.parent
            is_operand = parent and isinstance(parent.statement, If) and parent.statement.is_expression
            return not is_operand or self._sizes[node] > _MOST_REPEATED
        return next(uses[0].enclosing_loops(), None) != next(point.enclosing_loops(), None)
