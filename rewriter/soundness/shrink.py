"""Makes a counterexample as plain as it can be."""

from collections.abc import Iterator

from rewriter.ir.interpret import Evaluation
from rewriter.soundness.claim import Claim, Finding, Inputs
from rewriter.soundness.inputs import InputSpace, Pin


def shrunk(claim: Claim, inputs: Inputs) -> tuple[Inputs, Finding]:
    """`inputs` must refute the claim."""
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
                inputs = next((y for y in _plainer(space, inputs, pin) if claim.at(y).refutes), inputs)
    return inputs, claim.at(inputs)


def _plainer(space: InputSpace, inputs: Inputs, pin: Pin) -> Iterator[Inputs]:
    for number in space.plainer_numbers(pin.variable, pin.number):
        yield pin._replace(number=number).put_in(inputs)
