"""The verdicts on a claim, whether it is a rule or the equality of two expressions."""

from enum import Enum
from importlib.util import find_spec

HOW_TO_PROVE = "Z3 is not installed; pip install 'rewriter[prove]'"


def can_prove() -> bool:
    """Whether Z3 is installed."""
    return find_spec("z3") is not None


class Verdict(Enum):
    """How far a claim is known to hold, from the best to the worst."""

    PROVED = "proved"
    PROVED_NARROW = "proved at a smaller width"
    TESTED = "tested"
    UNTESTED = "untested"
    REFUTED = "refuted"

    @property
    def rank(self) -> int:
        """The verdict's position in the order. A higher one is worse."""
        return list(Verdict).index(self)
