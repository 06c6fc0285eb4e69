"""The figures of one shader, before and after each optimiser."""

import json
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from comparison.optimisers import VERSIONS, LeftOut, Shader
from harness.processes import Run, run_module
from rewriter.measure.radv import CHILD, CYCLES, REGISTERS
from rewriter.measure.vulkan.interface import interface_of
from rewriter.spirv.binary import decode

LENGTH, THROUGHPUT = "SPIR-V instructions", CYCLES
METRICS = (LENGTH, "Instructions", THROUGHPUT, REGISTERS)
_DRIVER_SECONDS = 120


class Measured(NamedTuple):
    """The driver's statistics for each version of one shader."""

    name: str
    stage: str
    figures: dict[str, dict[str, int]]  # by version, then by metric
    cost_ratio: float

    def ratio(self, optimiser: str, metric: str) -> float:
        """Return a metric's ratio to the input's. A zero counts as one, so that there always is a ratio."""
        return max(self.figures[optimiser][metric], 1) / max(self.figures["input"][metric], 1)


def code_length(data: bytes) -> int:
    """The number of instructions in functions. Line markers do not count."""
    code = dropwhile(lambda x: x.name != "Function", decode(data)[1])
    return sum(x.name not in ("Line", "NoLine") for x in code)


def radv(family: str, *modules: Path) -> Run:
    """Compile these versions of one shader with RADV, in a child process."""
    return run_module(CHILD, family, *modules, cpu_limit=_DRIVER_SECONDS)


def measure(shader: Shader, family: str) -> Measured | LeftOut:
    """Collect the statistics of every version of a shader, or say why it is left out."""
    present = {version: path for version, path in zip(VERSIONS, shader.modules) if path.exists()}
    done = radv(family, *present.values())
    figures = {
        version: json.loads(line) | {LENGTH: code_length(path.read_bytes())}
        for (version, path), line in zip(present.items(), done.output.splitlines())
    }
    for version in VERSIONS:
        if version not in figures:
            return LeftOut(
                shader.name, version, done.error_message if version in present else "no valid output"
            )
    stage = interface_of(present["input"].read_bytes()).stage
    return Measured(shader.name, stage, figures, shader.cost_ratio)
