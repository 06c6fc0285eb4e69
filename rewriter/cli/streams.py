"""Lets a run go on when a standard stream is closed, as it is behind `head`."""

import io
import os
import sys
from typing import Any


class _LossyFile(io.FileIO):
    ignored: type[OSError]

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except self.ignored:
            return len(data)


def open_closed_streams() -> None:
    """Connect each standard stream that the process started without to the null device."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))


def ignore_write_errors(name: str, error_type: type[OSError]) -> None:
    """Make the stream `sys.<name>` drop its output, rather than raise, on this type of error."""
    stream = getattr(sys, name)
    if stream is getattr(sys, f"__{name}__") and not stream.isatty():
        stream.flush()
        file = _LossyFile(stream.fileno(), "w", closefd=False)
        file.ignored = error_type
        text = io.TextIOWrapper(io.BufferedWriter(file), stream.encoding, stream.errors, line_buffering=True)
        setattr(sys, name, text)
