"""Shrinks a counterexample to the simplest numbers that still refute the claim."""

from collections.abc import Iterator

from rewriter.ir.interpret import Evaluation
from rewriter.soundness.claim import Claim, Inputs, PointResult
from rewriter.soundness.inputs import InputSpace, Pin


def shrunk(claim: Claim, inputs: Inputs) -> tuple[Inputs, PointResult]:
    """Return the simplest inputs that are found to refute the claim, and its result there.

    `inputs` must refute the claim.
    """
    space = InputSpace(claim.instance)
    before = None
    while inputs is not before:
        before = inputs
        for x in claim.instance.variables:
            if (
                not inputs[x].defined
                and claim.at(defined := {**inputs, x: Evaluation(inputs[x].value)}).refutes
            ):
                inputs = defined
            for lane in range(x.type.size):
                pin = Pin(x, (lane,), inputs[x].value[lane])
                inputs = next((y for y in _simpler(space, inputs, pin) if claim.at(y).refutes), inputs)
    return inputs, claim.at(inputs)


def _simpler(space: InputSpace, inputs: Inputs, pin: Pin) -> Iterator[Inputs]:
    for number in space.simpler_numbers(pin.variable, pin.number):
        yield pin._replace(number=number).put_in(inputs)
