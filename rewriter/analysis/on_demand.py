"""The frame of an analysis that works out a fact only for the nodes that it is asked about."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Container, Sequence
from typing import TYPE_CHECKING, Generic, TypeVar

from rewriter.ir.node import Node
from rewriter.ir.operator import Operator

if TYPE_CHECKING:
    from rewriter.analysis.ranges import Ranges

Fact = TypeVar("Fact")


class OnDemand(ABC, Generic[Fact]):
    """A forward analysis beside the ranges. It looks through the operators in `follows`, and through phis."""

    follows: Container[Operator]

    def __init__(self, ranges: Ranges) -> None:
        self._ranges = ranges
        self._known: dict[Node, Fact] = {}

    def of(self, root: Node) -> Fact:
        """Return what is known of the node."""
        known, pending = self._known, [root]
        while root not in known:
            node = pending[-1]
            if missing := [x for x in self._inputs(node) if x not in known]:
                pending += missing
            elif pending.pop() not in known:
                known[node] = self._computed(node, [known[x] for x in self._inputs(node)])
        return known[root]

    def _inputs(self, node: Node) -> Sequence[Node]:
        return self._ranges.inputs_of(node) if node.op in self.follows or not node.args else ()

    @abstractmethod
    def _computed(self, node: Node, inputs: Sequence[Fact]) -> Fact:
        """Return the fact of a node, from those of its operands or a phi's sources. There may be none."""
