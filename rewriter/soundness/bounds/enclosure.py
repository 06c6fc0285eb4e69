"""Evaluates a scalar expression over a box of inputs, with its derivatives and its rounding error.

The ends of intervals are doubles. For a reference value, that is itself the arithmetic whose error is found.
"""

import math
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from rewriter.ir import intervals
from rewriter.ir.interpret import ieee, interpret
from rewriter.ir.intervals import EITHER, EVERYTHING, FALSE, TRUE, Interval, add, epsilon, hull, multiply
from rewriter.ir.node import Node, apply, filled, postorder, transform
from rewriter.ir.numbers import SMALLEST_NORMAL, round_float
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.arithmetic import ADD, FMA, MUL, NEG
from rewriter.ir.operators.common import MIX
from rewriter.ir.operators.logic import AND, COMPARISONS, NOT, OR, SELECT, XOR
from rewriter.ir.operators.structure import CONVERT
from rewriter.ir.operators.transcendental import COS, SIN, TANH
from rewriter.ir.types import Type
from rewriter.soundness.bounds.calculus import CORRECTLY_ROUNDED, FUNCTIONS, LOOSE, ONE, ZERO, loose_error

Box = Mapping[Node, Interval]

_LOGIC = (*COMPARISONS, AND, OR, NOT, XOR)
_LIBRARY_ULPS = 4  # of Python's `math`, at most
# A driver's error is bounded only this far from zero.
_REACH = {SIN: math.pi + 1e-6, COS: math.pi + 1e-6, TANH: 5.0}


class Enclosure(NamedTuple):
    """Bounds on one value, that hold at every point of a box."""

    exact: Interval  # over the reals
    slopes: Sequence[Interval]  # of the exact value, by each variable
    computed: Interval  # in floats, on any driver
    error: float  # between the two at one point
    defined: Interval = TRUE  # always, never or `EITHER`. The other fields hold only if always.


class Expression:
    """A scalar expression that is computed in floats of one width."""

    def __init__(self, root: Node, variables: Sequence[Node], bits: int) -> None:
        self._order, self._variables = postorder(transform([root], _expanded)), variables
        self._root, self._type = root, Type("float", bits)
        self._constants = {x: self._constant(float(x.value[0])) for x in self._order if x.is_constant}

    @property
    def unsupported(self) -> str | None:
        """The name of an operator or a type in it that has no enclosure, if there is one."""
        return next(filter(None, map(_unsupported, self._order)), None)

    def at(self, point: Mapping[Node, float]) -> Interval:
        """Return its exact value at one input, as nearly as doubles can."""
        (value,) = interpret(self._root, {x: (y,) for x, y in point.items()}, lambda x, _: ieee(x, 64)).value
        return Interval(float(value), float(value))

    def over(self, box: Box) -> Enclosure:
        """Return the enclosure of its value."""
        known = dict(self._constants)
        for x, side in box.items():
            known[x] = Enclosure(side, [ONE if y is x else ZERO for y in self._variables], side, 0)
        for node in self._order:
            if node.args:
                known[node] = self._operation(node, [known[arg] for arg in node.args])
        return known[self._order[-1]]

    def _constant(self, exact: float) -> Enclosure:
        """A `mediump` operation may round its constant, or not."""
        rounded = round_float(exact, self._type.bits)
        slopes = [ZERO] * len(self._variables)
        return Enclosure(
            Interval(exact, exact), slopes, intervals.spanning((exact, rounded)), abs(rounded - exact)
        )

    def _operation(self, node: Node, operands: Sequence[Enclosure]) -> Enclosure:
        if node.op is SELECT:
            return _selected(*operands)
        if node.op in (AND, OR):  # either operand may decide, even if the other is undefined
            deciding = TRUE if node.op is OR else FALSE
            if decided := [x for x in operands if x.computed == deciding and x.defined == TRUE]:
                return decided[0]
            if any(x.defined != TRUE for x in operands):
                return operands[0]._replace(defined=EITHER)
        if (defined := min(x.defined for x in operands)) != TRUE:
            return operands[0]._replace(defined=defined)
        if node.op is MIX:
            first, second = operands
            computed = hull((first.computed, second.computed))
            return first._replace(computed=computed, error=max(first.error, second.error))
        either = [hull((x.exact, x.computed)) if x.error else x.exact for x in operands]
        if node.op in _LOGIC or node.op is CONVERT:
            assert node.op.bounds is not None
            (truth,) = either if node.op is CONVERT else node.op.bounds(node, *((x,) for x in either))
            return _jumping(truth, truth, len(operands[0].slopes))
        if (defined := self._domain(node, either)) != TRUE:
            return operands[0]._replace(defined=defined)
        return self._arithmetic(node, operands, either)

    def _domain(self, node: Node, operands: Sequence[Interval]) -> Interval:
        """Whether the result is defined and is a number."""
        function = FUNCTIONS[node.op]
        infinite = sum(x.is_unbounded for x in operands)
        may_be_nan = infinite > 1 or (infinite and node.op is MUL and any(x.holds(0) for x in operands))
        is_beyond_reach = self._type.bits < 64 and operands[0].magnitude > _REACH.get(node.op, math.inf)
        return EITHER if (may_be_nan and function.ulps) or is_beyond_reach else function.domain(*operands)

    def _arithmetic(self, node: Node, operands: Sequence[Enclosure], either: Sequence[Interval]) -> Enclosure:
        function = FUNCTIONS[node.op]
        if node.op is MUL and node.args[0] is node.args[1]:
            function = function._replace(image=lambda x, _: intervals.square(x))
        exact, partials = function.image(*(x.exact for x in operands)), function.partials(*either)
        slopes = [_chain_rule(partials, each) for each in zip(*(x.slopes for x in operands))]
        computed, rounding = self._rounded(function.image(*(x.computed for x in operands)), function.ulps)
        inherited = sum(
            by.magnitude * x.error for by, x in zip(partials, operands) if x.error and by.magnitude
        )
        error = inherited + rounding
        if self._type.bits < 64 or error == math.inf:  # in doubles, the exact interval is itself rounded
            error = min(error, _distance(exact, computed))
        return Enclosure(exact, slopes, computed, error)

    def _rounded(self, result: Interval, ulps: float) -> tuple[Interval, float]:
        """Return where an operation's result lies once it is rounded, and how far that may move it."""
        if not ulps:
            return result, 0
        bits, size = self._type.bits, result.magnitude
        relative, absolute = ulps * epsilon(bits), 0.0
        if bits == 64:
            relative = min(ulps, _LIBRARY_ULPS) * epsilon(bits)
        elif ulps == LOOSE:
            relative = absolute = loose_error(bits)
        # Correct rounding is monotonic, so it never takes `1 - x * x` below zero. The interval also holds
        # the result before rounding, which is what a fused multiply-add uses.
        spread = result if ulps == CORRECTLY_ROUNDED else intervals.widened(result, relative, absolute)
        computed = intervals.fitted(spread, self._type)
        if computed.is_unbounded:
            return computed, math.inf
        if intervals.absolute(spread).low < SMALLEST_NORMAL[bits]:  # which may be flushed to zero
            computed, absolute = hull((computed, ZERO)), absolute + min(size, SMALLEST_NORMAL[bits])
        return computed, relative * size + absolute


