"""Identifies the exact code that is running, for cache keys and to compare a worker with its client."""

import os
import zlib
from collections.abc import Iterator
from functools import cache

STAMP = "fingerprint"  # a file in a wheel's package, which hatch_build.py writes

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_SUFFIXES = (".py", ".toml", ".txt")  # the code, the built-in targets and SPIR-V's grammar


@cache
def code_fingerprint() -> str:
    """Return the fingerprint of this package: a wheel's stamp, or else a checksum of the source."""
    try:
        return _read(os.path.join(_PACKAGE, STAMP)).decode()
    except FileNotFoundError:
        return source_fingerprint(_PACKAGE)


def source_fingerprint(package: str) -> str:
    """Return a checksum of the names and contents of a package's source files.

    It does not depend on where the package lies, on its files' times or on their line ends.
    """
    code = b"".join(_names_and_contents(package)).replace(b"\r", b"")
    return f"{zlib.crc32(code):08x}{zlib.adler32(code):08x}"  # hashlib takes longer to import than all this


def _names_and_contents(folder: str, prefix: str = "") -> Iterator[bytes]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith((".", "__pycache__")):
            continue
        if entry.is_dir():
            yield from _names_and_contents(entry.path, f"{prefix}{entry.name}/")
        elif entry.name.endswith(_SUFFIXES):
            yield os.fsencode(f"\0{prefix}{entry.name}\0")
            yield _read(entry.path)


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.readall()
