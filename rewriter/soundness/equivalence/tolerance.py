"""Bounds how far a value can move with the rounding of its constants: `0.33333334` may be a third."""

import math
from collections.abc import Callable, Sequence

from rewriter.ir.interpret import Evaluation, ieee, step, typed
from rewriter.ir.intervals import epsilon
from rewriter.ir.node import Node, postorder
from rewriter.ir.numbers import MANTISSA_BITS, Number
from rewriter.ir.operator import VARIABLE
from rewriter.soundness.claim import Inputs
from rewriter.soundness.reals import Reals, are_equal
from rewriter.soundness.semantics import ULPS

_EXACT_USES = {"lt", "le", "gt", "ge", "eq", "ne", "same", "step"}  # these compare, and so pass on no error


class PerturbedEvaluator:
    """A lazy evaluator that perturbs, up or down, the constants that may have been rounded."""

    def __init__(
        self,
        inputs: Inputs,
        reals: Reals | None,
        direction: int = 0,
        moves: Callable[[Node, Number], bool] = lambda _user, _number: True,
    ) -> None:
        """Without `reals`, it computes in floats."""
        self._inputs, self._direction, self._moves = inputs, direction, moves
        self._arithmetic, self._step = reals or ieee, reals.step if reals else step
        self._evaluations: dict[Node, Evaluation] = {}

    def __getitem__(self, root: Node) -> Evaluation:
        for node in postorder([root], self._evaluations.__contains__):
            if node.op is VARIABLE or node.is_constant:
                value = node.value if node.is_constant else self._inputs[node].value
                self._evaluations[node] = Evaluation(typed(value, node.type, self._arithmetic))
            else:
                self._evaluations[node] = self._step(node, [self._operand(node, x) for x in node.args])
        return self._evaluations[root]

    def _operand(self, user: Node, arg: Node) -> Evaluation:
        if not self._direction or not (rounded := _rounded_in(user, arg)):
            return self._evaluations[arg]
        error = self._direction * ULPS * epsilon(arg.type.bits)
        pairs = zip(self._evaluations[arg].value, arg.value)
        return Evaluation(
            tuple(x + x * error if y in rounded and self._moves(user, y) else x for x, y in pairs)
        )


def _rounded_in(user: Node, arg: Node) -> list[Number]:
    """Return the operand's numbers that may have been rounded. A short one, such as 0.375, was not."""
    if not arg.is_constant or arg.type.kind != "float" or user.op.name in _EXACT_USES:
        return []
    digits = MANTISSA_BITS[arg.type.bits] // 2 + 1
    return [
        x for x in arg.value if math.isfinite(x) and not math.ldexp(math.frexp(x)[0], digits).is_integer()
    ]


class ConstantTolerance:
    """The difference between two sides that the rounding of their constants can account for.

    It is false if they have no such constants.
    """

    def __init__(self, sides: Sequence[Node]) -> None:
        self._sides = sides
        a, b = (postorder([side]) for side in sides)
        self._shared = set(a) & set(b)  # a part that both sides have is as wrong in one as in the other
        self._rounded = [self._rounded_numbers(order) for order in (a, b)]

    def _rounded_numbers(self, order: Sequence[Node]) -> list[Number]:
        users = (node for node in order if node not in self._shared)
        return sorted({x for user in users for arg in user.args for x in _rounded_in(user, arg)})

    def __bool__(self) -> bool:
        return any(self._rounded)

    def explains(self, inputs: Inputs, reals: Reals) -> bool:
        """Whether the sides differ, but by no more than each constant's error could add up to."""
        as_written = PerturbedEvaluator(inputs, reals)
        a, b = evaluations = [as_written[side] for side in self._sides]
        gaps = [0 if are_equal(x, y) else abs(x - y) for x, y in zip(a.value, b.value)]
        if a.defined == b.defined and not (a.defined and any(gaps)):
            return False
        for side, evaluation, constants in zip(self._sides, evaluations, self._rounded):
            for number in constants:
                ends = [self._moved(inputs, reals, number, direction)[side] for direction in (1, -1)]
                if any(end.defined != evaluation.defined for end in ends):
                    return True
                for at, x in enumerate(evaluation.value):
                    gaps[at] -= max(
                        0 if are_equal(end.value[at], x) else abs(end.value[at] - x) for end in ends
                    )
                if a.defined and b.defined and all(gap <= 0 for gap in gaps):
                    return True
        return False

    def _moved(self, inputs: Inputs, reals: Reals, number: Number, direction: int) -> PerturbedEvaluator:
        return PerturbedEvaluator(
            inputs, reals, direction, lambda user, x: x == number and user not in self._shared
        )
