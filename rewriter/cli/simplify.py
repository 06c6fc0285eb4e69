"""`rewriter simplify`."""

import sys
from collections.abc import Sequence

from rewriter import simplify
from rewriter.cli.arguments import (
    Parser,
    add_inspection_options,
    add_optimiser_options,
    inspection_options,
    optimiser_options,
)
from rewriter.cli.output import print_json, print_stats
from rewriter.support.files import read_standard_input
from rewriter.support.source import decode

SUMMARY = "print the cheapest form of a GLSL expression"
_EXAMPLES = """examples:
  rewriter simplify "max(max(3, a), max(b, 2))"
  rewriter simplify "mat4 A, B; vec4 v; A * B * v" --stats
  rewriter simplify "exp(log(x)) * (y + 0.0)" --explain --verify
  rewriter simplify "clamp(t, 0.0, 1.0)" --assume "0 <= t && t <= 1"
"""


def run(argv: Sequence[str]) -> int:
    parser = Parser("rewriter simplify", SUMMARY, _EXAMPLES)
    parser.add_argument(
        "text", metavar="TEXT", help="any statements, then an expression; - for standard input"
    )
    add_optimiser_options(parser)
    add_inspection_options(parser)
    args = parser.parse_with_expressions(argv)
    text, name = (decode(read_standard_input()), "<stdin>") if args.text == "-" else (args.text, "<text>")
    answer = simplify(text, filename=name, **optimiser_options(args), **inspection_options(args))
    inspected = {}
    if answer.explanation or args.verify:
        from rewriter.cli.inspection import inspect

        inspected = inspect(answer, args, sys.stdout)
    if args.json:
        fields = {key: getattr(answer, key) for key in ("text", "expression", "type", "inputs")}
        print_json(fields | {"stats": answer.stats._asdict()} | inspected)
    else:
        print(answer.text)
    if args.stats:
        print_stats(answer.stats)
    return 0
