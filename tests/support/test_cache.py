"""A cache that is missing, stale, corrupt or unwritable costs only time."""

import os
import pickle
import zlib

import pytest

from rewriter.support.cache import cached
from rewriter.support.source import Source
from tests.support.projects import CHEAP, COSTLY, make, start


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("REWRITER_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def shout():
    def derive(source):
        derive.calls += 1
        return source.text.upper()

    derive.calls = 0
    return derive


def test_a_second_call_is_read_from_disk(folder, shout):
    assert [cached(Source("a", "text"), shout, str) for _ in range(2)] == ["TEXT", "TEXT"]
    assert shout.calls == 1


def test_a_changed_text_is_derived_again(folder, shout):
    assert [cached(Source("a", text), shout, str) for text in ("one", "two")] == ["ONE", "TWO"]


def test_changed_code_derives_again(folder, shout, monkeypatch):
    cached(Source("a", "text"), shout, str)
    monkeypatch.setattr("rewriter.support.cache.code_fingerprint", lambda: "other")
    cached(Source("a", "text"), shout, str)
    assert shout.calls == 2


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-3], lambda data: data.replace(b"TEXT", b"TEST")]
)
def test_a_damaged_entry_is_replaced(folder, shout, damage):
    cached(Source("a", "text"), shout, str)
    (entry,) = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [cached(Source("a", "text"), shout, str) for _ in range(2)] == ["TEXT", "TEXT"]
    assert shout.calls == 2


def test_a_folder_that_cannot_be_made(folder, shout):
    folder.write_text("a file is in the way")
    assert cached(Source("a", "text"), shout, str) == "TEXT"


@pytest.mark.parametrize("payload", [b"null", b"[1, 2]", b'[["a", "text"], 7]'])
def test_an_entry_of_another_type_is_replaced(folder, shout, payload):
    cached(Source("a", "text"), shout, str)
    (entry,) = folder.iterdir()
    entry.write_bytes(with_checksum(payload))
    assert [cached(Source("a", "text"), shout, str) for _ in range(2)] == ["TEXT", "TEXT"]
    assert shout.calls == 2


def with_checksum(payload):
    return zlib.crc32(payload).to_bytes(4) + payload


def test_no_entry_is_unpickled(folder, workspace):
    class Marker:
        def __reduce__(self):
            return os.mkdir, ("unpickled",)

    def optimized():
        run = start("optimize", "a.frag", "--no-default-rules", "--rules", "my.rules")
        return (*run.communicate(), run.returncode)

    make({"a.frag": COSTLY, "my.rules": "twice: x * 2.0 * 3.0 => x * 6.0 ignoring rounding, specials"})
    assert optimized() == (CHEAP, "", 0)
    entries = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert len(entries) == 4  # the fingerprint, the rules, the target and the result
    for path in entries:
        path.write_bytes(with_checksum(pickle.dumps(Marker())))
    assert (optimized(), os.path.exists("unpickled")) == ((CHEAP, "", 0), False)
    assert {path: path.read_bytes() for path in entries} == entries
