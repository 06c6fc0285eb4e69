"""What one run of the optimiser works under."""

from typing import NamedTuple

from rewriter.algebra.rounds import Means
from rewriter.targets.target import Target


class Settings(NamedTuple):
    mode: int
    target: Target
    means: Means
    verifies: bool
