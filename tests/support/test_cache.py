"""A cache that is missing, stale, corrupt or unwritable costs only time."""

import pytest

from rewriter.support.cache import cached
from rewriter.support.source import Source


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
    assert [cached(Source("a", "text"), shout) for _ in range(2)] == ["TEXT", "TEXT"]
    assert shout.calls == 1


def test_a_changed_text_is_derived_again(folder, shout):
    assert [cached(Source("a", text), shout) for text in ("one", "two")] == ["ONE", "TWO"]


def test_changed_code_derives_again(folder, shout, monkeypatch):
    cached(Source("a", "text"), shout)
    monkeypatch.setattr("rewriter.support.cache.code_fingerprint", lambda: "other")
    cached(Source("a", "text"), shout)
    assert shout.calls == 2


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-3], lambda data: data.replace(b"TEXT", b"TEST")]
)
def test_a_damaged_entry_is_replaced(folder, shout, damage):
    cached(Source("a", "text"), shout)
    (entry,) = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [cached(Source("a", "text"), shout) for _ in range(2)] == ["TEXT", "TEXT"]
    assert shout.calls == 2


def test_a_folder_that_cannot_be_made(folder, shout):
    folder.write_text("a file is in the way")
    assert cached(Source("a", "text"), shout) == "TEXT"
