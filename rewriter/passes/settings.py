"""What one run of the optimiser works under."""

from typing import NamedTuple

from rewriter.algebra.rounds import Algebra
from rewriter.cost.target import Target


class Settings(NamedTuple):
    mode: int
    target: Target
    algebra: Algebra
    verifies: bool
