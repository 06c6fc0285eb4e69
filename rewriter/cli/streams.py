"""Lets a run go on when a standard stream has gone, as it does behind `head`."""

import io
import os
import sys
from typing import Any


class _Forgiving(io.FileIO):
    forgiven: type[OSError]

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except self.forgiven:
            return len(data)


def open_closed_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))


def forgive(name: str, fault: type[OSError]) -> None:
    """From now on, that stream drops what this fault keeps it from printing."""
    stream = getattr(sys, name)
    if stream is getattr(sys, f"__{name}__") and not stream.isatty():
        stream.flush()
        file = _Forgiving(stream.fileno(), "w", closefd=False)
        file.forgiven = fault
        text = io.TextIOWrapper(io.BufferedWriter(file), stream.encoding, stream.errors, line_buffering=True)
        setattr(sys, name, text)
