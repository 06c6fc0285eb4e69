"""What the subcommands share: which rules are in force, and how JSON names one."""

import argparse
from typing import Any

from rewriter.rulebook.load import load_rulebook
from rewriter.soundness.named_rule import NamedRule, named_rules


def selected(args: argparse.Namespace) -> list[NamedRule]:
    return named_rules(load_rulebook(args.rules, args.default_rules, args.disable))


def identity(statement: NamedRule) -> dict[str, Any]:
    rule = statement.rule
    return {
        "name": rule.name,
        "file": rule.source.name,
        "line": rule.location.line,
        "text": statement.wording.body,
    }
