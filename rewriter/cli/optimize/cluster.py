"""An executor whose workers are those of a Dask cluster."""

import logging
import sys
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from rewriter.errors import OptionError

_SECONDS_TO_CONNECT = 10


@contextmanager
def cluster_at(address: str) -> Iterator[Executor]:
    """Connect to a Dask scheduler, and yield an executor that runs tasks on its workers."""
    try:
        from distributed import Client
    except ImportError:
        raise OptionError("--scheduler needs Dask; install 'rewriter[cluster]'") from None
    for name in ("distributed.client", "distributed.batched"):
        logging.getLogger(name).disabled = True  # it would report a lost scheduler again, in tracebacks
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OptionError(f"cannot reach a scheduler at '{address}': {error}") from None
    with client:
        if not client.nthreads():
            print(f"note: waiting, since the scheduler at '{address}' has no workers yet", file=sys.stderr)
        yield client.get_executor(pure=False)
