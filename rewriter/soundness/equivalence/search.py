"""Looks for inputs at which two functions differ: by a seeded test, and then with Z3 if it is installed."""

from collections.abc import Iterator
from itertools import chain, zip_longest
from random import Random
from typing import NamedTuple

from rewriter.ir.interpret import Evaluation
from rewriter.ir.node import DOMAIN
from rewriter.soundness.claim import NO_CLAIM, Claim, ClaimStatus, Inputs, PointResult
from rewriter.soundness.equivalence.calls import with_numbered_calls
from rewriter.soundness.equivalence.comparison import IN_VALUE, ONLY_FIRST, ONLY_SECOND, Comparison, Kind
from rewriter.soundness.equivalence.equation import Equation
from rewriter.soundness.equivalence.values import uses_partly_set
from rewriter.soundness.guided_search import GuidedSearch
from rewriter.soundness.inputs import InputSpace
from rewriter.soundness.shrink import shrunk
from rewriter.soundness.verdict import HOW_TO_PROVE, can_prove

_POINTS = 300  # of each kind
_MOST_WORK = 60_000  # in nodes that are evaluated, for the test and again for each shrinking


class EquivalenceResult(NamedTuple):
    """The differences that were found between two functions, and whether their absence is proved."""

    differences: dict[Kind, tuple[Inputs, PointResult]]  # the first of each kind
    is_reached: bool  # whether the sides were compared at some input, and agreed there
    why_unproved: str  # why the lack of a difference is not proved


def forbidden_in(mode: int) -> list[Kind]:
    """Return the kinds of difference that the mode does not allow."""
    return [IN_VALUE] if mode & DOMAIN else [IN_VALUE, ONLY_FIRST, ONLY_SECOND]


def search(comparison: Comparison, mode: int) -> EquivalenceResult:
    """Search for each kind of difference, and stop testing at one that the mode does not allow."""
    fatal = forbidden_in(mode)
    found: dict[Kind, Inputs] = {}
    is_reached, why_unproved = False, ""
    for inputs in _trials(Claim(comparison.outline), Random(0)):
        point_result = comparison.at(inputs)
        is_reached |= point_result.status is ClaimStatus.HOLDS
        if point_result.refutes:
            found.setdefault(_kind_of(point_result), inputs)
        if comparison.work > _MOST_WORK or found.keys() & fatal:
            break
    if not found.keys() & fatal:
        why_unproved = _ask_z3(comparison, mode, found)
        is_reached = is_reached or _z3_finds_agreement(comparison)
    if comparison.met_rounded_constants:
        why_unproved = "they differ by as much as the rounding of their constants"
    differences = {
        kind: shrunk(_NoDifference(comparison, kind, inputs), inputs) for kind, inputs in found.items()
    }
    return EquivalenceResult(differences, is_reached, why_unproved)


def _kind_of(point_result: PointResult) -> Kind:
    return point_result.sides[0].defined, point_result.sides[1].defined


class _NoDifference(Claim):
    """The claim that there is no difference of one kind. Once its budget is spent, it finds no new one."""

    def __init__(self, comparison: Comparison, kind: Kind, known: Inputs | None = None) -> None:
        super().__init__(comparison.outline)
        self._comparison, self._kind, self._known = comparison, kind, known
        self._most_work = comparison.work + _MOST_WORK

    def at(self, inputs: Inputs) -> PointResult:
        if self._comparison.work <= self._most_work or inputs is self._known:
            point_result = self._comparison.at(inputs)
            if point_result.refutes and _kind_of(point_result) == self._kind:
                self._known = inputs
                return point_result
        return NO_CLAIM


def _trials(claim: Claim, random: Random) -> Iterator[Inputs]:
    """Yield inputs from each generator in turn, so that all have been used when the budget is spent."""
    space = InputSpace(claim.instance)
    guide = GuidedSearch(claim, space, random)
    pins = [*space.edge_pins(), *space.lane_pins()]
    kinds = (
        (space.ordinary(random) for _ in range(_POINTS // 4)),
        space.grid(_POINTS, random),
        (pin.put_in(space.ordinary(random)) for pin in random.sample(pins, min(_POINTS, len(pins)))),
        (space.sample(random) for _ in range(_POINTS // 2)),
        (guide.tied(space.ordinary(random)) for _ in range(_POINTS // 8)),
    )
    for start in chain.from_iterable(zip_longest(*kinds)):
        if start is not None:
            inputs = guide.satisfying({x: Evaluation(evaluation.value) for x, evaluation in start.items()})
            if inputs is not None:
                yield inputs


def _ask_z3(comparison: Comparison, mode: int, found: dict[Kind, Inputs]) -> str:
    """Add the differences that Z3 finds. Return why the forbidden ones are not ruled out, or ""."""
    if not comparison.whole:
        return "a loop does not unroll"
    if not can_prove():
        return HOW_TO_PROVE
    from rewriter.soundness.proof.equations import EquationProver  # which imports Z3

    outline = comparison.outline
    sides = with_numbered_calls([outline.pattern, outline.replacement])
    prover = EquationProver(Equation(sides, outline.conditions, mode))
    why_unproved = (
        "it uses a vector or a matrix that may be only partly set" if uses_partly_set(sides) else ""
    )
    for kind in (IN_VALUE, ONLY_FIRST, ONLY_SECOND):
        if kind not in found:
            why, inputs = prover.decide(*kind, _NoDifference(comparison, kind))
            if inputs is not None:
                found[kind] = inputs
            why_unproved = why_unproved or (why if kind in forbidden_in(mode) else "")
    return why_unproved


def _z3_finds_agreement(comparison: Comparison) -> bool:
    if not (comparison.whole and can_prove()):
        return False
    from rewriter.soundness.proof.equations import EquationProver

    return EquationProver(comparison.outline).finds_agreement(Claim(comparison.outline))
