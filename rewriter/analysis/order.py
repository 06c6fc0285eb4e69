"""Proves the order of related values, such as `min(a, b) <= max(a, c)`, which intervals cannot.

To show that `b - a` is not negative, it replaces the latest operation in that linear form by a bound in the
operands, until what the two values share has cancelled and intervals settle the rest.
"""

import math
from collections.abc import Iterator

from rewriter.analysis.common_terms import CommonTerms
from rewriter.analysis.linear_bounds import ABOVE, BELOW, Bound, Operation, has_bounds
from rewriter.analysis.linear_forms import Form, Rational, form_of, lane_at, operand_lanes, rational
from rewriter.analysis.monotonicity import premises
from rewriter.analysis.ranges import Ranges, as_seen_in
from rewriter.ir.intervals import EITHER, FALSE, TRUE, Interval, Range, opposite
from rewriter.ir.node import PRECISION_BITS, Node, may_be_real
from rewriter.ir.operators.arithmetic import ADD, MUL, NEG
from rewriter.ir.operators.common import MAX, MIN
from rewriter.ir.operators.logic import EQ, GT, LE, LT, NE
from rewriter.ir.shuffle import Lane

_MOST_STEPS = 60  # of one proof


class Order:
    """The prover of one comparison. `over_reals`, it ignores the rounding of operations that allow that."""

    def __init__(self, comparison: Node, common: CommonTerms, ranges: Ranges, over_reals: bool) -> None:
        self._comparison, self._common, self._ranges = comparison, common, ranges
        self._over_reals = over_reals
        self._steps_left = 0

    def decided(self) -> Range:
        """Return the range of the comparison."""
        a, b = self._comparison.args
        return tuple(self._decided(lane_at(a, at), lane_at(b, at)) for at in range(a.type.size))

    def _decided(self, a: Lane, b: Lane) -> Interval:
        op, is_float = self._comparison.op, a[0].type.kind == "float"
        if is_float and (a == b or not all(self._is_number(x, self._comparison) for x in (a, b))):
            return EITHER  # `x == x` is a test for NaN
        if op in (GT, LE):
            a, b = b, a
        if op in (EQ, NE):
            truth = self._equality(a, b)
        else:
            truth = TRUE if self._precedes(a, b, True) else FALSE if self._precedes(b, a, False) else EITHER
        return truth if op in (LT, GT, EQ) else opposite(truth)

    def _equality(self, a: Lane, b: Lane) -> Interval:
        if a[0].type.is_integer:
            period = 1 << a[0].type.bits
            difference = self._modulo_wrapping(form_of(b).minus(form_of(a)))
            least, most = self._least(difference), -self._least(difference.times(-1))
            if least == most and least % period == 0:
                return TRUE
            if least % period and least // period == most // period:
                return FALSE
        if self._precedes(a, b, False):
            return FALSE if self._precedes(a, b, True) else TRUE if self._precedes(b, a, False) else EITHER
        return FALSE if self._precedes(b, a, True) else EITHER

    def _modulo_wrapping(self, form: Form) -> Form:
        """Expand the sums and the constant multiples in a form, which may change it by a whole wrap."""
        settled: set[Lane] = set()
        while lane := self._latest(form, settled):
            settled.add(lane)
            if lane[0].op in (NEG, ADD, MUL) and self._ranges.inputs_of(lane[0]):
                x, *rest = sorted(map(form_of, operand_lanes(lane)), key=lambda operand: not operand.terms)
                if lane[0].op is not MUL:
                    form = form.substituted(lane, x.plus(rest[0]) if rest else x.times(-1))
                elif not rest[0].terms:
                    form = form.substituted(lane, x.times(rest[0].constant))
        return form

    def _precedes(self, a: Lane, b: Lane, strictly: bool) -> bool:
        """Whether `a < b`, or else `a <= b`."""
        self._steps_left = _MOST_STEPS
        gap = form_of(b).minus(form_of(a))
        if a[0].type.is_integer:
            return self._holds(gap if strictly else gap.offset(1), True, frozenset())
        return self._holds(gap, strictly, frozenset()) or (not strictly and self._has_sign_of_sum(gap))

    def _has_sign_of_sum(self, form: Form) -> bool:
        """Whether the form is one float sum alone, and the exact sum shows that it is not negative."""
        if len(form.terms) != 1 or form.constant:
            return False
        (lane,) = form.terms
        if lane[0].op is not ADD or not self._may_look_into(lane[0]):
            return False
        operands = operand_lanes(lane)
        # A driver may fuse or regroup these with the sum, which then never sees their rounded values.
        if any((operand_lanes(x)[0] if x[0].op is NEG else x)[0].op in (ADD, MUL) for x in operands):
            return False
        total = form_of(operands[0]).plus(form_of(operands[1]))
        are_numbers = all(self._is_number(x, lane[0]) for x in operands)
        return are_numbers and self._holds(form.substituted(lane, total), False, frozenset())

    def _holds(self, form: Form, strictly: bool, settled: frozenset[Lane]) -> bool:
        """Whether a value that the form bounds from below is positive, or else not negative."""
        if self._is_plain(form, strictly):
            return True
        self._steps_left -= 1
        lane = self._latest(form, settled)
        if self._steps_left < 0 or not lane or self._least(form.times(-1)) > 0:
            return False
        # In `min(x, 9) - min(x, 5)`, which operand bounds the second depends on which one the first is.
        others = {x for x, factor in form.terms.items() if x[0].op is not (MIN if factor > 0 else MAX)}
        case_split = self._latest(form, settled | others) if lane in others else None
        return (
            self._by_monotonicity(form, lane, strictly)
            or self._by_bounds(form, lane, strictly, settled)
            or self._holds(form, strictly, settled | {lane})
            or (case_split is not None and self._by_bounds(form, case_split, strictly, settled))
        )

    def _by_bounds(self, form: Form, lane: Lane, strictly: bool, settled: frozenset[Lane]) -> bool:
        """Whether it holds with one term replaced by a bound."""
        return any(
            all(self._holds(form.substituted(lane, x), strictly, settled | {lane}) for x in bound)
            for bound in self._bounds(lane, BELOW if form.terms[lane] > 0 else ABOVE)
        )

    def _is_plain(self, form: Form, strictly: bool) -> bool:
        """Whether intervals alone prove it."""
        least = self._least(form)
        return least > 0 or (least == 0 and (form.is_strict or not strictly))

    def _by_monotonicity(self, form: Form, lane: Lane, strictly: bool) -> bool:
        """Whether the form holds a difference `f(b) - f(a)` that is not negative, and the rest is not."""
        node, factor = lane[0], form.terms[lane]
        for other in form.terms:
            if form.terms[other] != -factor or other[0].head != node.head:
                continue
            if not all(map(self._may_look_into, (node, other[0]))):
                continue
            lesser, greater = map(self._operation, (other, lane) if factor > 0 else (lane, other))
            rest = form.substituted(lane, Form({other: 1}))
            if not all(self._is_number(x, node) for x in (*lesser.lanes, *greater.lanes)):
                continue
            needs_gap = not self._is_plain(rest, strictly)
            for forms, keeps_strictness in premises(lesser, greater) if self._is_plain(rest, False) else ():
                if keeps_strictness >= needs_gap and all(
                    self._holds(x, needs_gap, frozenset()) for x in forms
                ):
                    return True
        return False

    def _bounds(self, lane: Lane, side: int) -> Iterator[Bound]:
        node = lane[0]
        for comparison in self._common.assumed:
            ends = comparison.args if side == ABOVE else comparison.args[::-1]
            for own, other in ([lane_at(x, each) for x in ends] for each in range(ends[0].type.size)):
                if own == lane:
                    yield [form_of(other).offset(0, is_strict=comparison.op is LT)]
        if has_bounds(node) and self._may_look_into(node):
            for bound in self._operation(lane).bounds(side):
                if all(self._is_number(x, node) for form in bound for x in form.terms):
                    yield bound

    def _operation(self, lane: Lane) -> Operation:
        return Operation(lane, self._ranges, self._over_reals and may_be_real(lane[0].mode))

    def _may_look_into(self, node: Node) -> bool:
        """Whether it is a componentwise operation that does not round its operands to another precision."""
        is_alike = node.type.kind != "float" or not (node.mode ^ self._comparison.mode) & PRECISION_BITS
        return bool(is_alike and node.args and node.op.componentwise and self._ranges.inputs_of(node))

    def _is_number(self, lane: Lane, user: Node) -> bool:
        """Whether the component is neither undefined nor, as far as its user cares, NaN."""
        return not as_seen_in(user.mode & self._comparison.mode, self._ranges.of(lane[0]))[lane[1]].taint

    def _latest(self, form: Form, settled: set[Lane] | frozenset[Lane]) -> Lane | None:
        """The term to expand next: of those that could lead to a cancellation, the last to be computed."""
        rank = self._common.rank
        candidates = (lane for lane in form.terms if lane[0] in rank and lane not in settled)
        return max(candidates, key=lambda lane: rank[lane[0]], default=None)

    def _least(self, form: Form) -> Rational | float:
        total = form.constant
        for (node, at), factor in form.terms.items():
            interval = self._ranges.of(node)[at]
            end = interval.low if factor > 0 else interval.high
            if not math.isfinite(end):
                return -math.inf
            total += factor * rational(end)
        return total
