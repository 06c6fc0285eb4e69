"""Linear forms: exact sums of a constant and of multiples of components."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from rewriter.ir.node import Node
from rewriter.ir.shuffle import Lane, lanes_of

Rational = int | Fraction


class Form(NamedTuple):
    """A linear form. As a bound on a value, one that `is_strict` is never reached."""

    terms: Mapping[Lane, Rational]
    constant: Rational = 0
    is_strict: bool = False

    def plus(self, other: "Form") -> "Form":
        """Return the sum of two forms, without the terms that cancel."""
        terms = {
            lane: self.terms.get(lane, 0) + other.terms.get(lane, 0) for lane in {**self.terms, **other.terms}
        }
        kept = {lane: factor for lane, factor in terms.items() if factor}
        return Form(kept, self.constant + other.constant, self.is_strict or other.is_strict)

    def minus(self, other: "Form") -> "Form":
        """Return the difference of two forms."""
        return self.plus(other.times(-1))

    def times(self, factor: float | Rational) -> "Form":
        """Return the form scaled by a finite number."""
        scale = rational(factor)
        terms = {lane: own * scale for lane, own in self.terms.items()} if scale else {}
        return Form(terms, self.constant * scale, self.is_strict)

    def offset(self, by: float | Rational, is_strict: bool = False) -> "Form":
        """Return the form with a finite number added."""
        return Form(self.terms, self.constant + rational(by), self.is_strict or is_strict)

    def substituted(self, lane: Lane, form: "Form") -> "Form":
        """Return the form with another in the place of one of its components."""
        return self.plus(form.minus(Form({lane: 1})).times(self.terms[lane]))


def rational(x: float | Rational) -> Rational:
    """Return a finite number in a type whose arithmetic is exact."""
    return Fraction(x) if x % 1 else int(x)


def operand_lanes(lane: Lane) -> list[Lane]:
    """Return the components that one component of a componentwise operation is computed from."""
    node, at = lane
    return [lane_at(arg, at) for arg in node.args]


def lane_at(node: Node, at: int) -> Lane:
    """Return where one component comes from. A scalar stands for every component."""
    return lanes_of(node)[0 if node.type.is_scalar else at]


def form_of(lane: Lane) -> Form:
    """Return the form that is just this component."""
    node, at = lane
    is_number = node.is_constant and math.isfinite(node.value[at])
    return Form({}, rational(node.value[at])) if is_number else Form({lane: 1})
