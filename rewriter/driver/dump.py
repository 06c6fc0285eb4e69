"""`--dump-ir`: a function's IR, between passes."""

import sys

from rewriter.ir.marks import without_marks
from rewriter.ir.program import Block, Function
from rewriter.ir.text.printer import print_function


def dump_file_name(name: str) -> None:
    """Print the line that says which file the following functions are in."""
    print(f"// file {name}", file=sys.stderr)


def dump_stage(wanted: str, function: Function, pass_name: str, before: Block, after: Block) -> None:
    """Print a body to standard error after the `wanted` pass, or for "all", after any that changed it."""
    if wanted not in (pass_name, "all"):
        return
    text = print_function(function, without_marks(after))
    if pass_name in (wanted, "input") or text != print_function(function, without_marks(before)):
        heading = "as read" if pass_name == "input" else f"after {pass_name}"
        print(f"// {heading}\n{text.rstrip()}\n", file=sys.stderr)
