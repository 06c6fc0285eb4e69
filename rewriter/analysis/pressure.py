"""Register pressure: how many 32-bit registers are live at each statement of a body.

This is the pressure before any code motion. Each value is computed where it is first named or used, and again
wherever that is out of scope, which is what a driver's CSE makes of the author's code. A live range is one
interval of the text, as in linear-scan allocation.
"""

from collections.abc import Iterable
from itertools import accumulate

from rewriter.analysis.dominance import Point, Region
from rewriter.analysis.uniformity import Uniformity
from rewriter.ir.node import Node, postorder
from rewriter.ir.operators.structure import INDEX, MEMBER
from rewriter.ir.program import Name
from rewriter.ir.skeleton import operands_of, results_of, roots_of
from rewriter.support.scopes import scope_of

# The share of a register that a bool or a uniform integer takes: hardware keeps those once for a whole wave.
_PER_WAVE = 1 / 4


def registers_for(node: Node, uniformity: Uniformity) -> float:
    """Return how many registers hold the value."""
    type_, is_uniform = node.type, uniformity.is_uniform(node)
    if not type_.is_numeric or node.is_constant or (is_uniform and (node.op.moves or not node.args)):
        return 0
    words = type_.size * (2 if type_.bits == 64 else 1)
    return words * _PER_WAVE if type_.kind == "bool" or (is_uniform and type_.is_integer) else words


def is_renaming(node: Node) -> bool:
    """Whether the node only renames its operands' registers. An element or member may be a load."""
    return bool(node.args) and node.op.moves and node.op not in (INDEX, MEMBER)


def end_of_range(definition: Point, use: Point) -> int:
    """Return the order of the statement before which a value dies. A loop needs it on every trip."""
    loops = [loop for loop in use.enclosing_loops() if loop.region.depth >= definition.region.depth]
    return loops[-1].end if loops else use.order


class Pressure:
    """The registers that are live before each statement, by its order. The peak is at least `free`."""

    def __init__(self, body: Region, uniformity: Uniformity, free: float = 0) -> None:
        changes = [0.0] * (body.end + 2)
        for live in _LiveRanges(body).ranges:
            registers = registers_for(live.value, uniformity)
            changes[live.start.order + 1] += registers
            changes[live.end + 1] -= registers
        self._live = list(accumulate(changes))
        self.peak = max(*self._live, free)

    def rise(self, registers: float, start: int, end: int) -> float:
        """Return how far the peak would rise, with so many more registers live between two statements."""
        return max(max(self._live[start : end + 1]) + registers - self.peak, 0)

    def hold(self, registers: float, start: int, end: int) -> None:
        """Keep so many more registers live between two statements."""
        self.peak += self.rise(registers, start, end)
        self._live[start : end + 1] = [live + registers for live in self._live[start : end + 1]]


class _LiveRange:
    def __init__(self, value: Node, start: Point) -> None:
        self.value, self.start, self.end = value, start, start.order


class _LiveRanges:
    def __init__(self, body: Region) -> None:
        self.ranges: list[_LiveRange] = []
        self._needed = set(postorder(roots_of(body.block)))
        self._holders: dict[Node, list[_LiveRange]] = {}  # of each value in scope
        self._region(body)

    def _region(self, region: Region) -> None:
        with scope_of(self._holders):
            for at, statement in enumerate(region.block):
                point, operands = Point(region, at), operands_of(statement)
                is_named = isinstance(statement, Name) and statement.value in self._needed
                wanted = [statement.value] if isinstance(statement, Name) and is_named else operands
                for node in postorder([*wanted, *results_of(statement)], self._holders.__contains__):
                    self._define(node, point)
                self._use(operands, point)
                for inner in region.inner[at]:
                    self._region(inner)

    def _define(self, node: Node, point: Point) -> None:
        if is_renaming(node):
            self._holders[node] = list(dict.fromkeys(x for arg in node.args for x in self._holders[arg]))
        else:
            self._use(node.args, point)
            self._holders[node] = [_LiveRange(node, point)]
            self.ranges += self._holders[node]

    def _use(self, values: Iterable[Node], point: Point) -> None:
        for value in values:
            for live in self._holders[value]:
                is_near = live.start.region is point.region
                live.end = max(live.end, point.order if is_near else end_of_range(live.start, point))
