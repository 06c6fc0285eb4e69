"""What is known of the values that flow into each variable. `analysis.leaves` computes it."""

from collections.abc import Mapping
from typing import NamedTuple

from rewriter.ir.node import Node
from rewriter.ir.program import Variable


class LeafFacts(NamedTuple):
    """For each variable that has been analysed, whether it may be given a result from outside a domain."""

    undefined: Mapping[Variable, bool] = {}

    def may_be_undefined(self, leaf: Node) -> bool:
        """Whether a leaf may be undefined. A copy made since the analysis is like its source."""
        if not isinstance(variable := leaf.detail, Variable):
            return False
        while variable not in self.undefined and variable.copied_from:
            variable = variable.copied_from
        return self.undefined.get(variable, variable.is_non_finite)


NO_LEAF_FACTS = LeafFacts()
