"""`rewriter rules`, which hands over to one of its subcommands."""

from rewriter.cli.commands import Commands

SUMMARY = "check, list, show and debug rewrite rules"
_EXAMPLES = """examples:
  rewriter rules check my.rules
  rewriter rules list
  rewriter rules show exp-of-log
  rewriter rules impact my.rules shaders
  rewriter rules why exp-of-log lit.frag
"""
_MODULES = {
    "check": "rules.check",
    "list": "rules.listing",
    "show": "rules.show",
    "impact": "rules.impact",
    "why": "rules.why",
}

run = Commands("rewriter rules", SUMMARY, _EXAMPLES, _MODULES).run
