"""A pool of processes in which one that dies fails its own task alone.

The libraries fail the tests in tests/cli/test_nothing_lost.py. In the standard library's pool and in loky's,
one killed worker fails every task. Pebble's pool breaks for good if a worker dies while none has a task, and
in both loky and Pebble a Ctrl-C kills a worker that is still loading.
"""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import resource_tracker
from typing import Any, ParamSpec, TypeVar

from rewriter.errors import InternalError

P = ParamSpec("P")
T = TypeVar("T")


def usable_cores() -> int:
    """Return the number of cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers(ThreadPoolExecutor):
    """An executor in which each thread hands its tasks to a process of its own, started on first use."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self._workers: dict[int, _Worker] = {}  # by thread
        self._starting, self._is_closed = threading.Lock(), False

    def submit(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return super().submit(self._run_in_worker, function, args, kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Kill the workers at once. A worker writes no output, so nothing is lost."""
        super().shutdown(wait=False, cancel_futures=True)
        with self._starting:
            self._is_closed = True
            for worker in self._workers.values():
                worker.process.kill()
        super().shutdown(wait)

    def _run_in_worker(self, *task: Any) -> Any:
        with self._starting:
            if self._is_closed:
                raise InternalError("the workers have stopped")
            worker = self._workers.get(threading.get_ident())
            if not (worker and worker.process.is_alive()):
                worker = self._workers[threading.get_ident()] = _Worker()
        return worker.run(task)


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")  # which every system has, and is safe beside threads
        self._pipe, child_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(child_end,), daemon=True)
        _block_interrupts()
        self.process.start()
        child_end.close()

    def run(self, task: tuple[Any, ...]) -> Any:
        try:
            self._pipe.send(task)
            has_failed, value = self._pipe.recv()
        except (EOFError, OSError):
            self.process.join()
            code = self.process.exitcode or 0
            how = f"was killed by signal {-code}" if code < 0 else f"ended with status {code}"
            raise InternalError(f"its worker {how}") from None
        if has_failed:
            raise value
        return value


def _block_interrupts() -> None:
    """Block SIGINT in this thread, and so in a worker that it starts, which cannot yet ignore it."""
    if hasattr(signal, "pthread_sigmask"):
        resource_tracker.ensure_running()  # first, since its start lets them through again
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    gc.set_threshold(200_000)
    with suppress(EOFError, OSError):
        while True:
            function, args, kwargs = pipe.recv()
            try:
                reply = False, function(*args, **kwargs)
            except Exception as error:
                reply = True, error
            pipe.send(reply)
            gc.collect(0)
