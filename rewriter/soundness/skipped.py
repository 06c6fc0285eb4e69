"""What the tests of a rule left out, so that a `tested` verdict can say so."""

import math
from collections.abc import Iterator

from rewriter.glsl.type_names import type_name
from rewriter.soundness.claim import Claim, ClaimStatus, Inputs, PointResult
from rewriter.soundness.counterexample import listed


class SkipLog:
    """A record of the trials of one rule that showed nothing, although the rule may apply there."""

    def __init__(self) -> None:
        self._too_far: list[Inputs] = []
        self._undefined: Inputs | None = None
        self._is_reached: dict[str, bool] = {}  # by the element types of the variables

    def record(self, claim: Claim, inputs: Inputs, point_result: PointResult) -> None:
        """Record the result of one trial."""
        if point_result.is_beyond_precision:
            self._too_far.append(inputs)
        elif point_result.status is ClaimStatus.HOLDS:
            self._is_reached[_element_types(claim)] = True
        else:
            self._is_reached.setdefault(_element_types(claim), False)
            if not self._undefined and _is_plain(inputs) and claim.has_undefined_condition(inputs):
                self._undefined = inputs

    def phrases(self) -> Iterator[str]:
        """Yield a noun phrase for each kind of input that was skipped."""
        if self._too_far:
            nearest = min(self._too_far, key=lambda inputs: (not _is_plain(inputs), _distance(inputs)))
            yield f"inputs beyond the precision limit, such as {listed(nearest)}"
        if self._undefined:
            yield f"inputs at which the condition is undefined, such as {listed(self._undefined)}"
        if unreached := [types for types, is_reached in self._is_reached.items() if not is_reached]:
            yield f"{', '.join(unreached)}, where no input was found that it applies to"


def _element_types(claim: Claim) -> str:
    return " with ".join(dict.fromkeys(type_name(x.type.element) for x in claim.instance.variables))


def _is_plain(inputs: Inputs) -> bool:
    return all(defined and all(map(math.isfinite, value)) for value, defined in inputs.values())


def _distance(inputs: Inputs) -> float:
    """Return how far the inputs are from 1, in binades summed over all their numbers."""
    return sum(1 + abs(math.frexp(x)[1]) for value, _ in inputs.values() for x in value)
