"""What is known of the values that flow into each variable. `analysis.leaves` computes it."""

from collections.abc import Mapping
from typing import NamedTuple

from rewriter.ir.node import Node
from rewriter.ir.program import Variable


class Inflow(NamedTuple):
    """A summary of all that may be assigned to one variable, through phis, memory and calls."""

    constants: tuple[Node, ...] = ()  # some of those that it may be given
    may_be_undefined: bool = False  # it may be given the result of an operation outside its domain


_NOTHING_KNOWN, _UNDEFINED = Inflow(), Inflow(may_be_undefined=True)


class LeafFacts(NamedTuple):
    """The inflow of each variable that has been analysed."""

    inflows: Mapping[Variable, Inflow] = {}

    def of(self, leaf: Node) -> Inflow:
        """Return a leaf's inflow. A copy that a pass has made since the analysis has that of its source."""
        if not isinstance(variable := leaf.detail, Variable):
            return _NOTHING_KNOWN
        while variable not in self.inflows and variable.copied_from:
            variable = variable.copied_from
        return self.inflows.get(variable, _UNDEFINED if variable.is_non_finite else _NOTHING_KNOWN)


NO_LEAF_FACTS = LeafFacts()
