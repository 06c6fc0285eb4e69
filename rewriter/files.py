"""Finding, reading and writing shader files."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from rewriter.errors import OptionError, SourceError
from rewriter.glsl.dialect import STAGES
from rewriter.glsl.syntax.includes import paths_for
from rewriter.source import LARGEST_SOURCE, decode, read_bytes, read_stream, with_plain_line_ends
from rewriter.spirv.magic import byte_order_of

_OTHER_SUFFIXES = {
    **dict.fromkeys(("vs", "vsh", "glslv"), "vert"),
    **dict.fromkeys(("fs", "fsh", "glslf"), "frag"),
    **dict.fromkeys(("gs", "gsh"), "geom"),
}
_STARTS_WITH_VERSION = r"(?:\s|//.*|(?s:/\*.*?\*/))*+#\s*version\s+\d{3}\b"
_HAS_MAIN = r"\bvoid\s+main(Image)?\s*\("
_INCLUDE = r'(?m)^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)'


def stage_of(filename: str) -> str | None:
    """From `a.frag`, `a.fs` or `a.frag.glsl`."""
    suffixes = os.path.basename(filename).lower().split(".")[1:][-2:]
    return next(
        (x for suffix in suffixes[::-1] if (x := _OTHER_SUFFIXES.get(suffix, suffix)) in STAGES), None
    )


def files_under(folder: str, leaving_out: str = os.devnull) -> list[str]:
    """Hidden files and folders are left out too."""
    found = []
    for parent, folders, names in os.walk(folder):
        inside = (name for name in folders if not name.startswith("."))
        folders[:] = [
            x for x in inside if os.path.realpath(os.path.join(parent, x)) != os.path.realpath(leaving_out)
        ]
        found += [os.path.join(parent, name) for name in names if not name.startswith(".")]
    return sorted(found)


def is_spirv(data: bytes, filename: str) -> bool:
    """By its content. What is no shader at all goes by its name, so that the right fault is told."""
    return bool(byte_order_of(data)) or (
        filename.lower().endswith(".spv") and not re.search(_HAS_MAIN, decode(data))
    )


def is_shader(path: str, any_suffix: bool) -> bool:
    suffix = os.path.splitext(path)[1].lower()
    if suffix in (".glsl", ".essl", ".spv") or stage_of(f"shader{suffix}") or byte_order_of(_data_of(path)):
        return True
    text = _text_of(path)
    return bool(re.match(_STARTS_WITH_VERSION, text) or (any_suffix and re.search(_HAS_MAIN, text)))


def shaders_in(path: str, any_suffix: bool, include_dirs: Sequence[str]) -> list[str]:
    """The file itself, or the shaders under the folder that no other includes."""
    if not os.path.isdir(path):
        return [path]
    shaders = [file for file in files_under(path) if is_shader(file, any_suffix)]
    return sorted(set(shaders) - included_by(shaders, include_dirs))


def included_by(shaders: Iterable[str], include_dirs: Sequence[str]) -> set[str]:
    """Those of the shaders that another includes. Their meaning depends on where they are included."""
    by_real_path = {os.path.realpath(path): path for path in shaders}
    wanted = (
        os.path.realpath(place)
        for path in by_real_path.values()
        for name in re.findall(_INCLUDE, _text_of(path))
        for place in paths_for(name, path, include_dirs)
    )
    return {by_real_path[path] for path in wanted if path in by_real_path}


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SourceError(f"cannot read '{name}': {error.strerror}") from None


def read_file(path: str) -> bytes:
    with _reading(path):
        return read_bytes(path)


def read_standard_input() -> bytes:
    with _reading("<stdin>"):
        return read_stream(sys.stdin.buffer)


def write_file(path: str, data: bytes) -> None:
    """The file is replaced whole, or not at all. It keeps its permissions, and a link to it stays one."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # such as /dev/null
            with open(path, "wb") as special:
                special.write(data)
        else:
            _replace(os.path.realpath(path), data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OptionError(f"cannot write '{path}': {error.strerror}") from None


def _replace(path: str, data: bytes) -> None:
    folder = os.path.dirname(path)
    partial = os.path.join(folder, f".rewriter-{os.urandom(8).hex()}")  # hidden, and so never taken as input
    os.makedirs(folder, exist_ok=True)
    try:
        with open(partial, "xb") as file:
            file.write(data)
            if os.path.exists(path):
                os.chmod(partial, stat.S_IMODE(os.stat(path).st_mode))
                file.flush()
                os.fsync(file.fileno())  # or a power cut could leave neither the old file nor the new
        os.replace(partial, path)
    finally:
        with suppress(OSError):
            os.unlink(partial)


def copy_file(source: str, destination: str) -> None:
    """Of any size: a texture may lie among the shaders."""
    if os.path.realpath(source) != os.path.realpath(destination):
        with _reading(source), open(source, "rb") as file:
            data = file.read()
        write_file(destination, data)


def _data_of(path: str) -> bytes:
    """Nothing, for a file that cannot be read: that is reported when its turn comes."""
    with suppress(OSError), open(path, "rb") as file:
        return file.read(LARGEST_SOURCE)
    return b""


def _text_of(path: str) -> str:
    return with_plain_line_ends(decode(_data_of(path)))
