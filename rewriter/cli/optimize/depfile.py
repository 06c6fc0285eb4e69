"""The output of `--depfile`: what each output depends on, in the form that Make, Ninja and CMake read."""

import argparse
import re
from collections.abc import Mapping, Sequence

from rewriter.cost.load import BUILT_IN
from rewriter.rulebook.load import rule_files_at


def files_of_settings(args: argparse.Namespace) -> list[str]:
    """List the prelude, rule, target and settings files, on which every shader's output depends."""
    rules = [file for path in args.rules for file in rule_files_at(path)]
    target = [] if args.target in BUILT_IN else [args.target]
    return [*args.prelude, *rules, *target, *filter(None, [args.config])]


def depfile_text(dependencies: Mapping[str, Sequence[str]]) -> str:
    """Return a rule for each output, naming its inputs.

    Each input but an output's first gets an empty rule too, so that Make goes on once it is deleted.
    """
    others = {path: () for _, *paths in dependencies.values() for path in paths if path not in dependencies}
    return "".join(
        f"{_escaped(target)}:{''.join(f' {_escaped(path)}' for path in dict.fromkeys(inputs))}\n"
        for target, inputs in {**dependencies, **others}.items()
    )


def _escaped(path: str) -> str:
    return re.sub(r"(\\*)([ \t#])", r"\1\1\\\2", path).replace("$", "$$")
