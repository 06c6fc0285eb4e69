"""The interface of whatever puts a number on a shader."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from rewriter.measure.processes import Processes
from rewriter.measure.subject import Subject


class Reading(NamedTuple):
    """The figures of one version of a shader. Lower is better."""

    value: float
    registers: int | None = None  # which decide between values that are nearly equal


class Meter(ABC):
    """A way to measure shaders. Threads may share one, and a method that fails raises `Unmeasurable`."""

    def __init__(self, processes: Processes) -> None:
        self.processes = processes

    @abstractmethod
    def identity(self) -> object:
        """Return what the readings depend on besides the shader, as JSON, to serve in a cache key."""

    @abstractmethod
    def read(self, subject: Subject, versions: Sequence[bytes]) -> list[Reading]:
        """Measure each of these versions of a shader."""
