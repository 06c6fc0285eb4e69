"""An input that refutes a rule, formatted for the rule's author."""

import math
from typing import NamedTuple

from rewriter.glsl.literals import write_literal
from rewriter.glsl.type_names import type_name
from rewriter.ir.interpret import Evaluation
from rewriter.ir.numbers import Number, fit
from rewriter.ir.types import Type
from rewriter.rulebook.rule import Rule
from rewriter.soundness.claim import Equality, Inputs, PointResult
from rewriter.soundness.named_rule import split_where, text_of
from rewriter.soundness.semantics import InstanceSemantics


class Counterexample(NamedTuple):
    """An input at which an instance of a rule fails, with the values of both sides."""

    rule: Rule
    instance: Equality
    inputs: Inputs
    point_result: PointResult

    @property
    def values(self) -> dict[str, str]:
        """The value of each variable in GLSL, keyed by its declaration."""
        directions = self.instance.directions if isinstance(self.instance, InstanceSemantics) else []
        texts = {x: shown(evaluation, x.type) for x, evaluation in self.inputs.items()}
        return {
            f"{type_name(x.type)} {x.detail}": f"normalize({text})" if x in directions else text
            for x, text in texts.items()
        }

    @property
    def sides(self) -> list[tuple[str, str]]:
        """The text and the value of the pattern, and of the replacement."""
        rule, result = self.rule, self.instance.pattern.type
        texts = (split_where(text_of(rule, span))[0] for span in (rule.pattern, rule.replacement))
        return [(text, shown(side, result)) for text, side in zip(texts, self.point_result.sides)]

    def lines(self) -> list[str]:
        """Return one line of text for each variable and each side."""
        return [
            *(f"{declaration} = {value}" for declaration, value in self.values.items()),
            *(f"{text} is {value}" for text, value in self.sides),
        ]

    def __str__(self) -> str:
        headline = f"'{self.rule.name}' is wrong: {self.point_result.status.value}"
        return "\n    ".join([headline, *self.lines()])


def listed(inputs: Inputs) -> str:
    """Format inputs on one line, without their types."""
    return ", ".join(f"{x.detail} = {shown(evaluation, x.type)}" for x, evaluation in inputs.items())


def shown(evaluation: Evaluation, type_: Type) -> str:
    """Format an evaluation as a GLSL literal, or as "undefined"."""
    if not evaluation.defined:
        return "undefined"
    components = ", ".join(_number(x, type_.element) for x in evaluation.value)
    return components if type_.is_scalar else f"{type_name(type_)}({components})"


def _number(x: Number, element: Type) -> str:
    if math.isfinite(x) and fit(x, element) == x:
        return write_literal(fit(x, element), element)
    return repr(float(x)) if isinstance(x, float) else str(x.context.nstr(x, 20))
