"""A disposable store for what is slow to derive. Any failure here only costs time."""

import os
import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

from rewriter.support.source import Source
from rewriter.version import __version__

T = TypeVar("T")

_CHECKSUM_BYTES = 4
# The packages whose code decides what an entry holds.
_DERIVING_PACKAGES = (".", "cost", "glsl", "glsl/syntax", "ir", "ir/operators", "rulebook", "support")


def cached(source: Source, derive: Callable[[Source], T]) -> T:
    """`derive(source)`, from disk if this code has seen this text under this name before."""
    key = (source, __version__, _code_stamp())
    name = f"{derive.__name__}-{zlib.crc32(os.fsencode(source.name)):08x}"
    stored_key, value = load(name) or (None, None)
    if stored_key != key:
        value = derive(source)
        store(name, (key, value))
    return cast(T, value)


def load(name: str) -> Any:
    """None if there is no such entry, or no sound one."""
    with suppress(Exception), open(os.path.join(cache_folder(), name), "rb") as file:
        checksum, payload = file.read(_CHECKSUM_BYTES), file.read()
        if checksum == _checksum(payload):
            return pickle.loads(payload)
    return None


def store(name: str, value: object) -> None:
    # A write that is torn, or races with another, fails its checksum and is made again.
    path, payload = os.path.join(cache_folder(), name), pickle.dumps(value)
    with suppress(OSError):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(_checksum(payload) + payload)


def trim(folder: str, most_bytes: int) -> None:
    """Removes the oldest entries of one folder of the cache."""
    with suppress(OSError), os.scandir(os.path.join(cache_folder(), folder)) as entries:
        for entry in sorted(entries, key=lambda entry: -entry.stat().st_mtime_ns):
            most_bytes -= entry.stat().st_size
            if most_bytes < 0:
                os.unlink(entry)


def _checksum(payload: bytes) -> bytes:
    return zlib.crc32(payload).to_bytes(_CHECKSUM_BYTES)


def cache_folder() -> str:
    if chosen := os.environ.get("REWRITER_CACHE_DIR"):
        return chosen
    if sys.platform == "linux":
        # platformdirs' own answer, without an import that takes a tenth of a short run.
        base = os.environ.get("XDG_CACHE_HOME", "").strip() or os.path.expanduser("~/.cache")
        return os.path.join(base, "rewriter")
    import platformdirs

    return platformdirs.user_cache_dir("rewriter", appauthor=False)


@cache
def _code_stamp() -> int:
    folders = [os.path.join(os.path.dirname(__file__), os.pardir, package) for package in _DERIVING_PACKAGES]
    files = [entry for folder in folders for entry in os.scandir(folder)]
    return sum(entry.stat().st_mtime_ns for entry in files if entry.name.endswith(".py"))
