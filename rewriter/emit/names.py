"""Gives each local a name that hides no other."""

from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from itertools import count


class Namer:
    """The names that are taken in the scopes that are open.

    It starts with those that are `reserved`. `legalise` changes a name that the language forbids.
    """

    def __init__(self, reserved: Set[str], legalise: Callable[[str], str] = str) -> None:
        self._taken, self._legalise = set(reserved), legalise
        self._scopes: list[list[str]] = [[]]
        self._temporaries = (f"t{number}" for number in count())

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Open a scope, whose names are free again after it."""
        self._scopes.append([])
        yield
        self._taken.difference_update(self._scopes.pop())

    def take(self, wanted: str) -> str:
        """Take the wanted name, numbered if it is not free, or a new temporary's if it is empty."""
        numbered = (self._legalise(f"{wanted.rstrip('_')}_{n}" if n else wanted) for n in count())
        name = next(name for name in (numbered if wanted else self._temporaries) if name not in self._taken)
        self._taken.add(name)
        self._scopes[-1].append(name)
        return name
