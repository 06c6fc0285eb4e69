"""What became of a rule at one place."""

from collections.abc import Callable, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from rewriter.ir.marks import Origin


class Cause(IntEnum):
    """How far a rule got, from the farthest. `--json` prints these names in lower case."""

    USED = auto()
    DROPPED = auto()  # it was used in a result that gained nothing
    COST = auto()
    LIMIT = auto()  # it could have been applied, and the search did not
    PREEMPTED = auto()
    ACCURACY = auto()  # only the condition that keeping accuracy adds was not proved
    CONDITION = auto()
    SENSITIVE = auto()  # an approximation's error could grow
    RELAXATION = auto()
    TOLERANCE = auto()
    MODE = auto()  # the pattern spans operations of different modes
    MISMATCH = auto()


class Remedy(NamedTuple):
    """A change to the options that may get a rule further. It is tried before it is offered."""

    option: str  # a key of `Options`, or "allow" to stop keeping something
    value: str


class Account(NamedTuple):
    """A finding in words: the expression that it is about, and a sentence a line."""

    expression: str
    lines: Sequence[str]
    remedies: Sequence[Remedy] = ()


class Site:
    """One value of the input, in all the forms that it takes. `origin` is known only in a shader."""

    def __init__(self, function: str, origin: Origin | None) -> None:
        self.function, self.origin = function, origin
        self.position = (origin.line or origin.word or 0) if origin else 0


class Finding(NamedTuple):
    """One match or near miss. Most are never shown, so the account is written on demand."""

    cause: Cause
    site: Site
    account: Callable[[], Account]
    is_derived: bool = False  # the match is on a form that only the e-graph had
    distance: float = 0  # of a near miss

    @property
    def rank(self) -> tuple[float, ...]:
        """A key that sorts the most telling findings first."""
        return self.cause > Cause.DROPPED, self.distance, self.is_derived, self.cause
