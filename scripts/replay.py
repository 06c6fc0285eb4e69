"""Record what rewriter prints and writes for some inputs, and compare a later run with that byte for byte.

A refactoring must leave every output as it was:

    python scripts/replay.py record before.jsonl corpus my-shaders
    python scripts/replay.py record before.jsonl corpus --flags="--explain --verify"
    ... change the code ...
    python scripts/replay.py compare before.jsonl

A folder's shaders go to `optimize`. Expressions go to `simplify`: the cases of a `.toml` file in the form of
corpus/expressions, and each line of an `.expressions` file.
"""

import argparse
import difflib
import hashlib
import io
import json
import multiprocessing
import re
import shlex
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import rewriter
from rewriter.cli import main as run_rewriter

SHADER_SUFFIXES = re.compile(
    r"\.(spv|glsl|vert|tesc|tese|geom|frag|comp|task|mesh|r(gen|int|[ac]hit|miss|call))"
)
INSTALLATION = str(Path(rewriter.__file__).parent.parent)
MOST_DIFF_LINES = 30


def commands_for(path: Path) -> Iterator[list[str]]:
    """The arguments of each run that a file or folder gives."""
    if path.is_dir():
        for inner in sorted(path.iterdir()):
            yield from commands_for(inner)
    elif path.suffix == ".toml":
        table = tomllib.loads(path.read_text())
        for case in table.get("cases", ()):
            yield ["simplify", table.get("declare", "") + case["ask"], *case.get("flags", ())]
    elif path.suffix == ".expressions":
        yield from (["simplify", line] for line in path.read_text().splitlines() if line.strip())
    elif SHADER_SUFFIXES.fullmatch(path.suffix):
        flags = re.search(rb"^// flags: (.*)", path.read_bytes(), re.MULTILINE)
        yield ["optimize", str(path), *(shlex.split(flags[1].decode()) if flags else ())]


def transcript(arguments: list[str]) -> str:
    """All that one run gives: its status, both streams, and a digest of the file that it writes."""
    stdout, stderr = io.StringIO(), io.StringIO()
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(stdout), redirect_stderr(stderr):
        output = Path(folder, "output")
        destination = ["-o", str(output), "--no-cache", "--no-config"] if arguments[0] == "optimize" else []
        status = run_rewriter([*arguments, "--json", *destination])
        digest = hashlib.sha256(output.read_bytes()).hexdigest() if output.exists() else "none"
    text = f"status: {status}\noutput: {digest}\n{stdout.getvalue()}{stderr.getvalue()}"
    text = re.sub(r'"nodes": \d+', '"nodes": _', text)  # it varies with what the process optimised before
    return text.replace(INSTALLATION, "<installation>")  # an explanation gives the paths of rule files


def transcripts(commands: list[list[str]], jobs: int | None) -> Iterator[str]:
    """The transcript of each command, in order."""
    with multiprocessing.get_context("spawn").Pool(jobs) as pool:
        yield from pool.imap(transcript, commands)


def record(args: argparse.Namespace) -> int:
    """Add the runs for some paths to a recording."""
    found = [command for path in args.paths for command in commands_for(path)]
    commands = [command + shlex.split(args.flags) for command in found[:: args.every]]
    with args.recording.open("a") as file:
        for command, text in zip(commands, transcripts(commands, args.jobs)):
            print(json.dumps({"arguments": command, "transcript": text}), file=file)
    print(f"{len(commands)} runs recorded")
    return 0 if commands else 1


def compare(args: argparse.Namespace) -> int:
    """Repeat the runs of a recording, and show those that differ."""
    runs = [json.loads(line) for line in args.recording.read_text().splitlines()][:: args.every]
    differing = 0
    for run, text in zip(runs, transcripts([run["arguments"] for run in runs], args.jobs)):
        if text != run["transcript"]:
            differing += 1
            old, new = (x.replace("\\n", "\n").splitlines() for x in (run["transcript"], text))
            diff = list(difflib.unified_diff(old, new, "recorded", "now", n=1, lineterm=""))
            print(f"rewriter {shlex.join(run['arguments'])}", *diff[:MOST_DIFF_LINES], sep="\n")
    print(f"{len(runs)} runs, {differing} differ")
    return 1 if differing or not runs else 0


def main() -> int:
    """Run the subcommand, and return its exit status."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    subparsers = parser.add_subparsers(required=True)
    for action in (record, compare):
        subparser = subparsers.add_parser(action.__name__, help=action.__doc__)
        subparser.set_defaults(action=action)
        subparser.add_argument("recording", type=Path, help="a file of JSON lines")
        subparser.add_argument("--every", metavar="N", type=int, default=1, help="take every Nth run only")
        subparser.add_argument("-j", "--jobs", metavar="N", type=int, help="processes; all cores by default")
        if action is record:
            subparser.add_argument("paths", metavar="FILE|DIR", type=Path, nargs="+")
            subparser.add_argument("--flags", default="", help="more options for every run")
    args = parser.parse_args()
    return args.action(args)


if __name__ == "__main__":
    sys.exit(main())
