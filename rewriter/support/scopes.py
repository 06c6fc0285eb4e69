"""A dictionary as a stack of scopes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def scope_of(known: dict[Any, Any]) -> Iterator[None]:
    """Takes back the keys that are added inside it."""
    count = len(known)
    yield
    forget_since(count, known)


def forget_since(count: int, known: dict[Any, Any]) -> None:
    while len(known) > count:
        known.popitem()
