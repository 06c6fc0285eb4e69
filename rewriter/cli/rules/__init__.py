"""`rewriter rules`, which hands over to one of its subcommands."""

import importlib
from collections.abc import Sequence
from types import ModuleType

from rewriter.cli.arguments import Parser
from rewriter.errors import did_you_mean

SUMMARY = "check, list and show rewrite rules"
_EXAMPLES = """examples:
  rewriter rules check my.rules
  rewriter rules list
  rewriter rules show exp-of-log
  rewriter rules impact my.rules shaders
"""

# The module of each, which has a `SUMMARY` and a `run`, and is imported only when it is needed.
_SUBCOMMANDS = {
    "check": "check",
    "list": "listing",
    "show": "show",
    "impact": "impact",
}


def run(argv: Sequence[str]) -> int:
    if not argv or argv[0] not in _SUBCOMMANDS:
        _answer_without_a_subcommand(argv)
    status: int = _subcommand(argv[0]).run(argv[1:])
    return status


def _subcommand(name: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{_SUBCOMMANDS[name]}")


def _answer_without_a_subcommand(argv: Sequence[str]) -> None:
    """Exits, with the help or a complaint."""
    summaries = "\n".join(f"  {name:10}{_subcommand(name).SUMMARY}" for name in _SUBCOMMANDS)
    parser = Parser("rewriter rules", SUMMARY, f"commands:\n{summaries}\n\n{_EXAMPLES}")
    parser.add_argument("command", metavar="COMMAND", help="see 'rewriter rules COMMAND --help'")
    command = parser.parse_args(argv[:1]).command
    parser.error(f"unknown command '{command}'{did_you_mean(command, _SUBCOMMANDS)}")
