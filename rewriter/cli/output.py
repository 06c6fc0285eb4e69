"""What the commands print beside their results."""

import os
import sys

from rewriter import RewriterError, Stats, VerificationError

FINDING, BAD_INPUT, INTERNAL_ERROR, INTERRUPTED = 1, 2, 3, 130


def report(error: Exception, about: str = "") -> int:
    """Prints a fault, and returns its exit status."""
    if isinstance(error, RewriterError):
        print(error, file=sys.stderr)
        return FINDING if isinstance(error, VerificationError) else BAD_INPUT
    if os.environ.get("REWRITER_DEBUG"):
        raise error
    place = f"{about}: " if about else ""
    print(f"{place}internal error: {error!r}\nThis is a bug. REWRITER_DEBUG=1 shows where.", file=sys.stderr)
    return INTERNAL_ERROR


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
