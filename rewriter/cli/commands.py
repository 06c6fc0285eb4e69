"""Dispatches to the subcommand that the first argument names."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from types import ModuleType
from typing import NamedTuple, NoReturn

from rewriter.cli.arguments import Parser
from rewriter.errors import did_you_mean
from rewriter.version import __version__


class Commands(NamedTuple):
    """A group of subcommands, with the text of its help."""

    prog: str
    summary: str
    examples: str
    modules: Mapping[str, str]  # each has a `SUMMARY` and a `run`, and is imported only when it is needed

    def run(self, argv: Sequence[str]) -> int:
        """Run the subcommand that `argv` names, and return its exit status."""
        if not argv or argv[0] not in self.modules:
            self._exit_with_help_or_error(argv)
        status: int = self._module(argv[0]).run(argv[1:])
        return status

    def _module(self, name: str) -> ModuleType:
        return import_module(f"rewriter.cli.{self.modules[name]}")

    def _exit_with_help_or_error(self, argv: Sequence[str]) -> NoReturn:
        summaries = "\n".join(f"  {name:10}{self._module(name).SUMMARY}" for name in self.modules)
        parser = Parser(self.prog, self.summary, f"commands:\n{summaries}\n\n{self.examples}")
        parser.add_argument("--version", action="version", version=f"rewriter {__version__}")
        parser.add_argument("command", metavar="COMMAND", help=f"see '{self.prog} COMMAND --help'")
        command = parser.parse_args(argv[:1]).command
        parser.error(f"unknown command '{command}'{did_you_mean(command, self.modules)}")
