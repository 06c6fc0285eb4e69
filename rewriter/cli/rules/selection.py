"""What the subcommands share: which rules and rewrites are in force, and how each is identified."""

import argparse
import os
import sys
from typing import Any

import rewriter
from rewriter.algebra.rewrites.kinds import ProceduralRewrite
from rewriter.algebra.rewrites.registry import REWRITES, enabled_rewrites
from rewriter.rulebook.load import load_rulebook
from rewriter.soundness.named_rule import NamedRule, named_rules


def in_force(args: argparse.Namespace) -> tuple[list[NamedRule], list[ProceduralRewrite]]:
    """Return the rules and the procedural rewrites that the options leave on."""
    rulebook = load_rulebook(args.rules, args.default_rules, args.disable, REWRITES)
    return named_rules(rulebook), enabled_rewrites(rulebook)


def rule_as_json(named: NamedRule) -> dict[str, Any]:
    """Return the keys that every subcommand's JSON has for a rule."""
    rule = named.rule
    return {
        "name": rule.name,
        "file": rule.source.name,
        "line": rule.location.line,
        "text": named.text.body,
    }


def rewrite_as_json(rewrite: ProceduralRewrite) -> dict[str, Any]:
    """Return the same keys for a procedural rewrite. Its place is the top of its module."""
    return {"name": rewrite.name, "file": _file_of(rewrite), "line": 1, "text": rewrite.identity}


def place_of_rewrite(rewrite: ProceduralRewrite) -> str:
    """Return a procedural rewrite's `file:line`, the same wherever the package is installed."""
    path = os.path.relpath(_file_of(rewrite), os.path.dirname(rewriter.__path__[0]))
    return f"{path.replace(os.sep, '/')}:1"


def _file_of(rewrite: ProceduralRewrite) -> str:
    return str(sys.modules[f"rewriter.algebra.rewrites.{rewrite.name}"].__file__)
