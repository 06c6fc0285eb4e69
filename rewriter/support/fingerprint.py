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
        return remembered_fingerprint(_PACKAGE)


def remembered_fingerprint(package: str) -> str:
    """Return the source's fingerprint, from the cache if no file's size or times have changed.

    Reading every file would take a tenth of a short run.
    """
    from rewriter.support.cache import load, store

    name = f"fingerprint-{zlib.crc32(os.fsencode(package)):08x}"
    stats = ((path, entry.stat()) for path, entry in _source_files(package))
    state = _checksum(ascii([(path, x.st_size, x.st_mtime_ns, x.st_ctime_ns) for path, x in stats]).encode())
    known = load(name, tuple[str, str])
    if known is None or known[0] != state:
        known = state, source_fingerprint(package)
        store(name, known)
    return known[1]


def source_fingerprint(package: str) -> str:
    """Return a checksum of the names and contents of a package's source files.

    It does not depend on where the package lies, on its files' times or on their line ends.
    """
    files = (os.fsencode(f"\0{path}\0") + _read(entry.path) for path, entry in _source_files(package))
    return _checksum(b"".join(files).replace(b"\r", b""))


def _checksum(data: bytes) -> str:
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"  # hashlib takes longer to import than all this


def _source_files(folder: str, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith((".", "__pycache__")):
            continue
        if entry.is_dir():
            yield from _source_files(entry.path, f"{prefix}{entry.name}/")
        elif entry.name.endswith(_SUFFIXES):
            yield prefix + entry.name, entry


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.readall()
