"""A disposable store for what is slow to derive. Any failure here only costs time.

Builds may share it, so an entry is never more than data: a checksum, and JSON whose type is checked.
"""

import os
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from rewriter.support.files import write_atomically
from rewriter.support.fingerprint import code_fingerprint
from rewriter.support.source import Source
from rewriter.support.typed_json import from_json, to_json

T = TypeVar("T")

_CHECKSUM_BYTES = 4


def cached(source: Source, derive: Callable[[Source], T], type_: type[T]) -> T:
    """Return `derive(source)`, from disk if this code has seen this text under this name before."""
    key = [*source, code_fingerprint()]
    name = f"{derive.__name__}-{zlib.crc32(os.fsencode(source.name)):08x}"
    entry: tuple[list[str], T] | None = load(name, cast(Any, tuple)[list[str], type_])
    if entry is None or entry[0] != key:
        entry = key, derive(source)
        store(name, entry)
    return entry[1]


def load(name: str, type_: type[T]) -> T | None:
    """Return the value of an entry, or None if it is missing, damaged or not of this type."""
    path = os.path.join(cache_folder(), name)
    if os.path.isfile(path):  # a pipe or a device might never end
        with suppress(OSError, ValueError), open(path, "rb") as file:
            checksum, payload = file.read(_CHECKSUM_BYTES), file.read()
            if checksum == _checksum(payload):
                return from_json(type_, payload)
    return None


def store(name: str, value: object) -> None:
    """Write an entry, if the cache can be written."""
    payload = to_json(value).encode()
    with suppress(OSError):
        write_atomically(os.path.join(cache_folder(), name), _checksum(payload) + payload)


def trim(folder: str, most_bytes: int) -> None:
    """Remove the oldest entries of one folder of the cache, until the rest fit in `most_bytes`."""
    with suppress(OSError), os.scandir(os.path.join(cache_folder(), folder)) as entries:
        for entry in sorted(entries, key=lambda entry: -entry.stat().st_mtime_ns):
            most_bytes -= entry.stat().st_size
            if most_bytes < 0:
                os.unlink(entry)


def _checksum(payload: bytes) -> bytes:
    return zlib.crc32(payload).to_bytes(_CHECKSUM_BYTES)


def cache_folder() -> str:
    """Return the cache's folder, which may not exist yet."""
    if chosen := os.environ.get("REWRITER_CACHE_DIR"):
        return chosen
    base = os.environ.get("XDG_CACHE_HOME") or os.path.join(os.environ.get("HOME", ""), ".cache")
    if sys.platform == "linux" and os.path.isabs(base):  # importing platformdirs is a tenth of a short run
        return os.path.join(base, "rewriter")
    import platformdirs

    return platformdirs.user_cache_dir("rewriter", appauthor=False)
