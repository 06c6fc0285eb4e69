"""Two DAGs, in the form that the tests and proofs of rules take."""

from collections.abc import Sequence

from rewriter.ir.node import DOMAIN, STRICT, Node, postorder
from rewriter.ir.operator import VARIABLE


class Equation:
    """An `Equality` that comes from no rule. It never ignores `domain`, so every difference is found."""

    def __init__(
        self, sides: Sequence[Node], conditions: Sequence[Node], mode: int, others: Sequence[Node] = ()
    ) -> None:
        """Its variables are those in the sides and in `others`."""
        self.pattern, self.replacement = sides
        self.conditions = list(conditions)
        self.variables = tuple(node for node in postorder([*sides, *others]) if node.op is VARIABLE)
        has_floats = any(node.type.kind == "float" for node in postorder(sides))
        self.relaxations = mode & ~DOMAIN if has_floats else STRICT
