"""The `rewriter` command."""

import errno
import gc
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from types import ModuleType
from typing import NoReturn

from rewriter.cli.arguments import Parser
from rewriter.cli.output import INTERRUPTED, report
from rewriter.cli.streams import forgive, open_closed_streams
from rewriter.errors import OptionError, did_you_mean
from rewriter.version import __version__

_COMMANDS = ("simplify", "optimize", "equal", "rules")  # each is a module, imported only when it is needed
_EXAMPLES = """examples:
  rewriter simplify "max(max(3, a), max(b, 2))"
  rewriter optimize shaders -o build/shaders
  rewriter equal "a * b + a * c" "a * (b + c)"
  rewriter rules check my.rules
"""


def script() -> NoReturn:
    """The process's entry point. It skips the collector's passes and the teardown: a tenth of a short run."""
    gc.set_threshold(200_000)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it cleans up as after Ctrl-C
    open_closed_streams()
    forgive("stderr", OSError)  # a message that is lost changes neither the work nor the status
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a path or a comment that its encoding lacks
    status = main()
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    try:
        try:
            return _run(list(sys.argv[1:] if argv is None else argv))
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        return 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:  # of a standard stream: every file has a message of its own
        if os.name == "nt" and error.errno == errno.EINVAL:  # its way to say that the pipe is broken
            return 0
        return report(OptionError(f"cannot go on: {error.strerror}"))
    except Exception as error:
        return report(error)


def _command(name: str) -> ModuleType:
    return importlib.import_module(f"rewriter.cli.{name}")


def _run(argv: list[str]) -> int:
    if not argv or argv[0] not in _COMMANDS:
        _answer_without_a_command(argv)
    status: int = _command(argv[0]).run(argv[1:])
    return status


def _answer_without_a_command(argv: list[str]) -> None:
    """Exits, with the help, the version or a complaint."""
    summaries = "\n".join(f"  {name:10}{_command(name).SUMMARY}" for name in _COMMANDS)
    epilog = f"commands:\n{summaries}\n\n{_EXAMPLES}"
    parser = Parser("rewriter", "A rule-driven optimiser for GPU shaders.", epilog)
    parser.add_argument("--version", action="version", version=f"rewriter {__version__}")
    parser.add_argument("command", metavar="COMMAND", help="see 'rewriter COMMAND --help'")
    command = parser.parse_args(argv[:1]).command
    parser.error(f"unknown command '{command}'{did_you_mean(command, _COMMANDS)}")
