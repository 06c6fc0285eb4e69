"""Compares two functions at one input."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from rewriter.ir.node import ROUNDING, Node, apply, postorder
from rewriter.ir.operators.structure import CONSTRUCT
from rewriter.ir.program import Function
from rewriter.ir.skeleton import roots_of
from rewriter.ir.types import VOID
from rewriter.soundness.claim import NO_CLAIM, Claim, ClaimStatus, Inputs, PointResult
from rewriter.soundness.equivalence.calls import is_call
from rewriter.soundness.equivalence.equation import Equation
from rewriter.soundness.equivalence.symbolic import PathLimitExceeded, execute_symbolically
from rewriter.soundness.equivalence.tolerance import ConstantTolerance, PerturbedEvaluator
from rewriter.soundness.reals import PrecisionExceeded, Reals, with_enough_precision

# A kind of difference, as which of the two sides are defined.
Kind = tuple[bool, bool]
IN_VALUE, ONLY_FIRST, ONLY_SECOND = (True, True), (True, False), (False, True)

_WORK_OF_A_BRANCH = 10


class _Case(NamedTuple):
    claim: Claim
    tolerance: ConstantTolerance | None
    size: int


class _Undecided(Exception):
    """Raised when a branch's condition is undefined, or depends on how a constant was rounded."""


class Comparison:
    """Two functions to compare, with the assumptions on their inputs and the relaxations allowed.

    `whole` covers every path through both. It is None if there are too many paths or loop iterations.
    """

    def __init__(
        self, functions: Sequence[Function], inputs: Mapping[str, Node], conditions: Sequence[Node], mode: int
    ) -> None:
        self._functions, self._inputs, self._conditions, self._mode = functions, inputs, conditions, mode
        self.work = 0  # in nodes that were evaluated
        self.met_rounded_constants = False
        self.calls: set[str] = set()
        try:
            self.whole: _Case | None = self._case(
                [execute_symbolically(function, inputs) for function in functions]
            )
        except PathLimitExceeded:  # each input then gets DAGs for the path that it takes
            self.whole = None

    @cached_property
    def outline(self) -> Equation:
        """An equation that has the variables, conditions and constants to draw inputs from."""
        if self.whole:
            sides = self.whole.claim.instance.pattern, self.whole.claim.instance.replacement
            return Equation(sides, self._conditions, self._mode, self._conditions)
        written = postorder(root for function in self._functions for root in roots_of(function.body or []))
        parameters = (x for function in self._functions for x in function.parameters if x.leaf in written)
        constants = apply(CONSTRUCT, VOID, *(node for node in written if node.is_constant))
        others = [*(self._inputs[x.name] for x in parameters), *self._conditions]
        return Equation((constants, constants), self._conditions, self._mode, others)

    def at(self, inputs: Inputs) -> PointResult:
        """Compare the functions at these inputs, allowing for the rounding of their constants."""
        try:
            case = self.whole or self._case([self._path(x, inputs) for x in self._functions])
            self.work += case.size
            point_result = case.claim.at(inputs)
            if (
                point_result.refutes
                and case.tolerance
                and with_enough_precision(partial(case.tolerance.explains, inputs))
            ):
                self.met_rounded_constants = True
                return PointResult(ClaimStatus.HOLDS)
        except (PathLimitExceeded, PrecisionExceeded, _Undecided):
            return NO_CLAIM
        return point_result

    def _case(self, sides: Sequence[Node]) -> _Case:
        nodes = postorder(sides)
        self.calls |= {node.op.name for node in nodes if is_call(node)}
        claim = Claim(Equation(sides, self._conditions, self._mode))
        return _Case(claim, ConstantTolerance(sides) if self._mode & ROUNDING else None, len(nodes))

    def _path(self, function: Function, inputs: Inputs) -> Node:
        """The DAG of the path that these inputs take."""
        follow = partial(self._followed, function, inputs)
        return with_enough_precision(follow) if self._mode & ROUNDING else follow(None)

    def _followed(self, function: Function, inputs: Inputs, reals: Reals | None) -> Node:
        runs = [PerturbedEvaluator(inputs, reals, direction) for direction in ((0, 1, -1) if reals else (0,))]

        def decide(condition: Node) -> bool:
            self.work += _WORK_OF_A_BRANCH
            evaluations = {run[condition] for run in runs}
            (holds,), defined = evaluations.pop()
            if evaluations or not defined:
                raise _Undecided
            return bool(holds)

        return execute_symbolically(function, self._inputs, decide)
