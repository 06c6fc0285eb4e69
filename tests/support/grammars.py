"""Random text from a small grammar, and the values of what it spells at random inputs."""

import re

from rewriter.ir.interpret import Evaluation, trace
from rewriter.ir.node import STRICT, postorder
from rewriter.ir.operator import VARIABLE
from tests.support.agreement import random_number
from tests.support.flattened import read_flattened


def derive(letter, forms, leaves, depth, random):
    """Expand a capital letter to one of its forms, or at depth 0 to one of its leaves."""
    form = random.choice((forms if depth > 0 else leaves)[letter].split(";")).strip()
    return re.sub(
        rf"\b[{''.join(leaves)}]\b",
        lambda part: derive(part[0], forms, leaves, depth - random.randint(1, 2), random),
        form,
    )


def read(text, mode=STRICT):
    return read_flattened(text, [], mode).root


def random_traces(roots, count, random, wildness=0.3):
    """Yield the evaluation of every node under the roots, at `count` random inputs."""
    order = postorder(roots)
    for _ in range(count):
        inputs = {
            x: Evaluation(tuple(random_number(x.type.element, wildness, random) for _ in range(x.type.size)))
            for x in order
            if x.op is VARIABLE
        }
        yield trace(order, inputs)
