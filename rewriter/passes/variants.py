"""The variants of the pipeline, whose results a measurement chooses between.

A variant only leaves work out, so it does nothing that the options forbid. What it leaves out comes after
the position has been optimised, so all but `INPUT` give the position the same form.
"""

from typing import NamedTuple

from rewriter.egraph.budget import Budget, budget_for


class Variant(NamedTuple):
    """The parts of the pipeline that run."""

    name: str
    budget: Budget | None = None  # for the algebra, in place of the effort's
    restructures: bool = True  # whether it unrolls loops and converts branches
    rewrites: bool = True  # whether any function gets a new body


_LOW = budget_for("low", is_query=False)
_NONE = _LOW._replace(passes=0)

DEFAULT = Variant("default")
INPUT = Variant("input", rewrites=False)
# In the order that breaks a tie.
VARIANTS = (
    DEFAULT,
    Variant("low-effort", _LOW),
    Variant("no-algebra", _NONE),
    Variant("clean-up", _NONE, restructures=False),
    INPUT,
)
