"""Generates moderate inputs at which a rule's differences cancel, and its comparisons and floors tie."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations
from random import Random

from rewriter.analysis.discontinuities import STAIRCASES
from rewriter.ir.interpret import Evaluation, ieee, trace
from rewriter.ir.intervals import epsilon
from rewriter.ir.node import Node, postorder
from rewriter.ir.numbers import Number, fit
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators import arithmetic, common, logic, structure
from rewriter.soundness.claim import Claim, Inputs
from rewriter.soundness.guided_search import GuidedSearch
from rewriter.soundness.inputs import InputSpace, Pin

_STAIRS = (*STAIRCASES, structure.CONVERT)
_HALF_STAIRS = (common.ROUND, common.ROUND_EVEN)  # which jump at halves
_COMPARISONS = (*logic.COMPARISONS, common.STEP)
JUMPS = {*_STAIRS, *_COMPARISONS, common.SIGN}  # the discontinuous operators
_NEVER_CANCEL = {arithmetic.NEG, arithmetic.MUL, arithmetic.DIV, common.ABS, logic.SELECT}

# By width, the powers of ten on either side of 1.
_MODERATE_DECADES, _SCALED_DECADES = {16: 1, 32: 4, 64: 4}, {16: 3, 32: 24, 64: 170}
_SPARE_DECADES = 2  # for a number that was solved for
_NEGATIVE_SHARE, _PAIRED_SHARE = 0.25, 0.125
_OFFSETS = (0, 0, 0, 1, -1, 1, -1, 2, -3, 20)  # from a solution, in ulps
_JITTER = 12  # in ulps
_SECANT_STEPS = 8


class IllConditionedInputs:
    """The generator of such inputs for the nodes of a postorder. All meet the claim's side conditions."""

    def __init__(self, claim: Claim, order: Sequence[Node], bits: int, random: Random) -> None:
        self._claim, self._bits, self._random = claim, bits, random
        self._guide = GuidedSearch(claim, InputSpace(claim.instance), random)
        self._targets = [postorder([x]) for x in order if _can_tie(x) and _floats_in(postorder([x]))]
        self._pairs = [(x, y) for x, y in combinations(_floats_in(order), 2) if x.type == y.type]

    def moderate(self, count: int) -> Iterator[Inputs]:
        """Yield up to `count` inputs of moderate size. In most, one or two operations cancel or tie."""
        decades = _MODERATE_DECADES[self._bits]
        for _ in range(count):
            spread = self._random.choice((decades // 4, decades // 2, decades))
            start = self._drawn(partial(self._power_of_ten, spread))
            is_paired = self._pairs and self._random.random() < _PAIRED_SHARE
            inputs = self._guide.satisfying(self._paired(start) if is_paired else start)
            ties = min(self._random.choice((0, 1, 1, 2)), len(self._targets))
            for order in self._random.sample(self._targets, ties):
                inputs = inputs and self._guide.satisfying(self._tied(inputs, order))
            if inputs and _is_within(inputs, decades + _SPARE_DECADES):
                yield inputs

    def scaled(self, count: int) -> Iterator[Inputs]:
        """Yield up to `count` inputs whose numbers are near one large scale, its reciprocal or 1."""
        large = 10.0 ** _SCALED_DECADES[self._bits]
        for _ in range(count):
            scales = self._random.sample((large, 1 / large, 1), self._random.randint(1, 2))
            if self._claim.applies(inputs := self._drawn(partial(self._random.choice, scales))):
                yield inputs

    def neighbours(self, inputs: Inputs, count: int) -> Iterator[Inputs]:
        """Yield inputs that are a few ulps away, and so cancel as badly, but round differently."""
        for _ in range(count):
            near = inputs
            for x in _floats_in(self._claim.instance.variables):
                value = tuple(_offset(y, self._random.randint(-_JITTER, _JITTER), x) for y in inputs[x].value)
                moved = {**near, x: Evaluation(value)}
                near = moved if self._claim.applies(moved) else near
            yield near

    def _power_of_ten(self, decades: int) -> float:
        return 10.0 ** self._random.randint(-decades, decades)

    def _drawn(self, scale: Callable[[], float]) -> Inputs:
        """Return random inputs with one scale for each variable. Two digits keep an example readable."""
        inputs, random = {}, self._random
        for x in self._claim.instance.variables:
            signs = random.choices((1, -1), (1 - _NEGATIVE_SHARE, _NEGATIVE_SHARE), k=x.type.size)
            if x.type.kind == "float":
                unit = scale() / 10
                numbers = [sign * random.randint(10, 99) * unit for sign in signs]
            else:
                numbers = [random.randrange(random.choice((2, 4, 100))) for _ in signs]
            inputs[x] = Evaluation(tuple(fit(number, x.type) for number in numbers))
        return inputs

    def _paired(self, inputs: Inputs) -> Inputs:
        """Move one variable next to another, which cancels inside an operator such as `distance`."""
        x, y = self._random.choice(self._pairs)
        value = (_offset(number, self._random.choice(_OFFSETS), x) for number in inputs[y].value)
        return {**inputs, x: Evaluation(tuple(value))}

    def _tied(self, inputs: Inputs, order: Sequence[Node]) -> Inputs:
        """Move one variable so that the last node nearly cancels or ties, in every lane if it can."""
        node, variable = order[-1], self._random.choice(_floats_in(order))
        size, ulps = variable.type.size, self._random.choice(_OFFSETS)
        pairs = [(self._random.randrange(node.type.size), self._random.randrange(size))]
        if size == node.type.size and node.op.componentwise:
            pairs = [(lane, lane) for lane in range(size)]
        for lane, moved in pairs:
            root = _solved(order, lane, Pin(variable, (moved,), inputs[variable].value[moved]), inputs)
            inputs = Pin(variable, (moved,), _offset(root, ulps, variable)).put_in(inputs)
        return inputs


def _can_tie(node: Node) -> bool:
    """Whether an operation on floats can jump, or be zero by cancellation."""
    takes_floats = bool(node.args) and node.args[0].type.kind == "float"
    can_cancel = node.type.kind == "float" and not node.op.moves and node.op not in _NEVER_CANCEL
    return takes_floats and (can_cancel or node.op in JUMPS)


def _solved(order: Sequence[Node], lane: int, start: Pin, inputs: Inputs) -> float:
    """Return where a lane of the last node cancels or ties, by the secant method from a pin's number."""
    node = order[-1]

    def level(x: float) -> float:
        """Return the quantity that is zero at a tie, or that jumps at whole numbers."""
        evaluations = trace(order, start._replace(number=x).put_in(inputs), lambda y, _: ieee(y, 64))
        if node.op not in JUMPS:
            return float(evaluations[node].value[lane])
        a, b = (evaluations[arg].value[lane] for arg in (node.args[0], node.args[-1]))
        return float(a - b if node.op in _COMPARISONS else a / b if node.op is arithmetic.MOD else a)

    x, y, goal = float(start.number), level(start.number), 0.0
    if node.op in _STAIRS and math.isfinite(y):
        goal = math.ceil(y) - (0.5 if node.op in _HALF_STAIRS else 0)
    next_x = x * 1.25
    for _ in range(_SECANT_STEPS):
        next_y = level(next_x)
        if next_y == y or not math.isfinite(next_y - y):
            break
        x, y, next_x = next_x, next_y, next_x - (next_y - goal) * (next_x - x) / (next_y - y)
        if abs(next_x - x) <= epsilon(start.variable.type.bits) * abs(x):
            break
    return next_x


def _offset(x: Number, ulps: int, variable: Node) -> Number:
    """Return a number of the variable's type that is so many ulps from `x`. Zero stays where it is."""
    ulp = math.ldexp(epsilon(variable.type.bits), math.frexp(x)[1] - 1) if x else 0
    return fit(fit(x, variable.type) + ulps * ulp, variable.type)


def _floats_in(nodes: Sequence[Node]) -> list[Node]:
    """Return the float variables among the nodes."""
    return [x for x in nodes if x.op is VARIABLE and x.type.kind == "float"]


def _is_within(inputs: Inputs, decades: int) -> bool:
    numbers = (x for value, _ in inputs.values() for x in value)
    return all(x == 0 or 10.0**-decades <= abs(x) <= 10.0**decades for x in numbers)
