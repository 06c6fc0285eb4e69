"""Which files a run reads, and where each result goes."""

import argparse
import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from rewriter.errors import OptionError
from rewriter.files import files_under, included_by, is_shader

STANDARD_STREAM = "-"


class Item(NamedTuple):
    name: str  # within the output folder
    destination: str | None  # None if it is not written to a file


class Plan(NamedTuple):
    shaders: dict[str, Item]  # by path
    others: dict[str, Item]  # to be copied
    included: list[str]  # the others that are shaders, but mean something only where they are included
    is_batch: bool


def is_batch(inputs: Sequence[str]) -> bool:
    return len(inputs) > 1 or os.path.isdir(inputs[0])


def plan_for(args: argparse.Namespace) -> Plan:
    output = None if args.output == STANDARD_STREAM else args.output
    if not is_batch(args.inputs):
        (path,) = args.inputs
        if output and path != STANDARD_STREAM and (os.path.isdir(output) or output.endswith(("/", os.sep))):
            output = os.path.join(output, os.path.basename(path))
        return Plan({path: Item(path, path if args.in_place else output)}, {}, [], is_batch=False)
    if output and os.path.isfile(output):
        raise OptionError(f"'{output}' is a file, and a batch needs -o DIR")
    items, shaders = {}, set()
    for path, name, counts in _distinct(_files(args, output)):
        items[path] = Item(name, path if args.in_place else output and os.path.join(output, name))
        shaders.update([path] * counts)
    if output:
        _check_apart(items)
    included = included_by(shaders, args.I)
    shaders -= included
    others = {path: item for path, item in items.items() if output and path not in shaders}
    return Plan(
        {path: items[path] for path in items if path in shaders}, others, sorted(included), is_batch=True
    )


def _files(args: argparse.Namespace, output: str | None) -> Iterator[tuple[str, str, bool]]:
    """Each with its name, and whether it is a shader. A folder's own name counts only beside other inputs."""
    for given in args.inputs:
        own_name = os.path.basename(os.path.abspath(given))
        if not os.path.isdir(given):
            yield given, own_name, True
            continue
        for path in files_under(given, leaving_out=output or os.devnull):
            inner = os.path.relpath(path, given)
            counts = not _is_excluded(path, args.exclude) and is_shader(path, any_suffix=bool(args.stage))
            yield path, os.path.join(own_name, inner) if len(args.inputs) > 1 else inner, counts


def _is_excluded(path: str, patterns: Sequence[str]) -> bool:
    """A pattern may match from any folder of the path, and up to any."""
    whole = os.path.abspath(path).replace(os.sep, "/")
    return any(fnmatchcase(f"{whole}/", f"*/{pattern.strip('/')}/*") for pattern in patterns)


def _distinct(files: Iterator[tuple[str, str, bool]]) -> list[tuple[str, str, bool]]:
    first: dict[str, tuple[str, str, bool]] = {}
    for file in files:
        first.setdefault(os.path.abspath(file[0]), file)
    return list(first.values())


def _check_apart(items: dict[str, Item]) -> None:
    """No output may land on another, or on an input other than its own."""
    owners = {os.path.realpath(path): path for path in items}
    for path, item in items.items():
        place = os.path.realpath(item.destination or path)
        if place != os.path.realpath(path) and owners.setdefault(place, path) != path:
            raise OptionError(f"'{path}' and '{owners[place]}' would both end up at '{item.destination}'")
