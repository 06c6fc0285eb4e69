"""The mathematical statement of a rule's instance, which differs from the nodes that are matched."""

from functools import lru_cache

from rewriter.ir.fold import fold
from rewriter.ir.intervals import epsilon
from rewriter.ir.node import ROUNDING, Node, apply, constant, filled, postorder, transform
from rewriter.ir.numbers import Number
from rewriter.ir.operators.arithmetic import NEG
from rewriter.ir.operators.common import ABS
from rewriter.ir.operators.geometric import NORMALIZE
from rewriter.ir.operators.logic import ANY, GE, LE
from rewriter.ir.operators.structure import CONSTRUCT, SPLAT, SWIZZLE
from rewriter.ir.types import BOOL, Type
from rewriter.rulebook.instance import Instance
from rewriter.rulebook.side_conditions import unit_variable
from rewriter.soundness.reals import PrecisionExceeded, with_enough_precision

ULPS = 4  # by which a constant may be off: it may have been folded from several, with a rounding each time


class InstanceSemantics:
    """The `Equality` that an instance of a rule stands for.

    `rounding` excuses no integer result, and over the reals `1.0 / 3.0` is exactly a third. A variable that
    must have unit length stands for a direction: `normalize` is applied to it wherever it is used.
    """

    def __init__(self, instance: Instance) -> None:
        self.rule, self.variables = instance.rule, instance.variables
        self.relaxations = instance.relaxations & ~(ROUNDING if instance.pattern.type.is_integer else 0)
        constants = _FoldedConstants()
        for operation in instance.folded if self.relaxations & ROUNDING else ():
            constants.learn(operation)
        sides = transform([instance.pattern, instance.replacement], constants.exact)
        units = {x: unit_variable(x, instance.relaxations) for x in instance.conditions}
        self.directions = [x for x in self.variables if x in units.values()]
        others = [x for x, vector in units.items() if not vector]
        self.pattern, self.replacement, *self.conditions = transform([*sides, *others], self._normalised)
        self.conditions += [x for direction in self.directions for x in _is_moderate(direction)]

    def _normalised(self, node: Node) -> Node:
        return apply(NORMALIZE, node.type, node) if node in self.directions else node


def _is_moderate(vector: Node) -> list[Node]:
    """Conditions that every direction meets, under which `normalize` neither overflows nor is undefined."""
    sizes, answers = apply(ABS, vector.type, vector), BOOL.shaped_like(vector.type)
    are_large = apply(GE, answers, sizes, filled(vector.type, 1 / 64))
    is_large = apply(ANY, BOOL, are_large) if vector.type.is_vector else are_large
    return [apply(LE, answers, sizes, filled(vector.type, 64)), is_large]


semantics_of = lru_cache(maxsize=1024)(InstanceSemantics)


class _FoldedConstants:
    """The folded floats of a rule, each with the arithmetic on constants that it came from."""

    def __init__(self) -> None:
        self._formulas: dict[tuple[Type, Number], Node] = {}

    def learn(self, operation: Node) -> None:
        """Record a folded operation, unless its result is far off, as that of `1e10 + 1.0 - 1e10` is."""
        type_, formula = operation.type, operation.with_args([self.exact(x) for x in operation.args])
        if type_.kind != "float" or type_.is_matrix:
            return
        try:
            reals, defined = with_enough_precision(lambda reals: reals.trace(postorder([formula]), {}))[
                formula
            ]
        except PrecisionExceeded:
            return
        for at, (rounded, real) in enumerate(zip(fold(operation).value, reals)):
            if defined and 0 < abs(real - rounded) <= ULPS * epsilon(type_.bits) * abs(real):
                lane = formula if type_.is_scalar else apply(SWIZZLE, type_.element, formula, detail=(at,))
                self._formulas.setdefault((type_.element, rounded), lane)
                self._formulas.setdefault((type_.element, -rounded), apply(NEG, type_.element, lane))

    def exact(self, node: Node) -> Node:
        element = node.type.element
        if not (node.is_constant and any((element, x) in self._formulas for x in node.value)):
            return node
        lanes = [self._formulas.get((element, x)) or constant(element, [x]) for x in node.value]
        if len(set(lanes)) > 1:
            return apply(CONSTRUCT, node.type, *lanes)
        return lanes[0] if node.type.is_scalar else apply(SPLAT, node.type, lanes[0])
