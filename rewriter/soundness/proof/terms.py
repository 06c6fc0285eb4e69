"""Symbolic scalars. They overload arithmetic, so that the operator table's formulas run on them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import z3

from rewriter.ir.numbers import Number
from rewriter.ir.operators.geometric import dot

Formula = Any  # an expression of Z3's, whose API has no types

TRUE, FALSE = z3.BoolVal(True), z3.BoolVal(False)


class Inexpressible(Exception):
    """Raised when a theory cannot encode something soundly. The message is reported as the reason."""


class Sort(ABC):
    """The encoding of the scalars of one type."""

    @abstractmethod
    def constant(self, x: Number) -> "Term":
        """Return the term of a number."""

    @abstractmethod
    def uninterpreted(self, name: str, operands: Sequence["Term"] = ()) -> "Term":
        """Return a variable or, with operands, an application of an uninterpreted function."""

    @abstractmethod
    def converted(self, x: Any) -> "Term":
        """Convert an integer or a float to this type."""

    def dot(self, u: Sequence[Any], v: Sequence[Any]) -> Any:
        """Return the dot product of two vectors of terms."""
        return dot(u, v)


class Term(ABC):
    """A symbolic scalar, made of one or more Z3 expressions."""

    def __init__(self, sort: Any, *parts: Formula) -> None:
        self.sort, self.parts = sort, parts

    @abstractmethod
    def value_in(self, model: z3.ModelRef) -> Number:
        """Return its concrete value in a model."""

    def equals(self, other: Any) -> Formula:
        """Return the formula for GLSL's `==`. Python's `==` is not overloaded."""
        return self.parts[0] == self.coerce(other).parts[0]

    def is_identical(self, other: Any) -> Formula:
        """Whether the bits are the same, with all NaNs one value."""
        return self.parts[0] == other.parts[0]

    def coerce(self, x: Any) -> Any:
        """Return `x` as a term, making a plain number a constant of this term's sort."""
        return x if isinstance(x, Term) else self.sort.constant(x)

    def where(self, condition: Formula, otherwise: Any) -> Any:
        """Return `condition ? self : otherwise`."""
        pairs = zip(self.parts, self.coerce(otherwise).parts)
        return type(self)(self.sort, *(a if a.eq(b) else z3.If(condition, a, b) for a, b in pairs))


class NumericTerm(Term):
    """A symbolic integer or float."""

    is_nan: Formula = FALSE
    is_infinite: Formula = FALSE

    @abstractmethod
    def __neg__(self) -> Any: ...

    @abstractmethod
    def __add__(self, other: Any) -> Any: ...

    @abstractmethod
    def __mul__(self, other: Any) -> Any: ...

    @abstractmethod
    def __lt__(self, other: Any) -> Formula: ...

    @property
    def is_negative(self) -> Formula:
        """The sign bit, which -0 has too."""
        return self < 0

    def __abs__(self) -> Any:
        return (-self).where(self.is_negative, self)

    def __sub__(self, other: Any) -> Any:
        return self + -self.coerce(other)

    def __rsub__(self, other: Any) -> Any:
        return self.coerce(other) - self

    def __rmul__(self, other: Any) -> Any:
        return self * other

    def __le__(self, other: Any) -> Formula:
        return (self < other) | self.equals(other)

    def __gt__(self, other: Any) -> Formula:
        return self.coerce(other) < self

    def __ge__(self, other: Any) -> Formula:
        return self.coerce(other) <= self


class Bools(Sort):
    """The sort of bools."""

    def constant(self, x: Number) -> "Bool":
        return Bool(TRUE if x else FALSE)

    def uninterpreted(self, name: str, operands: Sequence[Term] = ()) -> "Bool":
        return Bool(applied(name, z3.BoolSort(), operands))

    def converted(self, x: NumericTerm) -> "Bool":
        return Bool(~x.equals(0))


class Bool(Term):
    """A symbolic bool."""

    def __init__(self, holds: Formula) -> None:
        super().__init__(Bools(), holds)
        self.holds = holds

    def value_in(self, model: z3.ModelRef) -> bool:
        return holds_in(model, self.holds)

    def where(self, condition: Formula, otherwise: "Bool") -> "Bool":
        return Bool(z3.If(condition, self.holds, otherwise.holds))


def applied(name: str, result: z3.SortRef, operands: Sequence[Term]) -> Formula:
    """Apply the uninterpreted function of this name to the operands."""
    parts = [part for operand in operands for part in operand.parts]
    return z3.Function(name, *(part.sort() for part in parts), result)(*parts)


def holds_in(model: z3.ModelRef, formula: Formula) -> bool:
    """Whether a formula is true in a model."""
    return bool(z3.is_true(model.eval(formula, model_completion=True)))


def in_order(a: Any, b: Any) -> list[Any]:
    """Sort the operands of a commutative operation, so that both orders give one expression."""
    return sorted((a, b), key=lambda term: [part.hash() for part in reversed(term.parts)])


def all_of(formulas: Sequence[Formula]) -> Formula:
    """Return the conjunction. Trivial conjuncts are dropped, since building expressions takes the time."""
    open_ = list({id(x): x for x in formulas if x is not TRUE}.values())
    return TRUE if not open_ else open_[0] if len(open_) == 1 else z3.And(open_)
