"""`rewriter simplify`."""

import sys
from collections.abc import Sequence

from rewriter import simplify
from rewriter.cli.arguments import Parser, add_optimiser_options, optimiser_options
from rewriter.cli.output import print_json, print_stats
from rewriter.source import decode

SUMMARY = "print the cheapest form of a GLSL expression"
_EXAMPLES = """examples:
  rewriter simplify "max(max(3, a), max(b, 2))"
  rewriter simplify "mat4 A, B; vec4 v; A * B * v" --stats
  rewriter simplify "clamp(t, 0.0, 1.0)" --assume "0 <= t && t <= 1"
"""


def run(argv: Sequence[str]) -> int:
    parser = Parser("rewriter simplify", f"{SUMMARY[0].upper()}{SUMMARY[1:]}.", _EXAMPLES)
    parser.add_argument(
        "text", metavar="TEXT", help="any statements, then an expression; - for standard input"
    )
    add_optimiser_options(parser)
    args = parser.parse_with_expressions(argv)
    text, name = (decode(sys.stdin.buffer.read()), "<stdin>") if args.text == "-" else (args.text, "<text>")
    answer = simplify(text, filename=name, **optimiser_options(args))
    if args.json:
        print_json(answer._asdict() | {"stats": answer.stats._asdict()})
    else:
        print(answer.text)
    if args.stats:
        print_stats(answer.stats)
    return 0
