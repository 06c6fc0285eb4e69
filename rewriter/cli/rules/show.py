"""`rewriter rules show`, which describes one rule or procedural rewrite."""

from collections.abc import Sequence

from rewriter.algebra.rewrites.kinds import InPlaceRewrite, ProceduralRewrite
from rewriter.cli.arguments import Parser, add_rule_options
from rewriter.cli.output import print_json
from rewriter.cli.rules.selection import in_force, place_of_rewrite, rewrite_as_json, rule_as_json
from rewriter.errors import OptionError, did_you_mean
from rewriter.rulebook.load import present_name
from rewriter.soundness.describe import bit_sizes_of, claim_in_words, types_of
from rewriter.soundness.named_rule import NamedRule

SUMMARY = "print one rule with its claim and its types, or one procedural rewrite"
_EXAMPLES = """examples:
  rewriter rules show exp-of-log
  rewriter rules show regroup
  rewriter rules show my-rule --rules my.rules
"""


def run(argv: Sequence[str]) -> int:
    """Print everything that has the given name, and return the exit status."""
    parser = Parser("rewriter rules show", SUMMARY, _EXAMPLES)
    parser.add_argument("name", metavar="NAME", help="a name, as 'rewriter rules list' prints it")
    parser.add_argument("--json", action="store_true", help="print the rule as a JSON object")
    add_rule_options(parser)
    args = parser.parse_with_paths(argv)
    all_rules, all_rewrites = in_force(args)
    name = present_name(args.name, [x.rule for x in all_rules])
    rules = [rule for rule in all_rules if rule.name == name]  # one a file at most
    rewrites = [rewrite for rewrite in all_rewrites if rewrite.name == args.name]
    if not rules and not rewrites:
        hint = did_you_mean(args.name, [x.name for x in all_rules] + [x.name for x in all_rewrites])
        raise OptionError(f"there is no rule '{args.name}'{hint}")
    if args.json:
        print_json(
            {
                "rules": [rule_as_json(rule) | _rule_details(rule) for rule in rules],
                "rewrites": [rewrite_as_json(x) | _rewrite_details(x) for x in rewrites],
            }
        )
    else:
        print("\n\n".join([*map(_rule_page, rules), *map(_rewrite_page, rewrites)]))
    return 0


def _rule_details(rule: NamedRule) -> dict[str, object]:
    return {
        "comment": rule.comment,
        "claim": claim_in_words(rule),
        "types": types_of(rule),
        "bit_sizes": bit_sizes_of(rule),
    }


def _rule_page(rule: NamedRule) -> str:
    sections = {
        "source": [rule.place],
        "claim": claim_in_words(rule),
        "types": [f"{name}: {', '.join(types)}" for name, types in types_of(rule).items()],
        "bits": [", ".join(map(str, sizes))] if (sizes := bit_sizes_of(rule)) else [],
    }
    return _page(rule.comment, str(rule.text), sections)


def _rewrite_details(rewrite: ProceduralRewrite) -> dict[str, object]:
    in_place = isinstance(rewrite, InPlaceRewrite)
    return {"comment": rewrite.summary, "in_place": in_place, "needs": rewrite.needs or None}


def _rewrite_page(rewrite: ProceduralRewrite) -> str:
    when = "wherever it matches" if isinstance(rewrite, InPlaceRewrite) else "where the result is cheaper"
    sections = {
        "source": [place_of_rewrite(rewrite)],
        "kind": [f"a procedural rewrite, applied {when}"],
        "needs": [rewrite.needs] if rewrite.needs else [],
    }
    return _page(rewrite.summary, f"{rewrite.name}: {rewrite.identity}", sections)


def _page(comment: str, heading: str, sections: dict[str, list[str]]) -> str:
    lines = [*(f"// {line}" for line in comment.splitlines()), heading, ""]
    for title, items in sections.items():
        lines += [f"{'' if at else title:8}{item}" for at, item in enumerate(items)]
    return "\n".join(lines)
