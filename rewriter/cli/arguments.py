"""Argument parsing that the commands share."""

import argparse
import os
import re
from collections.abc import Sequence
from typing import Any

from rewriter.errors import did_you_mean, misplaced

_PASTED_OPTION = "[\u2013\u2014\u2212]+-?[A-Za-z][a-z-]*"  # as a word processor leaves `--exact`


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=100, max_help_position=28)  # asking the terminal costs an import


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, summary: str, epilog: str) -> None:
        description = f"{summary[0].upper()}{summary[1:].removesuffix('.')}."
        super().__init__(
            prog, description=description, epilog=epilog, formatter_class=_Formatter, allow_abbrev=False
        )

    def add_repeatable(self, flag: str, metavar: str, help_: str) -> None:
        self.add_argument(flag, metavar=metavar, help=help_, action="append", default=[])

    def parse_with_expressions(self, argv: Sequence[str]) -> argparse.Namespace:
        """Like `parse_args`, but `-x * y` is an expression, as an operand and as an option's value."""
        return self._parse(argv, option_pattern=r"--[a-z][a-z-]+")

    def parse_with_paths(self, argv: Sequence[str]) -> argparse.Namespace:
        """Only an option's value can be an expression. A path may start with a dash if it exists."""
        return self._parse(argv, option_pattern=r"-.+")

    def _parse(self, argv: Sequence[str], option_pattern: str) -> argparse.Namespace:
        takes_value = {name: action.nargs != 0 for action in self._actions for name in action.option_strings}
        options: list[str] = []
        operands: list[str] = []
        words = iter(argv)
        for word in words:
            name = word.partition("=")[0]
            if word == "--":
                operands += words
            elif takes_value.get(word):
                value = next(words, None)
                joint = "=" if word.startswith("--") else ""
                options.append(word if value is None else f"{word}{joint}{value}")
            elif name in takes_value or (takes_value.get(word[:2]) and not word.startswith("--")):
                options.append(word)
            elif re.fullmatch(option_pattern, name) and not os.path.exists(word):
                hint = did_you_mean(name, takes_value) or f"; '{self.prog} --help' lists those that it takes"
                self.exit(2, f"{self.prog}: error: unknown option '{name}'{hint}\n")
            elif re.fullmatch(_PASTED_OPTION, name) and not os.path.exists(word):
                self.exit(2, f"{self.prog}: error: in '{name}', {misplaced(name[0], 'a hyphen')}\n")
            else:
                operands.append(word)
        return self.parse_args([*options, "--", *operands] if operands else options)


def positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a positive integer, but found '{text}'")
    return int(text)


def add_inspection_options(parser: Parser) -> None:
    add = parser.add_argument
    add("--explain", action="store_true", help="show each step, with its rule or pass")
    add("--graph", metavar="FILE", help="draw the e-graph, as DOT, or as SVG if FILE ends in .svg")
    add("--verify", action="store_true", help="run input and output, and refuse a result that differs")


def inspection_options(args: argparse.Namespace) -> dict[str, Any]:
    return {"explain": args.explain or args.graph is not None, "verify": args.verify}


def add_optimiser_options(parser: Parser, with_stats: bool = True) -> None:
    add = parser.add_argument
    if with_stats:
        add("--stats", action="store_true", help="print costs and the search's effort to standard error")
    add("--json", action="store_true", help="print the result as a JSON object")
    add_meaning_options(parser, exact="keep every result bit for bit")
    add(
        "--effort",
        metavar="LEVEL",
        default="normal",
        help="low, normal (the default) or high: time against cost",
    )
    add("--target", metavar="NAME|FILE", default="scalar", help="scalar (the default), vec4, size, or a file")
    add_rule_options(parser)


def add_meaning_options(parser: Parser, exact: str) -> None:
    """`exact` is the help for `--exact`."""
    parser.add_argument("--exact", action="store_true", help=exact)
    parser.add_repeatable("--keep", "WHAT", "forbid one relaxation: specials, rounding or domain")
    parser.add_repeatable("--assume", "CONDITION", "a fact about the inputs, as '0 <= t && t <= 1'")


def add_rule_options(parser: Parser) -> None:
    parser.add_repeatable("--rules", "FILE|DIR", "add these rules to the built-in ones")
    parser.add_argument("--no-default-rules", action="store_true", help="leave out the built-in rules")
    parser.add_repeatable("--disable", "RULE|FILE", "leave out a rule, or a file of them")


def optimiser_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments of the Python API."""
    shared = {
        name: getattr(args, name)
        for name in ("exact", "keep", "assume", "effort", "target", "rules", "disable")
    }
    return shared | {"default_rules": not args.no_default_rules}


def add_shader_options(parser: Parser) -> None:
    add = parser.add_argument
    parser.add_repeatable("-D", "NAME[=VALUE]", "define a macro, here and in the output")
    parser.add_repeatable("-U", "NAME", "fix a macro as undefined")
    parser.add_repeatable("-I", "DIR", "search this folder for #include")
    add("--resolve", action="store_true", help="take every other macro as undefined, as a compiler would")
    parser.add_repeatable("--prelude", "FILE", "declarations that the engine supplies")
    add("--stage", help="vert, frag, comp and so on, where the file's name does not tell")


def shader_options(args: argparse.Namespace) -> dict[str, Any]:
    return {
        "stage": args.stage,
        "defines": {
            name: value if equals else "1" for name, equals, value in (x.partition("=") for x in args.D)
        },
        "undefines": args.U,
        "include_dirs": args.I,
        "prelude": args.prelude,
        "resolve": args.resolve,
    }
