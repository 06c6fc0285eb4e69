"""Looks for inputs at which two functions differ: by a seeded test, and then with Z3 if it is installed."""

from collections.abc import Iterator
from itertools import chain, zip_longest
from random import Random
from typing import NamedTuple

from rewriter.ir.interpret import Evaluation
from rewriter.ir.node import DOMAIN
from rewriter.soundness.claim import NO_CLAIM, Claim, Finding, Inputs, Ruling
from rewriter.soundness.equivalence.calls import told_apart
from rewriter.soundness.equivalence.comparison import IN_VALUE, ONLY_FIRST, ONLY_SECOND, Comparison, Kind
from rewriter.soundness.equivalence.equation import Equation
from rewriter.soundness.equivalence.values import uses_partly_set
from rewriter.soundness.inputs import InputSpace
from rewriter.soundness.shrink import shrunk
from rewriter.soundness.steering import Steering
from rewriter.soundness.verdict import HOW_TO_PROVE, can_prove

_POINTS = 300  # of each kind
_MOST_WORK = 60_000  # in nodes that are evaluated, for the test and again for each shrinking


class Evidence(NamedTuple):
    differences: dict[Kind, tuple[Inputs, Finding]]  # the first of each kind
    is_reached: bool  # whether the sides were compared at some input, and agreed there
    obstacle: str  # why the lack of a difference is not proved


def forbidden_in(mode: int) -> list[Kind]:
    return [IN_VALUE] if mode & DOMAIN else [IN_VALUE, ONLY_FIRST, ONLY_SECOND]


def search(comparison: Comparison, mode: int) -> Evidence:
    """It stops at a difference that the mode does not allow."""
    fatal = forbidden_in(mode)
    found: dict[Kind, Inputs] = {}
    is_reached, obstacle = False, ""
    for inputs in _trials(Claim(comparison.outline), Random(0)):
        finding = comparison.at(inputs)
        is_reached |= finding.ruling is Ruling.HOLDS
        if finding.refutes:
            found.setdefault(_kind_of(finding), inputs)
        if comparison.work > _MOST_WORK or found.keys() & fatal:
            break
    if not found.keys() & fatal:
        obstacle = _ask_z3(comparison, mode, found)
        is_reached = is_reached or _z3_finds_agreement(comparison)
    if comparison.met_rounded_constants:
        obstacle = "they differ by as much as the rounding of their constants"
    differences = {kind: shrunk(_Seeking(comparison, kind, inputs), inputs) for kind, inputs in found.items()}
    return Evidence(differences, is_reached, obstacle)


def _kind_of(finding: Finding) -> Kind:
    return finding.sides[0].defined, finding.sides[1].defined


class _Seeking(Claim):
    """The claim that there is no difference of one kind. Once its work is spent, it finds no new one."""

    def __init__(self, comparison: Comparison, kind: Kind, known: Inputs | None = None) -> None:
        super().__init__(comparison.outline)
        self._comparison, self._kind, self._known = comparison, kind, known
        self._most_work = comparison.work + _MOST_WORK

    def at(self, inputs: Inputs) -> Finding:
        if self._comparison.work <= self._most_work or inputs is self._known:
            finding = self._comparison.at(inputs)
            if finding.refutes and _kind_of(finding) == self._kind:
                self._known = inputs
                return finding
        return NO_CLAIM


def _trials(claim: Claim, random: Random) -> Iterator[Inputs]:
    """The kinds take turns, so that all have had some when the work is spent."""
    space = InputSpace(claim.instance)
    steering = Steering(claim, space, random)
    pins = [*space.edge_pins(), *space.lane_pins()]
    kinds = (
        (space.ordinary(random) for _ in range(_POINTS // 4)),
        space.grid(_POINTS, random),
        (pin.put_in(space.ordinary(random)) for pin in random.sample(pins, min(_POINTS, len(pins)))),
        (space.sample(random) for _ in range(_POINTS // 2)),
        (steering.tied(space.ordinary(random)) for _ in range(_POINTS // 8)),
    )
    for start in chain.from_iterable(zip_longest(*kinds)):
        if start is not None:
            inputs = steering.satisfying({x: Evaluation(outcome.value) for x, outcome in start.items()})
            if inputs is not None:
                yield inputs


def _ask_z3(comparison: Comparison, mode: int, found: dict[Kind, Inputs]) -> str:
    """Adds what it finds. Returns why there is no proof that no difference is fatal, if there is none."""
    if not comparison.whole:
        return "a loop does not unroll"
    if not can_prove():
        return HOW_TO_PROVE
    from rewriter.soundness.proof.equations import EquationProver  # which imports Z3

    outline = comparison.outline
    sides = told_apart([outline.pattern, outline.replacement])
    prover = EquationProver(Equation(sides, outline.conditions, mode))
    obstacle = "it uses a vector or a matrix that may be only partly set" if uses_partly_set(sides) else ""
    for kind in (IN_VALUE, ONLY_FIRST, ONLY_SECOND):
        if kind not in found:
            why, inputs = prover.decide(*kind, _Seeking(comparison, kind))
            if inputs is not None:
                found[kind] = inputs
            obstacle = obstacle or (why if kind in forbidden_in(mode) else "")
    return obstacle


def _z3_finds_agreement(comparison: Comparison) -> bool:
    if not (comparison.whole and can_prove()):
        return False
    from rewriter.soundness.proof.equations import EquationProver

    return EquationProver(comparison.outline).finds_agreement(Claim(comparison.outline))
