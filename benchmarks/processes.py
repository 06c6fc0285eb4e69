"""Runs a command in a process of its own, and says what it used."""

import os
import resource
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

REWRITER = Path(sys.executable).with_name("rewriter")


class Run(NamedTuple):
    status: int  # negative for a signal
    output: str
    errors: str
    seconds: float  # of CPU time, user and system
    megabytes: float  # resident, at the peak

    @property
    def complaint(self) -> str:
        if self.status < 0:
            return f"the process ended with {signal.Signals(-self.status).name}"
        return self.errors.strip().rpartition("\n")[2] or f"exit status {self.status}"


def run(*command: str | Path, cpu_limit: int | None = None) -> Run:
    # Files, since a full pipe would block the child while `wait4` waits for it.
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+", errors="replace") as errors:
        process = subprocess.Popen(command, stdout=output, stderr=errors)
        if cpu_limit:
            resource.prlimit(process.pid, resource.RLIMIT_CPU, (cpu_limit, cpu_limit))
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        seconds = usage.ru_utime + usage.ru_stime
        return Run(process.returncode, output.read(), errors.read(), seconds, usage.ru_maxrss / 1024)


def optimize_command(effort: str | None) -> list[str | Path]:
    return [
        REWRITER,
        "optimize",
        "--json",
        "--jobs=1",
        "--no-cache",
        "--no-config",
        *(["--effort", effort] if effort else []),
    ]
