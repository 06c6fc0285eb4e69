"""`rewriter rules list`."""

from collections.abc import Sequence

from rewriter.cli.arguments import Parser, add_rule_options
from rewriter.cli.output import print_json
from rewriter.cli.rules.selection import identity, selected

SUMMARY = "print the rules in force, one a line"
_EXAMPLES = """examples:
  rewriter rules list
  rewriter rules list --no-default-rules --rules my.rules
"""


def run(argv: Sequence[str]) -> int:
    parser = Parser("rewriter rules list", SUMMARY, _EXAMPLES)
    parser.add_argument("--json", action="store_true", help="print the rules as a JSON object")
    add_rule_options(parser)
    args = parser.parse_with_paths(argv)
    statements = selected(args)
    if args.json:
        print_json({"rules": [identity(statement) for statement in statements]})
    else:
        for statement in statements:
            print(f"{statement.place}: {statement.wording}")
    return 0
