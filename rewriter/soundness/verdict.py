"""How far a claim is known to hold, whether it is a rule's or that two questions agree."""

from enum import Enum
from importlib.util import find_spec

HOW_TO_PROVE = "Z3 is not installed; pip install 'rewriter[prove]'"


def can_prove() -> bool:
    return find_spec("z3") is not None


class Verdict(Enum):
    """From the best to the worst."""

    PROVED = "proved"
    PROVED_NARROW = "proved at a smaller width"
    TESTED = "tested"
    UNTESTED = "untested"
    REFUTED = "refuted"

    @property
    def rank(self) -> int:
        return list(Verdict).index(self)
