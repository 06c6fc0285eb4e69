"""Unit-length analysis: how far the length of a vector can be from 1, with the hardware's error.

The length is never exactly 1, so no interval is narrowed by it: the `dot` of two unit vectors may exceed 1.
"""

import math
from collections.abc import Sequence
from functools import cached_property

from rewriter.analysis.fact_tests import unit_test
from rewriter.analysis.on_demand import OnDemand
from rewriter.analysis.spelled_out import as_reflection, is_normalisation
from rewriter.ir.intervals import TRUE, epsilon
from rewriter.ir.node import PRECISION_BITS, Node, working_bits
from rewriter.ir.operators.arithmetic import ADD, NEG
from rewriter.ir.operators.common import ABS
from rewriter.ir.operators.geometric import FACE_FORWARD, LENGTH_ULPS, NORMALIZE, REFLECT
from rewriter.ir.operators.logic import SELECT
from rewriter.ir.operators.structure import AT_PRECISION, CONSTRUCT, CONVERT, SWIZZLE
from rewriter.ir.operators.transcendental import COS, SIN, hardware_error
from rewriter.ir.shuffle import Lane, lanes_of

# The most error that still counts as rounding, by float width. It is twice that of `sin` and `cos`.
TOLERANCE = {16: 2.0**-3, 32: 2.0**-9, 64: 2.0**-40}
_SPELLED_OUT_ULPS = 32  # enough for two `dot`s, a division and a few products


class UnitLength(OnDemand[float]):
    """A bound on `abs(length(v) - 1)` for each vector, wherever it is defined and nothing overflows."""

    follows = (NEG, ABS, CONVERT, AT_PRECISION, SELECT, REFLECT, FACE_FORWARD, SWIZZLE, CONSTRUCT)

    def is_unit(self, vector: Node, mode: int) -> bool:
        """Whether an operation in this mode may take the vector's length to be 1."""
        return self.of(vector) <= TOLERANCE[16 if mode & PRECISION_BITS else vector.type.bits]

    def _inputs(self, node: Node) -> Sequence[Node]:
        if node.type.kind != "float" or not node.type.is_vector:
            return ()
        if mirrored := as_reflection(node):
            return [mirrored.incident] if mirrored.is_divided else [mirrored.incident, mirrored.axis]
        inputs = super()._inputs(node)
        if inputs and node.op.moves and node.args:
            whole = _rearranged(_nonzero_lanes(node))
            return [whole] if whole else ()
        return inputs

    def _computed(self, node: Node, inputs: Sequence[float]) -> float:
        if node.type.kind != "float" or not node.type.is_vector:
            return math.inf
        ulp = epsilon(working_bits(node))
        if node.op is NORMALIZE or node in self._assumed:
            return LENGTH_ULPS * ulp
        if is_normalisation(node):
            return _SPELLED_OUT_ULPS * ulp
        if node.is_constant:
            error = abs(math.hypot(*node.value) - 1)
            return error if error <= ulp else math.inf  # a few digits short, it needs its `normalize`
        if not inputs:
            return _circle_error(_nonzero_lanes(node)) if node.op is CONSTRUCT else math.inf
        if node.op is SELECT and not node.args[0].type.is_scalar:
            return math.inf
        if node.op in (REFLECT, ADD):  # which scale the part along the normal by `2 * dot(n, n) - 1`
            incident, normal = inputs if len(inputs) == 2 else (inputs[0], 0)
            own = (LENGTH_ULPS if node.op is REFLECT else _SPELLED_OUT_ULPS) * ulp
            return (1 + incident) * (2 * (1 + normal) * (1 + normal) - 1) - 1 + own
        if node.op.moves:
            return max(inputs)
        error = max(inputs[1:]) if node.op is SELECT else inputs[0] + ulp
        # An author normalises again what was held in half floats, so that counts as normalised in them.
        return max(error, LENGTH_ULPS * ulp)

    @cached_property
    def _assumed(self) -> set[Node | None]:
        return {unit_test(node) for node, range_ in self._ranges.facts.items() if set(range_) == {TRUE}}


def _nonzero_lanes(vector: Node) -> list[Lane]:
    """The components that are not zero, without their signs."""
    lanes = [lane for lane in lanes_of(vector) if not lane[0].is_all(0)]
    return [lanes_of(x.args[0])[at] if x.op is NEG else (x, at) for x, at in lanes]


def _rearranged(lanes: Sequence[Lane]) -> Node | None:
    """The vector of which these are all the components, each once."""
    if not lanes:
        return None
    whole = lanes[0][0]
    return whole if len(lanes) == whole.type.size and set(lanes) == set(lanes_of(whole)) else None


def _circle_error(lanes: Sequence[Lane]) -> float:
    """The error of a vector whose components are the sine and the cosine of one angle."""
    if len(lanes) != 2 or {x.op for x, _ in lanes} != {SIN, COS}:
        return math.inf
    first, second = (lanes_of(x.args[0])[at] for x, at in lanes)
    return math.hypot(*(hardware_error(x) for x, _ in lanes)) if first == second else math.inf
