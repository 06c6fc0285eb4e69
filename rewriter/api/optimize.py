"""`rewriter.optimize`: a whole shader in, and a cheaper one out."""

import os
from typing import Unpack

from rewriter.api.options import Options, Setup, load_setup
from rewriter.driver.detect import is_spirv
from rewriter.driver.settings import ONE_AT_A_TIME
from rewriter.errors import OptionError, SourceError
from rewriter.glsl.syntax.includes import Includes
from rewriter.results import Optimized
from rewriter.support.files import read_file
from rewriter.support.source import LARGEST_SOURCE, Source

_MOST_REPEATS = 8


def optimize(
    shader: str | bytes | os.PathLike[str], *, filename: str | None = None, **options: Unpack[Options]
) -> Optimized:
    """A cheaper shader, from GLSL text, from the bytes of GLSL or SPIR-V, or from a `Path` to either.

    docs/api.md describes the options. Bad input raises a subclass of `RewriterError`.
    """
    if isinstance(shader, os.PathLike):
        path = os.fsdecode(shader)
        shader, filename = read_file(path), filename or path
    name = filename or "<shader>"
    if "\0" in name:
        raise OptionError("a file's name cannot hold a NUL character")
    data = _encoded(shader, name) if isinstance(shader, str) else shader
    setup = load_setup(options)
    return rewrite(data, name, setup, Includes(setup.glsl.include_dirs))


def rewrite(data: bytes, name: str, setup: Setup, includes: Includes) -> Optimized:
    check_size(data, name)
    result = _once(data, name, setup, includes)
    for _ in range(_MOST_REPEATS if setup.settles else 0):
        if result.data == data:
            break
        data = result.data
        result = _followed_by(result, _once(data, name, setup, includes))
    return result


def _followed_by(first: Optimized, second: Optimized) -> Optimized:
    if second.data == first.data:
        return first
    return first._replace(
        text=second.text,
        data=second.data,
        rewritten=first.rewritten + [x for x in second.rewritten if x in first.unchanged],
        unchanged=[x for x in first.unchanged if x not in second.rewritten],
        stats=first.stats._replace(cost_after=second.stats.cost_after),
    )


def _once(data: bytes, name: str, setup: Setup, includes: Includes) -> Optimized:
    with ONE_AT_A_TIME:
        # Neither format pays for the other's modules.
        if is_spirv(data, name):
            from rewriter.driver.spirv import rewrite_module

            return rewrite_module(data, name, setup.settings, setup.spirv)
        from rewriter.driver.glsl import rewrite_shader

        return rewrite_shader(data, name, setup.settings, setup.glsl, includes)


def check_size(data: bytes, name: str) -> None:
    if len(data) > LARGEST_SOURCE:
        raise SourceError(f"'{name}' is larger than {LARGEST_SOURCE >> 20} MiB, which is the limit")


def _encoded(text: str, filename: str) -> bytes:
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError as error:
        printable = Source(filename, text.encode(errors="replace").decode())
        raise SourceError("half of a surrogate pair is not a character", printable.at(error.start)) from None
