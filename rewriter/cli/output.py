"""What the commands print beside their results."""

import sys

from rewriter import Stats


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