def _expanded(node: Node) -> Node:
    """Spell `fma` in steps that may each round. Give `mix` the two formulas that drivers use as operands."""

    def plus(a: Node, b: Node) -> Node:
        return apply(ADD, node.type, a, b)

    def times(a: Node, b: Node) -> Node:
        return apply(MUL, node.type, a, b)

    if node.op is FMA:
        return plus(times(*node.args[:2]), node.args[2])
    if node.op is not MIX:
        return node
    a, b, t = node.args
    by_difference = plus(a, times(plus(b, apply(NEG, node.type, a)), t))
    by_weights = plus(times(a, plus(filled(node.type, 1), apply(NEG, node.type, t))), times(b, t))
    return apply(MIX, node.type, by_difference, by_weights)


def _unsupported(node: Node) -> str | None:
    if not node.type.is_scalar or node.type.kind not in ("float", "bool") or node.type.bits == 64:
        return "vectors" if not node.type.is_scalar else "integers" if node.type.is_integer else "doubles"
    if node.op is VARIABLE:
        return "a bool variable" if node.type.kind == "bool" else None
    is_known = node.is_constant or node.op in FUNCTIONS or node.op in (*_LOGIC, SELECT, MIX)
    return None if is_known or (node.op is CONVERT and node.args[0].type.kind == "bool") else node.op.name


def _chain_rule(partials: Sequence[Interval], slopes: Sequence[Interval]) -> Interval:
    pairs = ((by, slope) for by, slope in zip(partials, slopes) if by is not ZERO and slope is not ZERO)
    terms = [slope if by is ONE else multiply(by, slope) for by, slope in pairs]
    return reduce(add, terms) if terms else ZERO


def _distance(a: Interval, b: Interval) -> float:
    """The farthest that a point of one can be from a point of the other."""
    return math.inf if a.is_unbounded or b.is_unbounded else max(a.high - b.low, b.high - a.low)


def _jumping(exact: Interval, computed: Interval, variables: int) -> Enclosure:
    """The enclosure of a value that is constant on the box, or else may jump anywhere in it."""
    slope = ZERO if exact.low == exact.high else EVERYTHING
    return Enclosure(exact, [slope] * variables, computed, _distance(exact, computed))


def _selected(condition: Enclosure, yes: Enclosure, no: Enclosure) -> Enclosure:
    if condition.defined != TRUE:
        return condition
    if condition.computed != EITHER:
        return yes if condition.computed == TRUE else no
    if yes.defined != TRUE or no.defined != TRUE:
        return yes._replace(defined=hull((yes.defined, no.defined)))
    return _jumping(hull((yes.exact, no.exact)), hull((yes.computed, no.computed)), len(yes.slopes))
