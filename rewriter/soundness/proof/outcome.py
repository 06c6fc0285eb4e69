"""How an attempt at a proof ended."""

from enum import Enum
from typing import NamedTuple

from rewriter.soundness.counterexample import Counterexample


class Status(Enum):
    PROVED = "proved"
    PROVED_NARROW = "proved at a smaller width"
    UNPROVED = "unproved"
    REFUTED = "refuted"


PROVED, PROVED_NARROW, UNPROVED, REFUTED = Status


class Proof(NamedTuple):
    status: Status
    detail: str = ""  # the widths that are covered, or why there is no proof
    counterexample: Counterexample | None = None
