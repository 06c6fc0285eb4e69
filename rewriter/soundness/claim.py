"""What an instance of a rule claims, decided at one input."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from enum import Enum
from itertools import compress, product
from operator import is_
from typing import NamedTuple, Protocol

from rewriter.ir.interpret import Evaluation, ieee, trace
from rewriter.ir.node import DOMAIN, ROUNDING, SPECIALS, Node, postorder
from rewriter.ir.numbers import Number
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.packing import FLOAT_INSPECTING_CASTS, PACK_HALF
from rewriter.ir.operators.transcendental import ATAN2
from rewriter.rulebook.builder import MATTERS_OF_FORM, PREDICATES
from rewriter.soundness.finite import finite_lanes
from rewriter.soundness.reals import OutOfReach, are_equal, precisely

Inputs = Mapping[Node, Evaluation]  # a variable stands for any expression, so it too can be undefined


class Equality(Hashable, Protocol):
    """Two sides that are said to agree where the conditions hold: a rule's instance, or two questions."""

    pattern: Node
    replacement: Node
    conditions: list[Node]
    variables: tuple[Node, ...]

    @property
    def relaxations(self) -> int: ...


class Ruling(Enum):
    HOLDS = "the two sides agree"
    SILENT = "the rule claims nothing here"
    DIFFERS = "the two sides differ"
    DIFFERS_OVER_REALS = "the two sides differ over the reals"
    DIFFERS_IN_SPECIALS = "the two sides differ at NaN, at an infinity or in the sign of zero"
    NARROWS_DOMAIN = "the replacement is undefined where the pattern is defined"
    WIDENS_DOMAIN = "the pattern is undefined where the replacement is defined"


class Finding(NamedTuple):
    ruling: Ruling
    sides: tuple[Evaluation, ...] = ()  # of the pattern and the replacement

    @property
    def refutes(self) -> bool:
        return self.ruling not in (Ruling.HOLDS, Ruling.SILENT)


NO_CLAIM = Finding(Ruling.SILENT)


class Condition:
    """One of the conjuncts of a rule's `if`."""

    def __init__(self, root: Node) -> None:
        self.root = root
        self._order = postorder([root])
        self._predicates = [node for node in self._order if node.op in PREDICATES.values()]
        self.variables = [node for node in self._order if node.op is VARIABLE]
        self._last_given: list[Evaluation] | None = None
        self._last_failing: list[int] = []

    def failing_lanes(self, inputs: Inputs) -> list[int]:
        """The components in which it is false or undefined, when its predicates answer for the best."""
        given = [inputs[x] for x in self.variables]
        # A search moves one variable at a time. Equality would not do here, as 0.0 == -0.0.
        if self._last_given is None or not all(map(is_, given, self._last_given)):
            choices = product(*(_answers(predicate, inputs) for predicate in self._predicates))
            self._last_failing = min((self._failing_lanes(inputs, answers) for answers in choices), key=len)
            self._last_given = given
        return self._last_failing

    def _failing_lanes(self, inputs: Inputs, answers: tuple[bool, ...]) -> list[int]:
        answered = {predicate: Evaluation((answer,)) for predicate, answer in zip(self._predicates, answers)}
        value, defined = trace(self._order, {**inputs, **answered})[self.root]
        return [lane for lane, holds in enumerate(value) if not (holds and defined)]


def _answers(predicate: Node, inputs: Inputs) -> tuple[bool, ...]:
    if predicate.op in MATTERS_OF_FORM:
        return True, False
    # A NaN that comes in is defined: the optimiser proves `defined` of any input.
    return (trace(postorder(predicate.args), inputs)[predicate.args[0]].defined,)


