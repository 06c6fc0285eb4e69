"""What each output depends on, in the form that Make, Ninja and CMake read."""

import argparse
import re
from collections.abc import Mapping, Sequence

from rewriter.rulebook.book import rule_files_at
from rewriter.targets.load import BUILT_IN


def files_of_settings(args: argparse.Namespace) -> list[str]:
    """Those that every output depends on."""
    rules = [file for path in args.rules for file in rule_files_at(path)]
    target = [] if args.target in BUILT_IN else [args.target]
    return [*args.prelude, *rules, *target, *filter(None, [args.config])]


def depfile_text(dependencies: Mapping[str, Sequence[str]], shared: Sequence[str]) -> str:
    return "".join(
        f"{_escaped(output)}: {' '.join(map(_escaped, dict.fromkeys([*inputs, *shared])))}\n"
        for output, inputs in dependencies.items()
    )


def _escaped(path: str) -> str:
    return re.sub(r"(\\*)([ \t#])", r"\1\1\\\2", path).replace("$", "$$")
