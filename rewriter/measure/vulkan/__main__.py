"""Compiles versions of one shader with RADV: `python -m rewriter.measure.vulkan FAMILY FILE.spv...`.

Prints the compiler's statistics for each, as a line of JSON, or with no files the driver's name and version.
On a failure, the status is 1 and the last line of standard error says why.
"""

import json
import sys
from pathlib import Path

from rewriter.measure.errors import Unmeasurable


def main(family: str, *paths: str) -> None:
    """Print the statistics of each module."""
    try:
        from rewriter.measure.vulkan.statistics import Radv
    except ImportError:
        sys.exit("radv needs Python's Vulkan bindings; install 'rewriter[radv]'")
    except OSError:
        sys.exit("radv needs the Vulkan loader and Mesa's drivers, as in Debian's mesa-vulkan-drivers")
    try:
        driver = Radv(family)
        if not paths:
            print(driver.title)
        for statistics in driver.statistics([Path(path).read_bytes() for path in paths]):
            print(json.dumps(statistics), flush=True)
    except Unmeasurable as why:
        sys.exit(str(why))


if __name__ == "__main__":
    main(*sys.argv[1:])
