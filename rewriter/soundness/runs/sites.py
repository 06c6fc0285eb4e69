"""Finds the sites of a run: the operations that can cancel or tie, and the inputs that each depends on."""

import math
from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple

from rewriter.analysis.discontinuities import STAIRCASES
from rewriter.ir.interpret import Evaluation
from rewriter.ir.node import Node
from rewriter.ir.numbers import Number
from rewriter.ir.operators.arithmetic import ADD, FMA, MOD, NEG, TRUNCATED_REM
from rewriter.ir.operators.common import (
    MAX,
    MIN,
    MIX,
    ROUND,
    ROUND_EVEN,
    SIGN,
    STEP,
)
from rewriter.ir.operators.geometric import CROSS, DISTANCE, DOT
from rewriter.ir.operators.logic import EQ, GE, GT, LE, LT, NE, ORDERED_NE
from rewriter.ir.operators.matrix import DETERMINANT, MATMUL
from rewriter.ir.operators.packing import INT_BITS_TO_FLOAT, UINT_BITS_TO_FLOAT
from rewriter.ir.operators.structure import CONVERT
from rewriter.soundness.runs.pinned import PinnedEnvironment, Scalar
from rewriter.soundness.runs.run import Run, Subject

FROM_BITS = (INT_BITS_TO_FLOAT, UINT_BITS_TO_FLOAT)
_SUMS = (FMA, MIX, DOT, CROSS, MATMUL, DETERMINANT)
_DIFFERENCES = (EQ, NE, ORDERED_NE, LT, LE, GT, GE, STEP, MIN, MAX, DISTANCE)
_CHANGED = 1  # the bit of a mask that stands for the operations which the other version lacks
_MOST_VISITS = 4  # of one node, in a loop or a function that is called often


class Site(NamedTuple):
    """One lane of one evaluation of a node."""

    node: Node
    visit: int  # how many times the node had been evaluated before
    lane: int


def is_staircase(node: Node) -> bool:
    """Whether the operation jumps wherever its float operand, or its quotient, passes a whole number."""
    return node.op in STAIRCASES or (node.op is CONVERT and node.type.is_integer)


def _gaps(node: Node, operands: Sequence[Evaluation], result: Evaluation) -> Sequence[float]:
    """For each lane, the number that is zero where the node cancels or ties, or whole where it jumps."""
    if not node.args or node.args[0].type.kind != "float":
        return ()
    first, last = operands[0].value, operands[-1].value
    if node.op is ADD:
        return [float(a) + float(b) for a, b in zip(first, last)]
    if node.op in _DIFFERENCES:
        return [float(a) - float(b) for a, b in zip(first, last)]
    if node.op in (MOD, TRUNCATED_REM):
        return [float(a) / float(b) if b else math.nan for a, b in zip(first, last)]
    if node.op in (ROUND, ROUND_EVEN):
        return [float(x) + 0.5 for x in first]
    if node.op is SIGN or is_staircase(node):
        return list(map(float, first))
    return list(map(float, result.value)) if node.op in _SUMS else ()


class _Reached(Exception):
    pass


class Probe(Run):
    """A run that goes only as far as one site."""

    def __init__(self, subject: Subject, environment: PinnedEnvironment, site: Site) -> None:
        super().__init__(subject, environment)
        self._site, self._visits = site, 0

    def gap(self) -> float:
        """Run, and return the site's gap. It is NaN if the run does not get there."""
        try:
            self.finish()
        except _Reached as reached:
            return float(reached.args[0])
        return math.nan

    def computed(self, node: Node, operands: Sequence[Evaluation]) -> Evaluation:
        result = super().computed(node, operands)
        if node is self._site.node:
            if self._visits == self._site.visit:
                raise _Reached(_gaps(node, operands, result)[self._site.lane])
            self._visits += 1
        return result


class Survey(Run):
    """A run that records each site's gap, and the scalars that it depends on.

    Dependence is traced by value, which follows a number through memory, calls and shuffles at no cost. Where
    two numbers happen to be equal, a site seems to depend on more than it does.

    `others` are the `operations` of the other version on the same input.
    """

    def __init__(
        self, subject: Subject, environment: PinnedEnvironment, others: Container[object] = ()
    ) -> None:
        super().__init__(subject, environment)
        self.operations: set[object] = set()  # on floats: each operator with its operands, lane by lane
        self._others = others
        self.gaps: dict[Site, float] = {}
        self.decoded: set[str] = set()  # the families of the integers that were read as the bits of floats
        self._pinned, self._visits = environment, Counter[Node]()
        self._scalars: list[Scalar] = []  # a mask has a bit for each, above `_CHANGED`
        self._masks: dict[tuple[bool, Number], int] = {}
        self._site_masks: dict[Site, int] = {}
        self._used = 0

    def scalars_of(self, site: Site | None = None) -> list[Scalar]:
        """Return the scalars that a site depends on, or else those that any operation was given."""
        return self._listed(self._site_masks[site] if site else self._used)

    def has_changed(self, site: Site | None = None) -> bool:
        """Whether the other version lacks an operation that leads to the site, or else any operation."""
        return bool((self._site_masks[site] if site else self._used) & _CHANGED)

    def _listed(self, mask: int) -> list[Scalar]:
        bits = reversed(f"{mask >> 1:b}")
        return list(dict.fromkeys(scalar for scalar, bit in zip(self._scalars, bits) if bit == "1"))

    def computed(self, node: Node, operands: Sequence[Evaluation]) -> Evaluation:
        result = super().computed(node, operands)
        if node.op.moves or not all(x.type.is_numeric for x in node.args):
            return result
        for scalar, value in self._pinned.scalars[len(self._scalars) :]:
            self._note(value, 2 << len(self._scalars))
            self._scalars.append(scalar)
        masks = self._lane_masks(node, operands)
        if node.args[0].type.kind == "float" and node.op is not NEG:
            for lane in range(len(masks)):
                lanes = (x.value[lane : lane + 1] if node.op.componentwise else x.value for x in operands)
                operation = node.op.name, frozenset(abs(x) for value in lanes for x in value)
                self.operations.add(operation)
                masks[lane] |= 0 if operation in self._others else _CHANGED
        for lane, mask in enumerate(masks):
            self._used |= mask
            if node.type.kind != "bool" and lane < len(result.value):
                self._note(result.value[lane], mask)
            if node.op in FROM_BITS:
                self.decoded.update(scalar.family for scalar in self._listed(mask))
        visit = self._visits[node]
        self._visits[node] += 1
        for lane, gap in enumerate(_gaps(node, operands, result) if visit < _MOST_VISITS else ()):
            if masks[lane] > _CHANGED and math.isfinite(gap):
                site = Site(node, visit, lane)
                self.gaps[site], self._site_masks[site] = gap, masks[lane]
        return result

    def _lane_masks(self, node: Node, operands: Sequence[Evaluation]) -> list[int]:
        masks = [0] * max(node.type.size, node.args[0].type.size)
        for arg, operand in zip(node.args, operands):
            if arg.is_constant or arg.type.kind == "bool":
                continue
            for lane, x in enumerate(operand.value):
                mask = self._masks.get((isinstance(x, float), x), 0)
                for at in [lane] if node.op.componentwise and len(operand.value) > 1 else range(len(masks)):
                    masks[at] |= mask
        return masks

    def _note(self, value: Number, mask: int) -> None:
        key = isinstance(value, float), value
        self._masks[key] = self._masks.get(key, 0) | mask