class Claim:
    def __init__(self, instance: Equality) -> None:
        self.instance = instance
        self._sides = (instance.pattern, instance.replacement)
        self._order = postorder(self._sides)
        self._kept = set(postorder([instance.replacement]))
        self._signed = [x for node in self._order if reads_sign_of_zero(node) for x in node.args]
        self.conditions = [Condition(x) for x in instance.conditions if x.op not in MATTERS_OF_FORM]

    def applies(self, inputs: Inputs) -> bool:
        """Whether the optimiser could prove the rule's condition of these inputs."""
        return not any(condition.failing_lanes(inputs) for condition in self.conditions)

    def at(self, inputs: Inputs) -> Finding:
        ignores_specials = self.instance.relaxations & SPECIALS
        if (ignores_specials and not _are_finite(inputs.values())) or not self.applies(inputs):
            return NO_CLAIM
        if self.instance.relaxations & ROUNDING:
            return self._over_reals(inputs) if ignores_specials else self._with_specials(inputs)
        outcomes = trace(self._order, inputs)
        if ignores_specials and not _are_finite(outcomes.values()):
            return self._beside_overflow(outcomes)
        return self._compared(outcomes, _are_one_number if ignores_specials else _are_identical)

    def _beside_overflow(self, outcomes: Mapping[Node, Evaluation]) -> Finding:
        """An overflow excuses only the components that it has a say in."""
        lanes = finite_lanes(self._order, outcomes)
        counted = [a and b for a, b in zip(*(lanes[side] for side in self._sides))]
        if all(counted) or (any(counted) and all(outcomes[side].defined for side in self._sides)):
            return self._compared(outcomes, _are_one_number, counted)
        return NO_CLAIM

    def _over_reals(self, inputs: Inputs) -> Finding:
        """A difference counts only if twice the digits do not make it go away."""
        try:
            finding = self._compared(self._exactly(inputs), are_equal)
            if finding.refutes:
                finding = self._compared(self._exactly(inputs, factor=2), are_equal)
        except OutOfReach:
            return NO_CLAIM
        is_in_value = finding.ruling is Ruling.DIFFERS
        return finding._replace(ruling=Ruling.DIFFERS_OVER_REALS) if is_in_value else finding

    def _exactly(self, inputs: Inputs, factor: int = 1) -> Mapping[Node, Evaluation]:
        return precisely(lambda reals: reals.trace(self._order, inputs), factor)

    def _with_specials(self, inputs: Inputs) -> Finding:
        """`rounding` alone excuses neither a NaN or infinity that comes in, nor the sign of an exact zero."""
        finding = self._over_reals(inputs)
        if finding.refutes and not _are_finite(inputs.values()):
            return finding._replace(ruling=Ruling.DIFFERS_IN_SPECIALS)
        if finding.ruling is Ruling.HOLDS and 0 in finding.sides[0].value:
            outcomes = trace(self._order, inputs)
            pattern, replacement = (outcomes[side] for side in self._sides)
            components = zip(finding.sides[0].value, pattern.value, replacement.value)
            if any(exact == a == b == 0 and not _are_identical(a, b) for exact, a, b in components):
                return Finding(Ruling.DIFFERS_IN_SPECIALS, (pattern, replacement))
        if finding.ruling is Ruling.HOLDS and self._signed:
            return self._by_sign_of_zero(inputs) or finding
        return finding

    def _by_sign_of_zero(self, inputs: Inputs) -> Finding | None:
        """A difference in floats that is all due to the sign of an exact zero, read on the way."""
        signed = trace(self._order, inputs)
        finding = self._compared(signed, _are_one_value)
        if finding.ruling is not Ruling.DIFFERS:
            return None
        unsigned = trace(self._order, inputs, lambda x, bits: ieee(x, bits) + 0.0)
        try:
            exact = self._exactly(inputs)
        except OutOfReach:
            return None
        read = (pair for node in self._signed for pair in zip(signed[node].value, exact[node].value))
        if self._compared(unsigned, _are_one_value).refutes or any(x == 0 != real for x, real in read):
            return None
        return finding._replace(ruling=Ruling.DIFFERS_IN_SPECIALS)

    def _compared(
        self,
        outcomes: Mapping[Node, Evaluation],
        agree: Callable[[Number, Number], bool],
        counted: Sequence[bool] = (),
    ) -> Finding:
        pattern, replacement = sides = tuple(outcomes[side] for side in self._sides)
        if not pattern.defined:
            dropped = (x for x in self.instance.variables if x not in self._kept)
            may_widen = self.instance.relaxations & DOMAIN or any(not outcomes[x].defined for x in dropped)
            return Finding(Ruling.WIDENS_DOMAIN, sides) if replacement.defined and not may_widen else NO_CLAIM
        if not replacement.defined:
            return Finding(Ruling.NARROWS_DOMAIN, sides)
        if self.instance.pattern.type.kind != "float":
            agree = _are_one_number
        agreements = map(agree, pattern.value, replacement.value)
        agrees = all(compress(agreements, counted) if counted else agreements)
        return Finding(Ruling.HOLDS if agrees else Ruling.DIFFERS, sides)


def reads_sign_of_zero(node: Node) -> bool:
    """Whether it can make two defined and different numbers of 0 and -0."""
    return node.op in (*FLOAT_INSPECTING_CASTS, PACK_HALF, ATAN2)


def _are_finite(outcomes: Iterable[Evaluation]) -> bool:
    """An undefined value is a matter for `domain`, whatever stands in for it."""
    return all(math.isfinite(x) for value, defined in outcomes if defined for x in value)


def _are_one_number(a: Number, b: Number) -> bool:
    return bool(a == b)


def _are_one_value(a: Number, b: Number) -> bool:
    return _are_one_number(a, b) or _are_identical(a, b)


def _are_identical(a: Number, b: Number) -> bool:
    return repr(float(a)) == repr(float(b))
