"""The `rewriter equal` command."""

from collections.abc import Sequence

import rewriter
from rewriter.cli.arguments import Parser, add_meaning_options
from rewriter.cli.output import FINDING, print_json
from rewriter.support.files import read_standard_input
from rewriter.support.source import decode

SUMMARY = "say whether two GLSL expressions agree"
_EXAMPLES = """examples:
  rewriter equal "a * b + a * c" "a * (b + c)"
  rewriter equal "x + 0.0" "x" --exact
  rewriter simplify "pow(a + b, 2.0)" | rewriter equal "pow(a + b, 2.0)" -
"""


def run(argv: Sequence[str]) -> int:
    """Compare the two expressions in `argv`, and return the exit status."""
    parser = Parser("rewriter equal", SUMMARY, _EXAMPLES)
    add = parser.add_argument
    add("a", metavar="A", help="any statements, then an expression; - for standard input")
    add("b", metavar="B", help="the same; inputs that are declared in either are those of both")
    add("--json", action="store_true", help="print the result as a JSON object")
    add_meaning_options(parser, exact="compare bits")
    args = parser.parse_with_expressions(argv)
    if args.a == args.b == "-":
        parser.error("only one of A and B can be standard input")
    a, b = (decode(read_standard_input()) if text == "-" else text for text in (args.a, args.b))
    result = rewriter.equal(a, b, exact=args.exact, keep=args.keep, assume=args.assume)
    if args.json:
        found = result.counterexample
        print_json(result._asdict() | {"counterexample": found and found._asdict()})
    else:
        print(result)
    return 0 if result else FINDING
