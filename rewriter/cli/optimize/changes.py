"""The output of `--diff`."""

import difflib
import re

from rewriter import Optimized
from rewriter.cli.optimize.totals import change_in
from rewriter.spirv.magic import byte_order_of
from rewriter.support.source import decode

_COLOURS = {b"+": 32, b"-": 31, b"@": 36}
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")


def patch(path: str, original: bytes, result: Optimized, is_coloured: bool) -> bytes:
    """Return a unified diff, which `patch -p0` applies unless the shader is SPIR-V or UTF-16."""
    name = path.encode(errors="surrogateescape")
    if byte_order_of(original):
        return b"Binary file %b changes; %b\n" % (name, change_in(result).encode())
    before, after = (_LINE.findall(_narrow(data)) for data in (original, result.data))
    lines = difflib.diff_bytes(difflib.unified_diff, before, after, name, name, b"(before)", b"(after)")
    ended = (line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)
    return b"".join(map(_coloured, ended) if is_coloured else ended)


def _narrow(data: bytes) -> bytes:
    return decode(data).encode(errors="surrogateescape") if b"\0" in data.rstrip(b"\0") else data


def _coloured(line: bytes) -> bytes:
    colour = _COLOURS.get(line[:1])
    return b"\x1b[%dm%b\x1b[0m\n" % (colour, line.rstrip(b"\r\n")) if colour else line
