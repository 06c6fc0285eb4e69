"""An input that refutes a rule, written for the rule's author."""

import math
from typing import NamedTuple

from rewriter.glsl.literals import write_literal
from rewriter.glsl.type_names import type_name
from rewriter.ir.interpret import Outcome
from rewriter.ir.numbers import Number, fit
from rewriter.ir.types import Type
from rewriter.rulebook.instance import Instance
from rewriter.soundness.claim import Finding, Inputs


class Counterexample(NamedTuple):
    instance: Instance
    inputs: Inputs
    finding: Finding

    def __str__(self) -> str:
        rule, result = self.instance.rule, self.instance.pattern.type
        lines = [f"'{rule.name}' is wrong: {self.finding.verdict.value}"]
        lines += [f"{type_name(x.type)} {x.detail} = {_shown(y, x.type)}" for x, y in self.inputs.items()]
        for (start, end), outcome in zip((rule.pattern, rule.replacement), self.finding.sides):
            lines.append(f"{rule.source.text[start:end].strip()} is {_shown(outcome, result)}")
        return "\n    ".join(lines)


def _shown(outcome: Outcome, type_: Type) -> str:
    if not outcome.defined:
        return "undefined"
    components = ", ".join(_number(x, type_.element) for x in outcome.value)
    return components if type_.is_scalar else f"{type_name(type_)}({components})"


def _number(x: Number, element: Type) -> str:
    if math.isfinite(x) and fit(x, element) == x:
        return write_literal(fit(x, element), element)
    return repr(float(x)) if isinstance(x, float) else str(x.context.nstr(x, 20))
