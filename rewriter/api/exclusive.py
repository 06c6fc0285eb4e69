"""The context in which the public functions do their work."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rewriter.support.recursion import deep_recursion

_lock = threading.Lock()


@contextmanager
def exclusive() -> Iterator[None]:
    """Let one thread at a time use the node table and the e-graph's symbols, with room to recurse."""
    with _lock, deep_recursion():
        yield
