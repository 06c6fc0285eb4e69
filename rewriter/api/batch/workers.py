"""A pool of processes in which one that dies fails its own task alone.

In the standard library's pool it fails every task, and a running task cannot be stopped.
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
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers(ThreadPoolExecutor):
    """Each thread hands its tasks to a process of its own, which starts when the first one comes."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self._workers: dict[int, _Worker] = {}  # by thread
        self._starting, self._is_closed = threading.Lock(), False

    def submit(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return super().submit(self._elsewhere, function, args, kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Stops at once. A worker writes no output, so nothing is lost."""
        super().shutdown(wait=False, cancel_futures=True)
        with self._starting:
            self._is_closed = True
            for worker in self._workers.values():
                worker.process.kill()
        super().shutdown(wait)

    def _elsewhere(self, *task: Any) -> Any:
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
        self._pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,), daemon=True)
        _hold_interrupts()
        self.process.start()
        theirs.close()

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


def _hold_interrupts() -> None:
    """In this thread, and so in a worker that it starts, which else prints a traceback while it loads."""
    if hasattr(signal, "pthread_sigmask"):
        resource_tracker.ensure_running()  # first, since its start lets them through again
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer
    gc.set_threshold(200_000)
    with suppress(EOFError, OSError):
        while True:
            function, args, kwargs = pipe.recv()
            try:
                answer = False, function(*args, **kwargs)
            except Exception as error:
                answer = True, error
            pipe.send(answer)
            gc.collect(0)
