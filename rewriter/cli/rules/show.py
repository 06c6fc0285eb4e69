"""`rewriter rules show`."""

from collections.abc import Sequence

from rewriter.cli.arguments import Parser, add_rule_options
from rewriter.cli.output import print_json
from rewriter.cli.rules.selection import identity, selected
from rewriter.errors import OptionError, did_you_mean
from rewriter.soundness.describe import bit_sizes_of, claim_in_words, types_of
from rewriter.soundness.named_rule import NamedRule

SUMMARY = "print one rule, what it claims, and the types that it covers"
_EXAMPLES = """examples:
  rewriter rules show exp-of-log
  rewriter rules show my-rule --rules my.rules
"""


def run(argv: Sequence[str]) -> int:
    parser = Parser("rewriter rules show", SUMMARY, _EXAMPLES)
    parser.add_argument("name", metavar="NAME", help="a rule's name, as 'rewriter rules list' prints it")
    parser.add_argument("--json", action="store_true", help="print the rule as a JSON object")
    add_rule_options(parser)
    args = parser.parse_with_paths(argv)
    statements = selected(args)
    named = [statement for statement in statements if statement.name == args.name]  # one a file at most
    if not named:
        hint = did_you_mean(args.name, (statement.name for statement in statements))
        raise OptionError(f"there is no rule '{args.name}'{hint}")
    if args.json:
        print_json({"rules": [identity(statement) | _details(statement) for statement in named]})
    else:
        print("\n\n".join(map(_page, named)))
    return 0


def _details(statement: NamedRule) -> dict[str, object]:
    return {
        "comment": statement.comment,
        "claim": claim_in_words(statement),
        "types": types_of(statement),
        "bit_sizes": bit_sizes_of(statement),
    }


def _page(statement: NamedRule) -> str:
    sections = {
        "source": [statement.place],
        "claim": claim_in_words(statement),
        "types": [f"{name}: {', '.join(types)}" for name, types in types_of(statement).items()],
        "bits": [", ".join(map(str, sizes))] if (sizes := bit_sizes_of(statement)) else [],
    }
    lines = [*(f"// {line}" for line in statement.comment.splitlines()), str(statement.wording), ""]
    for title, items in sections.items():
        lines += [f"{'' if at else title:8}{item}" for at, item in enumerate(items)]
    return "\n".join(lines)
