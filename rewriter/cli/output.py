"""What the commands print beside their results."""

import os
import sys
from typing import TextIO

from rewriter import RewriterError, Stats, VerificationError
from rewriter.errors import InternalError

FINDING, BAD_INPUT, INTERNAL_ERROR, INTERRUPTED = 1, 2, 3, 130


def report(error: Exception, about: str = "") -> int:
    """Prints a fault, and returns its exit status."""
    if isinstance(error, RewriterError):
        names_shader = not about or error.file == about or about in error.message
        print(error if names_shader else f"{error}\n{about}: note: this shader was not done", file=sys.stderr)
        return FINDING if isinstance(error, VerificationError) else BAD_INPUT
    internal = error if isinstance(error, InternalError) else InternalError.of(error)
    print(f"{about}: {internal}" if about else internal, file=sys.stderr)
    if internal.trace:
        hint = "This is a bug. REWRITER_DEBUG=1 shows where."
        print(internal.trace if os.environ.get("REWRITER_DEBUG") else hint, file=sys.stderr)
    return INTERNAL_ERROR


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def may_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def print_json(result: object) -> None:
    import json

    print(json.dumps(result, indent=2))


def print_stats(stats: Stats) -> None:
    sys.stdout.flush()
    print(
        f"cost: {stats.cost_before:g} -> {stats.cost_after:g}",
        f"nodes: {stats.nodes}",
        f"iterations: {stats.iterations}",
        f"stopped: {stats.stop_reason}",
        sep="\n",
        file=sys.stderr,
    )
