"""A dictionary as a stack of scopes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def scope_of(known: dict[Any, Any]) -> Iterator[None]:
    """Open a scope, at whose end the keys that were added inside it are removed."""
    count = len(known)
    yield
    forget_since(count, known)


def forget_since(count: int, known: dict[Any, Any]) -> None:
    """Remove the newest keys, until `count` are left."""
    while len(known) > count:
        known.popitem()
